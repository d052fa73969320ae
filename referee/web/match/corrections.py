"""The table's corrections to a game, as the page asks for them. It needs no camera: a game from a log will do."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import Any, Literal

from referee.base.errors import InputError, quote
from referee.base.language import tr
from referee.cards.deck.check import SPECIAL, unmarked
from referee.game.referee import Referee
from referee.log.lines import CORRECTIONS, line_of, read_observation
from referee.rules import observations as told
from referee.rules.labels import BACK, UNKNOWN, is_unread
from referee.rules.record import Record, target_kind
from referee.rules.seats import visible_name
from referee.rules.setup import Setup
from referee.rules.timeline import DOUBTFUL_CARD
from referee.web.actions import perform
from referee.web.family_deck import FamilyDeck
from referee.web.house_rules import rule_notes, rule_value
from referee.web.lobby.roster import empty_seat
from referee.web.match import undo, view

_RECENT = 14  # sightings that can be fixed: more than a table remembers
_JUST_BEFORE_S = 0.2  # where a missed card is put, if the event before it leaves that much room
_AT_THE_GAP_S = 0.002
_SCREEN_ACTIONS = {
    *("correct", "undo", "give_pile", "add_card", "fill_gap", "clear_gaps"),
    *("step_count", "confirm_counts", "mark_face", "mark_foods"),
}
_LaptopOnly = told.Seating | told.SetRule | told.Listen


class Corrections:
    """Also keeps the deck's folder in step with them. `tell` takes a correction to `referee`, and may announce it."""

    def __init__(
        self, referee: Referee, deck: FamilyDeck, tell: Callable[[told.Correction], object] | None = None
    ) -> None:
        self._referee, self._deck = referee, deck
        self._tell = tell or referee.correct
        self._revision = -1
        self._paused_t: float | None = None
        self._names: dict[str, str] = {}
        self._effects: dict[int, str] = {}  # what each tap did to the counts, by the number of its last correction
        self.keep_up()

    def keep_up(self) -> bool:
        """Reads the game again if it has changed, and says whether it has."""
        referee = self._referee
        if referee.revision == self._revision:
            return False
        self._revision = referee.revision
        self.game, self.calls, self.recent = referee.state, referee.calls, referee.history(_RECENT)
        self._undoable, self._untold = referee.undoable, referee.untold_faces
        if not self.game.paused or self._paused_t is None:
            self._paused_t = referee.now if self.game.paused else None
        # Vision keeps its own labels, and the folder gets the table's, so a mark can be undone.
        self._marks = Record(Setup(), (each for each in self._undoable.values() if isinstance(each, told.Mark)))
        names = {label: name for label in self._deck.faces.labels if (name := self.name_of(label)) != UNKNOWN}
        self._played = referee.faces_played
        self._names = self._deck.follow(names, self._played)
        return True

    def state(self, *, with_cards: bool) -> dict[str, Any]:
        """A list of the cards would give a pattern away, so it is for when play has stopped."""
        gallery = self._deck.gallery
        pictured = {name: label for label, name in reversed(self._names.items())}
        played = (name for name in map(self.name_of, self._played) if not is_unread(name))
        labels = dict.fromkeys([*sorted({*pictured, *played}), *SPECIAL, UNKNOWN])
        changed_rules = {each.rule for each in self._undoable.values() if isinstance(each, told.SetRule)}
        return {
            "ruling": view.ruling(self.calls, self.recent),
            "undo": undo.offer(self._undoable, self.calls),
            "can_undo_at_table": not isinstance(next(reversed(self._undoable.values()), None), _LaptopOnly),
            "effect": self._effects.get(max(self._undoable, default=-1)),
            "joined": {each.player: each.t for each in self._undoable.values() if isinstance(each, told.Join)},
            "untold": [gallery.entry(label) for label in self._untold if label in pictured],
            "history": self._history(pictured) if with_cards else [],
            "faces": [gallery.entry(label, pictured.get(label)) for label in labels if label != BACK and with_cards],
            "rule_notes": rule_notes(self.game, changed_rules, listening=self._referee.setup.listening),
            "deck_warning": unmarked(pictured, munchers=self.game.rules.munchers) if pictured else None,
        }

    def do_correct(self, correction: dict[str, Any]) -> None:
        """`correction` holds the fields of a log's correction line, with its action as `type`."""
        checked = _read(correction)
        if isinstance(checked, told.Join):
            checked = replace(checked, player=visible_name(checked.player))
        if isinstance(checked, told.Undo):
            self.do_undo(max(self._undoable, default=0))
        else:
            self._check_target(checked)
            self.apply(checked)

    def name_of(self, face: str) -> str:
        """What the table calls the face that vision reads as `face`."""
        return self._marks.face(face)[0]

    def free_food(self) -> str:
        return self._deck.free_food(each.label for each in self._undoable.values() if isinstance(each, told.Mark))

    def is_doubtful_card(self, gap_t: float) -> bool:
        """Whether this gap stands for one card, which landed at its time if it landed at all."""
        return any((each.t, each.reason) == (gap_t, DOUBTFUL_CARD) for each in self._referee.gaps)

    def apply(self, *corrections: told.Correction) -> None:
        """Those of one tap."""
        before, newest = self._referee.state, max(self._referee.undoable, default=-1)
        try:
            for correction in corrections:
                self._tell(correction)
        finally:
            self.read_again()
        if (change := max(self._undoable, default=-1)) > newest:
            self._effects[change] = undo.effect(before, self.game)

    def read_again(self) -> None:
        self._revision = -1
        self.keep_up()

    def answer(self, action: str, fields: dict[str, Any]) -> None:
        """From a second screen, which corrects the play as the laptop does, but changes no seat and no rule."""
        last = next(reversed(self._undoable.values()), None)
        correction = _read(fields.get("correction")) if action == "correct" else None
        if last and correction == replace(last, t=0):  # a double tap, or two screens at once
            return
        changed = last if action == "undo" or isinstance(correction, told.Undo) else correction
        if action not in _SCREEN_ACTIONS or isinstance(changed, _LaptopOnly):
            raise InputError(tr("Only the laptop can do that."))
        perform([self], action, fields)

    def do_undo(self, change: int) -> None:
        """`change` is the number that the offer gave."""
        if not self._undoable:
            raise InputError(tr("There is no correction to undo."))
        if change != max(self._undoable):
            raise InputError(tr("That is no longer the last change, so nothing was undone."))
        for _ in undo.last_change(self._undoable):
            self.apply(told.Undo(0, seats=True))

    def do_add_card(self, card: str, before: float | None = None) -> None:
        """A missed card: on top, or just before the event at `before`."""
        if before is None:  # What lands during a pause does not count.
            before = self._referee.now if self._paused_t is None else self._paused_t
        self.apply(told.AddCard(0, self._room_before(before), card))

    def do_fill_gap(self, gap: float, card: str, player: str | None = None, t: float | None = None) -> None:
        """The card that the gap at `gap` hid. It landed at `t`, if that is known."""
        removal = told.Remove(0, gap, "gap")
        self._check_target(removal)
        if t is None:
            t = gap - _AT_THE_GAP_S if self.is_doubtful_card(gap) else self._room_before(gap)
        self.apply(told.AddCard(0, round(max(0.0, t), 3), card, player), removal)

    def do_clear_gaps(self, gaps: list[float]) -> None:
        removals = [told.Remove(0, gap, "gap") for gap in dict.fromkeys(gaps)]
        for removal in removals:
            self._check_target(removal)
        self.apply(*removals)

    def do_step_count(self, player: str, by: Literal[-1, 1]) -> None:
        cards = next((each.cards for each in self.game.players if each.name == player), 0)
        self.apply(told.FixCount(0, player, max(0, cards + by), by))

    def do_confirm_counts(self) -> None:
        if not self.game.wants_counts:
            raise InputError(tr("That has been settled already."))
        self.apply(*(told.FixCount(0, player.name, player.cards) for player in self.game.players))

    def do_give_pile(self, player: str, ruling: float) -> None:
        """For a pile that no slap won. `ruling` is the time of the call that gave it.

        It is logged as that pile's take, so it means the same whenever it is said.
        """
        standing = view.ruling(self.calls, self.recent)
        if standing is None or standing["t"] != ruling:
            raise InputError(tr("Play has moved on from that pile. Change the counts instead."))
        if standing["player"] == player:
            return
        cards = [each.t for each in self.recent if isinstance(each, told.Card)]
        since_t = max((t for t in cards if t < ruling), default=0.0)
        if takes := [each.t for each in self.recent if isinstance(each, told.Take) and each.t > since_t]:
            self.apply(told.FixTake(0, takes[-1], player))
        else:  # If it was the next lead that showed who had the pile, the take came before that card.
            self.apply(told.AddTake(0, self._room_before(ruling) if ruling in cards else ruling, player))

    def do_mark_face(self, face: str, kind: Literal["thief", "muncher-1", "muncher-2", "muncher-3", "food"]) -> None:
        if face not in self._untold:
            raise InputError(tr("That card has been marked already."))
        self.apply(told.Mark(0, face, self.free_food() if kind == "food" else kind))

    def do_mark_foods(self, faces: list[str]) -> None:
        for face in faces:
            if face in self._untold:
                self.do_mark_face(face, "food")

    def do_join(self, name: str) -> None:
        clocks = [player.clock for player in self.game.players]
        self.apply(told.Join(0, name, empty_seat(clocks, [seat.clock for seat in self._referee.setup.seats])))

    def do_set_rule(self, rule: str, value: str, player: str | None = None) -> None:
        value = rule_value(rule, value, player)
        if self.game.rules.changed({rule: value}) != self.game.rules:
            self.apply(told.SetRule(0, rule, value))

    def _events(self) -> list[told.Sighting | told.Gap]:
        since_t = self.recent[0].t if len(self.recent) == _RECENT else 0.0
        gaps = [gap for gap in self._referee.gaps if gap.t >= since_t]
        events: list[told.Sighting | told.Gap] = [*gaps[-_RECENT:], *self.recent]
        return sorted(events, key=attrgetter("t"))

    def _history(self, pictured: dict[str, str]) -> list[dict[str, Any]]:
        """The newest first. Gaps with nothing between them are one row."""
        rows = []
        for are_gaps, run in itertools.groupby(self._events()[::-1], lambda each: isinstance(each, told.Gap)):
            events = list(run)
            if are_gaps:
                rows.append(line_of(events[0]) | {"gaps": [each.t for each in events]})
                continue
            for each in events:
                rows.append(line_of(each))
                if isinstance(each, told.Card):
                    rows[-1]["face"] = self._deck.gallery.entry(each.card, pictured.get(each.card))
        return rows

    def _room_before(self, before: float) -> float:
        times = [each.t for each in self._referee.history()]
        earlier_t = max((t for t in times if t < before), default=0.0)
        target = round(max(before - _JUST_BEFORE_S, (earlier_t + before) / 2), 3)
        if target in times:  # An event's time is its name.
            raise InputError(tr("No more cards fit in there. Change the counts instead."))
        return target

    def _check_target(self, correction: told.Correction) -> None:
        """A log's target may be rounded. The page's is exact, so a tap on what has gone never hits its neighbour."""
        if isinstance(correction, told.Fix | told.Remove):
            wanted = target_kind(correction), correction.target
            events: list[told.Observation] = [*self._referee.history(), *self._referee.gaps]
            if not any((line_of(each)["type"], each.t) == wanted for each in events):
                raise InputError(tr("There is nothing of that kind to correct any more."))


def _read(fields: object) -> told.Correction:
    """From the fields of a log's correction line, with its action as `type`."""
    line = fields if isinstance(fields, dict) else {}
    kind = CORRECTIONS.get(str(line.get("type")))
    if kind is None:
        raise InputError(tr("There is no correction {correction}.", correction=quote(line.get("type"))))
    correction = read_observation(kind, line | {"t": 0}, lambda _: None)
    assert isinstance(correction, told.Correction)
    return correction
