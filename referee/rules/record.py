"""What happened, in order of time, as the table has corrected it."""

import bisect
from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter
from typing import TypeAlias

from referee.rules.labels import BACK, is_untold
from referee.rules.observations import (
    AddCard,
    AddSlap,
    AddTake,
    Card,
    Deal,
    Edit,
    FixCard,
    FixCount,
    FixSlap,
    FixTake,
    Gap,
    Mark,
    NameShouter,
    Observation,
    Overrule,
    Pause,
    Remove,
    Retract,
    SeatFound,
    Seating,
    Shout,
    Sighting,
    Slap,
    Stack,
    Take,
    Undo,
    Undoable,
)
from referee.rules.seats import MAX_PLAYERS, Seat, same_name
from referee.rules.setup import Setup
from referee.rules.timeline import TARGET_SLACK_S, AddedCard, Change, Event, RuledTake, Ruling, Timeline

Targeted: TypeAlias = Change | Retract

EVERYTHING = -1
_NEAR_EVENTS = 50  # on either side of a target that matches nothing, to name the one that was meant

KINDS: dict[str, type[Event]] = {kind.__name__.lower(): kind for kind in (Card, Slap, Take, Shout, Gap, Deal, Stack)}
_time = attrgetter("t")


def target_kind(edit: Targeted) -> str:
    if isinstance(edit, Remove | Retract):
        return edit.kind
    return "card" if isinstance(edit, FixCard) else "take" if isinstance(edit, FixTake) else "slap"


def is_added(event: Event) -> bool:
    return isinstance(event, AddedCard) or (isinstance(event, Ruling | RuledTake) and event.added)


def _seconds(t: float) -> str:
    return f"{t:.6f}".rstrip("0").rstrip(".")


def in_force(observations: Iterable[Observation], refusals: dict[int, str] | None = None) -> dict[int, Observation]:
    """The observations without the undos and what they took back, each by its place among those given.

    An undo of nothing is noted in `refusals`.
    """
    kept: dict[int, Observation] = {}
    undoable: list[int] = []
    for number, observation in enumerate(observations):
        if not isinstance(observation, Undo):
            kept[number] = observation
            if isinstance(observation, Undoable):
                undoable.append(number)
            continue
        for index in reversed(range(len(undoable))):
            if observation.seats or not isinstance(kept[undoable[index]], Seating):
                del kept[undoable.pop(index)]
                break
        else:
            if refusals is not None:
                refusals[id(observation)] = "There is no correction before it to undo."
    return kept


class Record:
    """The timeline, and what holds for all of it: the seats that were found, and what each face is."""

    def __init__(self, setup: Setup, observations: Iterable[Observation] = ()) -> None:
        self.setup = setup
        self.refusals: dict[int, str] = {}  # why a correction did nothing, by its `id`
        self._timeline = Timeline()
        self._marks: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._unmarked = {label.casefold() for label in setup.unmarked}
        self._found: list[SeatFound] = []
        self._pauses: list[Pause] = []
        for observation in in_force(observations, self.refusals).values():
            assert not isinstance(observation, Undo)
            self.add(observation)

    @property
    def events(self) -> list[Event]:
        return self._timeline.events

    @property
    def slaps_as_seen(self) -> list[Slap]:
        return self._timeline.slaps_as_seen()

    def add(self, observation: Event | Edit | Retract | SeatFound) -> int | None:
        """The index of the first event that this changes: `EVERYTHING` for the set-up or the faces, None for none."""
        timeline = self._timeline
        match observation:
            case SeatFound():
                return self._seat(observation)
            case Retract(kind="seat_found"):
                return self._unseat(observation.target)
            case Mark():
                self._mark(observation)
                return EVERYTHING
            case AddCard():
                timeline.add(Card(observation.target, observation.card, observation.player))
            case AddSlap():
                timeline.add(Slap(observation.target, observation.player, (observation.player,)))
            case AddTake():
                timeline.add(Take(observation.target, observation.player))
            case Overrule() | NameShouter() | FixCard() | FixSlap() | FixTake() | Remove():
                if fact := timeline.find(KINDS[target_kind(observation)], observation.target):
                    timeline.change(fact, observation)
                else:
                    self.refusals[id(observation)] = self._miss(observation)
            case FixCount() if observation.target is not None:
                timeline.count(observation, observation.target)
            case Retract():
                timeline.retract(KINDS[observation.kind], observation.target)
            case _:
                if isinstance(observation, Pause):
                    bisect.insort(self._pauses, observation, key=_time)
                timeline.report(observation)
        return timeline.refresh()

    def has_target(self, change: Change) -> bool:
        fact = self._timeline.find(KINDS[target_kind(change)], change.target)
        return fact is not None and fact.stands

    def is_in_play(self, event: Event) -> bool:
        """In a pause, only what the table has added is."""
        if self.is_back(event):
            return False
        index = bisect.bisect_left(self._pauses, event.t, key=_time)
        return is_added(event) or not (index > 0 and self._pauses[index - 1].paused)

    def is_back(self, event: Event) -> bool:
        """Whether it is a card of a face that the table has marked as the back, and so was never played."""
        return isinstance(event, Card) and event.card != BACK and self.face(event.card)[0] == BACK

    def face(self, label: str) -> tuple[str, bool]:
        """What a card that was read as `label` is, and whether that is still untold."""
        passed, label = set(), self._spelt(label)
        while label in self._marks and label not in passed:
            passed.add(label)
            label = self._marks[label]
        return label, (is_untold(label) or label.casefold() in self._unmarked) and label not in self._marks

    def _spelt(self, label: str) -> str:
        """Labels that differ only in case are one face, as they are in a deck."""
        return self._spellings.setdefault(label.casefold(), label)

    def _miss(self, edit: Targeted) -> str:
        kind = target_kind(edit)
        index = bisect.bisect(self.events, edit.target, key=_time)
        around = self.events[max(0, index - _NEAR_EVENTS) : index + _NEAR_EVENTS]
        same = [event for event in around if isinstance(event, KINDS[kind])]
        if not (seen := same or [event for event in around if isinstance(event, Sighting)]):
            return f"There is no {kind} at {_seconds(edit.target)} s, or near it."
        nearest = min(seen, key=lambda event: abs(event.t - edit.target))
        name = next(name for name, each in KINDS.items() if isinstance(nearest, each))
        return f"There is no {kind} at {_seconds(edit.target)} s. The nearest is the {name} at {_seconds(nearest.t)} s."

    def _mark(self, mark: Mark) -> None:
        mark = Mark(mark.t, self._spelt(mark.face), self._spelt(mark.label))
        # Marking a face as one that already stands for it would make a loop, and no more than one food.
        if self.face(mark.label)[0] == mark.face and mark.label != mark.face:
            self._marks[mark.label] = mark.label
        self._marks[mark.face] = mark.label

    def _seat(self, found: SeatFound) -> int | None:
        seats = self.setup.seats
        if len(seats) == MAX_PLAYERS or any(same_name(seat.name, found.player) for seat in seats):
            return None
        self.setup = replace(self.setup, seats=(*seats, Seat(found.player, found.clock)))
        self._found.append(found)
        return EVERYTHING

    def _unseat(self, target: float) -> int | None:
        found = min(self._found, key=lambda found: abs(found.t - target), default=None)
        if found is None or abs(found.t - target) > TARGET_SLACK_S:
            return None
        self._found.remove(found)
        self.setup = replace(self.setup, seats=tuple(seat for seat in self.setup.seats if seat.name != found.player))
        return EVERYTHING
