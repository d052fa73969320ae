"""A game is a fold over its observations, so late ones, corrections, undo and resuming are all one mechanism."""

import bisect
import copy
import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from referee.base.errors import InputError
from referee.base.language import tr
from referee.rules.calls import Call, identity
from referee.rules.hint import Hint
from referee.rules.learning.calibration import Label
from referee.rules.observations import (
    Addition,
    Card,
    Correction,
    Fix,
    FixCount,
    Gap,
    Listen,
    Mark,
    Observation,
    Remove,
    Seating,
    Seen,
    Shout,
    Sighting,
    Slap,
    Take,
    Undo,
    Undoable,
)
from referee.rules.play.corrections import check_adjustment, check_player
from referee.rules.play.position import AwaitingShout, Position
from referee.rules.play.views import hint_of, state_of
from referee.rules.play.waits import next_wait_t, run_waits
from referee.rules.record import EVERYTHING, Record, in_force
from referee.rules.setup import Setup
from referee.rules.state import GameState
from referee.rules.step import step
from referee.rules.timeline import Event, Ruling

# A late observation is judged from the last saved position before it, so that its cost does not grow with the game.
EVENTS_BETWEEN_SAVES = 16
# Further back than the newest few, only corrections reach, and they can wait for a longer stretch.
RECENT_SAVES, EVENTS_BETWEEN_OLD_SAVES = 8, 256
# A call that judging again adds further back than this is about a pile that the table has forgotten.
STALE_CALL_S = 3.0


class _Save(NamedTuple):
    events: int
    calls: int
    position: Position


