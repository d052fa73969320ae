"""The facts of a game in order of time. Each holds what vision reported and, apart from that, what the table said."""

import bisect
import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, TypeAlias

from referee.rules.observations import (
    Adjustment,
    Card,
    Counts,
    Deal,
    Experience,
    Fine,
    FixCard,
    FixCount,
    FixSlap,
    FixTake,
    Gap,
    Listen,
    NameShouter,
    Overrule,
    Pause,
    Remove,
    Seating,
    Sighting,
    Slap,
    Stack,
    Take,
)


@dataclass(frozen=True)
class Corrected:
    """Comes just before a card or a slap that the table spoke of at `said_t`. With no `truth` it never happened."""

    t: float
    seen: Card | Slap
    truth: "Event | None"
    said_t: float


Event: TypeAlias = (
    Corrected | Sighting | Gap | Deal | Stack | Adjustment | Counts | Seating | Pause | Listen | Fine | Experience
)
Change: TypeAlias = Overrule | NameShouter | FixCard | FixSlap | FixTake | Remove

# A target typed into a log by hand may be rounded. No two events of a kind come this close together.
TARGET_SLACK_S = 0.06
# Vision may move an event by this much when it reports it anew. No hand lays two cards so fast.
_SAME_EVENT_S = 0.25
# The reason of a gap that stands for one card, which may or may not have landed at its time.
DOUBTFUL_CARD = "doubtful card"

_time = attrgetter("t")


@dataclass(frozen=True)
class AddedCard(Card):
    """The table vouches for it, so it counts even in a pause."""


@dataclass(frozen=True)
class Ruling(Slap):
    """A slap that the table has overruled. `outcome` is as in `Overrule`. One that it `added` counts in a pause."""

    outcome: Literal["first", "takes", "slip"] = "first"
    added: bool = False


@dataclass(frozen=True)
class RuledTake(Take):
    """A take whose taker the table has named, so it is beyond doubt. One that it `added` counts in a pause."""

    added: bool = False


@dataclass(frozen=True)
class _Verdict:
    """What the table said, at `said_t`, should come of a slap."""

    said_t: float
    player: str
    outcome: Literal["first", "takes", "slip"]


@dataclass(eq=False)
class Fact:
    """`face`, `player`, `verdict` and `removed` are the table's words, and no report changes them.

    It is `reported` for as long as vision stands by `seen`, and `added` if the table put it there.
    """

    seen: Event
    reported: bool = True
    added: bool = False
    face: str | None = None
    player: str | None = None
    verdict: _Verdict | None = None
    removed: bool = False
    said_t: float | None = None  # when the table last spoke of it

    @property
    def t(self) -> float:
        return self.seen.t

    @property
    def is_vouched_for(self) -> bool:
        return bool(self.added or self.face or self.player or self.verdict)

    @property
    def stands(self) -> bool:
        return not self.removed and (self.reported or self.is_vouched_for)

    def event(self) -> Event:
        """What the table did not speak of keeps its doubt."""
        seen = self.seen
        if not self.is_vouched_for:
            return seen
        if isinstance(seen, Card):
            return (AddedCard if self.added else Card)(
                seen.t,
                self.face or seen.card,
                self.player or seen.player,
                None if self.face else seen.confidence,
                None if self.player else seen.flipper_confidence,
            )
        if isinstance(seen, Take):
            return RuledTake(seen.t, self.player, added=self.added)
        assert isinstance(seen, Slap)
        verdict = self.verdict
        player = verdict.player if verdict else self.player
        margin_ms = seen.margin_ms if player == seen.player else None
        outcome = verdict.outcome if verdict else "first"
        return Ruling(seen.t, player, seen.order, margin_ms, outcome=outcome, added=self.added)


class Timeline:
    """`events` are the facts that stand, as of the last `refresh`.

    Those of one time are in the order told, and counts come last.
    """

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._facts: list[Fact] = []
        self._ruled: list[Fact] = []
        self._ruled_until_t = -math.inf
        self._changed_t = math.inf

    def report(self, seen: Event) -> None:
        """A new report of something that the table has spoken of inherits its words."""
        old = self._reported_anew(seen)
        if old is None:
            self._insert(Fact(seen))
        elif type(old.seen) is type(seen) and (old.is_vouched_for or old.removed):
            self._drop(old)
            old.seen, old.reported = seen, True
            self._insert(old)
        elif old.stands:  # vision now doubts a card that the table has vouched for
            self._insert(Fact(seen, removed=True))
        else:
            self._drop(old)
            self._insert(Fact(seen, removed=old.removed))

    def add(self, event: Card | Slap | Take) -> None:
        face = event.card if isinstance(event, Card) else None
        self._insert(Fact(event, reported=False, added=True, face=face, player=event.player))

    def count(self, fix: FixCount, t: float) -> None:
        """The counts of one time are one fact, so that none of them is made up from another."""
        fact = next((fact for fact in self._near(t, 0) if isinstance(fact.seen, Counts)), None)
        if fact and isinstance(fact.seen, Counts):
            fact.seen = fact.seen.with_fix(fix)
            self._touch(t)
        else:
            self._insert(Fact(Counts(t, (fix,))))

    def retract(self, kind: type[Event], target: float) -> None:
        near = (fact for fact in self._near(target, TARGET_SLACK_S) if fact.reported and isinstance(fact.seen, kind))
        if fact := min(near, key=lambda fact: abs(fact.t - target), default=None):
            fact.reported = False
            self._touch(fact.t)

    def find(self, kind: type[Event], target: float) -> Fact | None:
        """One that was removed is still found, so that a word about it never falls on its neighbour."""
        near = (fact for fact in self._near(target, TARGET_SLACK_S) if isinstance(fact.seen, kind))
        known = (fact for fact in near if fact.stands or fact.removed)
        return min(known, key=lambda fact: (abs(fact.t - target), fact.removed), default=None)

    def change(self, fact: Fact, change: Change) -> None:
        fact.said_t = change.t
        match change:
            case Remove():
                fact.removed = True
            case FixCard():
                fact.face, fact.player = change.card or fact.face, change.player or fact.player
            case FixTake():
                fact.player = change.player
            case FixSlap():
                fact.player = change.player
                if fact.verdict and fact.verdict.outcome == "first":
                    fact.verdict = None
            case Overrule() | NameShouter():
                outcome = change.outcome if isinstance(change, Overrule) else "takes"
                fact.verdict = _Verdict(change.t, change.player, outcome)
                self._ruled.append(fact)
                self._ruled_until_t = max(self._ruled_until_t, change.t)
        self._touch(fact.t)

    def slaps_as_seen(self) -> list[Slap]:
        """Those that vision reported and that stand, without the table's words."""
        return [fact.seen for fact in self._facts if fact.stands and not fact.added and isinstance(fact.seen, Slap)]

    def refresh(self) -> int | None:
        """Brings `events` up to date, and returns the index of the first that differs, if any does."""
        since_t, self._changed_t = self._changed_t, math.inf
        if since_t <= self._ruled_until_t:
            for fact in sorted(self._ruled, key=_time, reverse=True):
                if fact.verdict and fact.t < since_t <= fact.verdict.said_t:
                    since_t = fact.t
        start = bisect.bisect_left(self.events, since_t, key=_time)
        facts = self._facts[bisect.bisect_left(self._facts, since_t, key=_time) :]
        standing = _events([fact for fact in facts if fact.stands])
        old, new = self.events[start:], list(heapq.merge(_corrected(facts), standing, key=_time))
        same = next((n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), None)
        if same is None and len(old) == len(new):
            return None
        self.events[start:] = new
        return start + (min(len(old), len(new)) if same is None else same)

    def _reported_anew(self, seen: Event) -> Fact | None:
        """The fact, retracted or added by the table, that this is a report of. A card goes before a gap."""
        if not isinstance(seen, Sighting | Gap | Deal):
            return None
        near = (fact for fact in self._near(seen.t, _SAME_EVENT_S) if not fact.reported)
        same = (fact for fact in near if _kind(fact.seen) is _kind(seen))
        return min(same, key=lambda fact: (isinstance(fact.seen, Gap), abs(fact.t - seen.t)), default=None)

    def _near(self, t: float, within_s: float) -> list[Fact]:
        start = bisect.bisect_left(self._facts, t - within_s, key=_time)
        return self._facts[start : bisect.bisect_right(self._facts, t + within_s, key=_time)]

    def _insert(self, fact: Fact) -> None:
        bisect.insort(self._facts, fact, key=lambda each: (each.t, isinstance(each.seen, Counts)))
        self._touch(fact.t)

    def _drop(self, fact: Fact) -> None:
        del self._facts[self._facts.index(fact, bisect.bisect_left(self._facts, fact.t, key=_time))]
        self._touch(fact.t)

    def _touch(self, t: float) -> None:
        self._changed_t = min(self._changed_t, t)


def _kind(event: Event) -> type:
    return Card if isinstance(event, Gap) and event.reason == DOUBTFUL_CARD else type(event)


def _corrected(facts: list[Fact]) -> Iterator[Corrected]:
    for fact in facts:
        if fact.said_t is not None and not fact.added and isinstance(fact.seen, Card | Slap):
            yield Corrected(fact.t, fact.seen, fact.event() if fact.stands else None, fact.said_t)


def _events(facts: list[Fact]) -> Iterator[Event]:
    """A verdict says where a pile belongs, so it outranks the takes that vision had seen of it by then.

    After a slip slap the pile is put back. If its taker has led already, they keep it and pay onto the new one.
    """
    taker: dict[Fact, str | None] = {}
    fined: dict[Fact, str] = {}
    for index, fact in enumerate(facts):
        if verdict := fact.verdict:
            takes, lead = _aftermath(facts, index, verdict.said_t)
            if verdict.outcome != "slip" or lead is None:
                holder = None if verdict.outcome == "slip" else verdict.player
                taker |= {take: holder for take in takes if not take.is_vouched_for}
            elif takes and (_player(takes[-1]) or _player(lead)) == verdict.player:
                fined[lead] = verdict.player
        if fact not in taker:
            yield fact.event()
        elif taker[fact]:
            yield Take(fact.t, taker[fact])
        if fact in fined:
            yield Fine(fact.t, fined[fact])


def _aftermath(facts: list[Fact], slap: int, until_t: float) -> tuple[list[Fact], Fact | None]:
    """The takes that follow a slap, and the card that ends them."""
    takes: list[Fact] = []
    for index in range(slap + 1, len(facts)):
        fact = facts[index]
        if fact.t > until_t:
            break
        if isinstance(fact.seen, Card):
            return takes, fact
        if isinstance(fact.seen, Take):
            takes.append(fact)
    return takes, None


def _player(fact: Fact) -> str | None:
    return fact.player or getattr(fact.seen, "player", None)