class Game:
    """A game in progress. `tell`, `advance` and `finish` return the calls that are new.

    Their `at` is the time of the newest frame, which goes on the calls; without it a call bears the time at which it
    was settled. `observations` are those of a game that is being resumed. Without its `self_check` the referee
    never grows humble, as when it retells a game that has been put right.
    """

    def __init__(self, setup: Setup, observations: Iterable[Observation] = (), *, self_check: bool = True) -> None:
        self.calls: list[Call] = []  # those that stand
        self.hint = Hint()
        self.revision = 0
        self._setup, self._self_check = setup, self_check
        self._told = list(observations)
        self._record = Record(setup, self._told)
        self._position = self._start()
        self._saves: list[_Save] = []
        self._withdrawn: list[Call] = []
        self._told_t = 0.0
        self._waited_t = -math.inf  # no later than this, a wait may have ended since the last event
        self._footage_ends_t = math.inf
        self._next_wait_t = math.inf
        self._judge_from(EVERYTHING, None)

    @property
    def state(self) -> GameState:
        return state_of(self._position)

    @property
    def observations(self) -> list[Observation]:
        """All that it has been told."""
        return list(self._told)

    @property
    def labels(self) -> Sequence[Label]:
        """What the table has shown of vision's confidences."""
        return self._position.outcomes.labels

    @property
    def awaits_shout(self) -> bool:
        return isinstance(self._position.claim, AwaitingShout)

    @property
    def undoable(self) -> dict[int, Undoable]:
        """The corrections in force, oldest first. Each has a number that no other ever gets."""
        return {number: each for number, each in in_force(self._told).items() if isinstance(each, Undoable)}

    @property
    def faces_played(self) -> list[str]:
        """The labels of the cards that stand, before any mark, in the order in which they first showed."""
        cards = (event for event in self._record.events if isinstance(event, Card))
        return list(dict.fromkeys(card.card for card in cards if self._record.is_in_play(card)))

    @property
    def untold_faces(self) -> list[str]:
        """Those that nobody has marked yet."""
        return list(dict.fromkeys(label for label, untold in map(self._record.face, self.faces_played) if untold))

    @property
    def gaps(self) -> list[Gap]:
        return [event for event in self._record.events if isinstance(event, Gap)]

    @property
    def slaps_as_seen(self) -> list[Slap]:
        """As vision reported them, whatever the table has said of them since."""
        return self._record.slaps_as_seen

    def state_at(self, t: float) -> GameState:
        """The game as it stood then, with every correction so far."""
        return state_of(self._position_at(t))

    def history(self, count: int | None = None) -> list[Sighting]:
        """The last `count` sightings, or all of them, as corrected and in order of time. None is from a pause."""
        newest: list[Sighting] = []
        for event in reversed(self._record.events):
            if len(newest) == count:
                break
            if not self._record.is_in_play(event):
                continue
            if isinstance(event, Card):
                label = self._record.face(event.card)[0]
                newest.append(Card(event.t, label, event.player, event.confidence, event.flipper_confidence))
            elif isinstance(event, Ruling):
                newest.append(Slap(event.t, event.player, event.order, event.margin_ms))
            elif isinstance(event, Take):
                newest.append(Take(event.t, event.player))
            elif isinstance(event, Slap | Shout):
                newest.append(event)
        return newest[::-1]

    def check(self, correction: Correction) -> None:
        """Raises `InputError` if this correction would do nothing."""
        if isinstance(correction, Undo):
            if not any(correction.seats or not isinstance(each, Seating) for each in self.undoable.values()):
                raise InputError(tr("There is no correction to undo."))
        elif isinstance(correction, Fix | Addition | Remove):
            if not isinstance(correction, Remove) and correction.player is not None:
                check_player(self._position.table, correction.player)
            if isinstance(correction, Addition):
                _check_is_past(correction.target, correction.t)
            elif not self._record.has_target(correction):
                raise InputError(
                    tr("There is nothing of that kind to correct at {target} s.", target=format(correction.target, "g"))
                )
        elif isinstance(correction, FixCount) and correction.target is not None:
            _check_is_past(correction.target, correction.t)
            check_adjustment(self._position_at(correction.target), correction)
        elif not isinstance(correction, Mark | Listen):
            check_adjustment(self._position, correction)

    def refusal(self, observation: Observation) -> str | None:
        """Why a correction that was told has done nothing, if so."""
        return self._record.refusals.get(id(observation))

    def tell(self, observation: Observation, at: float | None = None) -> list[Call]:
        """Takes one observation, however late."""
        self._told.append(observation)
        if isinstance(observation, Undo):
            self._record = Record(self._setup, self._told)
            return self._judge_from(EVERYTHING, at, observation)
        known = len(self._record.events)
        index = self._record.add(observation)
        if index is None:
            self.revision += isinstance(observation, Undoable)  # one that confirms a fact still answers a question
            return []
        events = self._record.events
        is_newest = isinstance(observation, Event) and index == known and events[index].t == observation.t
        if not is_newest or observation.t <= self._waited_t:
            return self._judge_from(index, at, observation)
        return self._keep(self._fold(index), at)

    def revise(self, observations: Sequence[Seen], at: float | None = None) -> list[Call]:
        """Takes several as one, so that a call which outlives a retraction and its replacement is not made twice."""
        self._told += observations
        indices = [index for each in observations if (index := self._record.add(each)) is not None]
        return self._judge_from(min(indices), at, max(observations, key=lambda each: each.t)) if indices else []

    def advance(self, t: float, at: float | None = None) -> list[Call]:
        """Everything before `t` has been told, so the waits that end before it can."""
        if t > self._told_t:
            self._told_t = t
        if t <= self._next_wait_t:
            return []
        return self._keep(self._fold(len(self._record.events)), at)

    def finish(self, footage_ends_t: float = math.inf, at: float | None = None) -> list[Call]:
        """Lets the pending waits run out. The game clock and the coach's prompts stop at `footage_ends_t`."""
        self._footage_ends_t = footage_ends_t
        self._told_t = math.inf
        return self._keep(self._fold(len(self._record.events)), at)

    def pop_withdrawn(self) -> list[Call]:
        """The calls that were returned once, and that a late observation or a correction has undone since."""
        withdrawn, self._withdrawn = self._withdrawn, []
        return withdrawn

    def _start(self) -> Position:
        return Position(self._record.setup, seats_given=bool(self._setup.seats), self_check=self._self_check)

    def _position_at(self, t: float) -> Position:
        events = self._record.events
        stop = bisect.bisect_right(events, t, key=lambda event: event.t)
        save = next((save for save in reversed(self._saves) if save.events <= stop), _Save(0, 0, self._start()))
        position = copy.deepcopy(save.position)
        for event in events[save.events : stop]:
            step(position, self._record, event)
        run_waits(position, min(t, self._told_t), self._footage_ends_t)
        return position

    def _fold(self, start: int) -> list[Call]:
        """Judges the events from `start` on, and then the time that has passed since the last."""
        position, events = self._position, self._record.events
        for index in range(start, len(events)):
            step(position, self._record, events[index])
            self._waited_t = -math.inf
            if (index + 1) % EVENTS_BETWEEN_SAVES == 0:
                said, position.said = position.said, []
                self._saves.append(_Save(index + 1, len(self.calls) + len(said), copy.deepcopy(position)))
                position.said = said
                if len(self._saves) > RECENT_SAVES and self._saves[-RECENT_SAVES - 1].events % EVENTS_BETWEEN_OLD_SAVES:
                    del self._saves[-RECENT_SAVES - 1]
        if math.isinf(self._told_t) or next_wait_t(position) < self._told_t:
            run_waits(position, self._told_t, self._footage_ends_t)
            self._waited_t = position.t
        self._next_wait_t, self.hint = next_wait_t(position), hint_of(position)
        self.revision += 1
        said, position.said = position.said, []
        return said

    def _keep(self, calls: list[Call], at: float | None) -> list[Call]:
        if at is not None:
            calls = [replace(call, at=at) for call in calls]
        self.calls += calls
        return calls

    def _judge_from(self, index: int, at: float | None, cause: Observation | None = None) -> list[Call]:
        while self._saves and self._saves[-1].events > index:
            self._saves.pop()
        save = self._saves[-1] if self._saves else _Save(0, 0, self._start())
        before: defaultdict[object, deque[Call]] = defaultdict(deque)
        for call in self.calls[save.calls :]:
            before[identity(call)].append(call)
        del self.calls[save.calls :]
        self._position, self._waited_t = copy.deepcopy(save.position), -math.inf
        new = []
        for call in self._fold(save.events):
            if same := before[identity(call)]:
                earlier = same.popleft()
                self.calls.append(replace(call, at=earlier.at, spoken=earlier.spoken))
            else:
                new += self._keep([replace(call, spoken=self._is_news(call, cause))], at)
        self._withdrawn += [call for same in before.values() for call in same]
        return new

    def _is_news(self, call: Call, cause: Observation | None) -> bool:
        if cause is None or call.at >= cause.t - STALE_CALL_S:
            return True
        if call.call in ("win", "draw"):
            return True
        # An overrule is announced for as long as its pile is the one that the table is looking at.
        newest_card_t = next((event.t for event in reversed(self._record.events) if isinstance(event, Card)), 0.0)
        return call.t >= newest_card_t


def _check_is_past(target: float, now: float) -> None:
    if target > now:
        raise InputError(tr("Nothing can be added at {target} s: that is still to come.", target=format(target, "g")))
