"""What the referee doubted, as questions for the table."""

import bisect
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from referee.rules import observations as told
from referee.rules.calls import Call
from referee.rules.doubt import SURE, doubt_of
from referee.rules.labels import UNKNOWN
from referee.rules.observations import Card, Gap, Sighting, Slap, Take
from referee.rules.timeline import DOUBTFUL_CARD, TARGET_SLACK_S

QUESTIONS_A_MINUTE = 3
_ALWAYS_ASKED = 0.5  # what is more likely wrong than right is asked, however many there are
_UNSTATED_GAP = 0.5  # the chance that a card went unseen in a gap that does not say
_UNCALLED_TAKE = 0.4  # that a slap went unseen, when the pile is taken with no call
_AGAINST_THE_CALL = 0.5  # that the referee was wrong, when the table does other than it called
PATTERN_CARDS = 3  # a Slamwich is three cards
_FLIP_S = 0.35  # a card is in the air, and on show, for this long before it lands
LONGEST_GAP_S = 4.0  # that is shown for a card which may have gone unseen


@dataclass(frozen=True)
class Question:
    """About the event at `t`. `chance` is that of a mistake, and what is asked about happened after `since_t`.

    `face` and `flipper` are about a card, `first` and `shouter` about a slap, `missed_card` about a gap, and
    `missed_slap` about a pile that was taken with no call.
    """

    kind: Literal["face", "flipper", "first", "shouter", "missed_card", "missed_slap"]
    t: float
    chance: float
    since_t: float
    until_t: float = math.inf  # from then on the video shows the next card's flip

    @property
    def key(self) -> str:
        return f"{self.kind} {self.t}"


class Answered:
    """The events that a person has spoken for, and how many `questions` that has used up."""

    def __init__(self, targets: Iterable[tuple[str, float]], questions: int) -> None:
        self._targets = sorted(set(targets))
        self.questions = questions

    def has(self, kind: str, t: float) -> bool:
        index = bisect.bisect_left(self._targets, (kind, t - TARGET_SLACK_S))
        return index < len(self._targets) and self._targets[index] <= (kind, t + TARGET_SLACK_S)


def answered(corrections: Iterable[told.Undoable]) -> Answered:
    targets, added = [], set()
    for each in corrections:
        if isinstance(each, told.AddCard):  # it answers a question only together with the removal of its gap
            added.add(each.target)
        if isinstance(each, told.FixCard | told.AddCard):
            targets.append(("card" if each.card else "flipper", each.target))
        elif isinstance(each, told.Overrule | told.NameShouter | told.FixSlap | told.AddSlap):
            targets.append(("slap", each.target))
        elif isinstance(each, told.FixTake | told.AddTake):
            targets.append(("take", each.target))
        elif isinstance(each, told.Remove):
            targets.append((f"no {each.kind}", each.target))
    return Answered(targets, len({t for _, t in targets} - added))


def doubts(events: Sequence[Sighting | Gap], calls: Sequence[Call], settled: Answered) -> list[Question]:
    """In order of time, as `events` are. An answer may settle more than its own question."""
    return [each for each in _doubts(events, calls, settled) if each.chance > 1 - SURE + 1e-9]


def worth_asking(found: Sequence[Question], seconds: float, settled: int, skipped: Collection[str]) -> list[Question]:
    """The likeliest mistakes, in order of time. Each answer and each skip has used up a question."""
    room = math.floor(QUESTIONS_A_MINUTE * max(seconds / 60, 1)) - settled - len(skipped)
    ranked = sorted((each for each in found if each.key not in skipped), key=lambda each: -each.chance)
    asked = (each for rank, each in enumerate(ranked) if rank < room or each.chance >= _ALWAYS_ASKED)
    return sorted(asked, key=lambda each: each.t)


def _doubts(events: Sequence[Sighting | Gap], calls: Sequence[Call], settled: Answered) -> Iterator[Question]:
    called = {(call.call, call.t) for call in calls}
    disputed = set(_disputed(events, called, settled))
    last: Card | Slap | Take | None = None
    landings = [*(event.t for event in events if isinstance(event, Card)), math.inf]
    for event in events:
        least = _AGAINST_THE_CALL if event in disputed else 0.0
        since_t = max(last.t if last else 0.0, event.t - LONGEST_GAP_S)
        if isinstance(event, Card):
            face = 1.0 if event.card == UNKNOWN and not settled.has("card", event.t) else doubt_of(event.confidence)
            face, flipper = max(face, least), doubt_of(event.flipper_confidence)
            yield Question("face" if face >= flipper else "flipper", event.t, 1 - (1 - face) * (1 - flipper), since_t)
        elif isinstance(event, Slap) and not settled.has("slap", event.t):
            chance = 1 - (1 - doubt_of(event.confidence)) * (1 - doubt_of(event.touch_confidence))
            if ("who_shouted", event.t) in called:
                yield Question("shouter", event.t, 1.0, since_t)
            elif ("unsure", event.t) in called or ("who_first", event.t) in called:
                yield Question("first", event.t, max(chance, _ALWAYS_ASKED), since_t)
            else:
                yield Question("first", event.t, 1.0 if event.player is None else max(chance, least), since_t)
        elif isinstance(event, Gap) and not settled.has("no gap", event.t):
            chance = _UNSTATED_GAP if event.confidence is None else event.confidence
            until_t = landings[bisect.bisect_left(landings, event.t)] - _FLIP_S
            if until_t - since_t > _FLIP_S and not (event.reason == DOUBTFUL_CARD and until_t < event.t):
                yield Question("missed_card", event.t, chance, since_t, until_t)
        elif isinstance(event, Take) and ("takes", event.t) in called and isinstance(last, Card):
            yield Question("missed_slap", event.t, _UNCALLED_TAKE, last.t)
        last = event if isinstance(event, Card | Slap | Take) else last


def _disputed(
    events: Sequence[Sighting | Gap], called: Collection[tuple[str, float]], settled: Answered
) -> Iterator[Card | Slap]:
    """What the table's own conduct speaks against, however sure the referee was.

    A pile that goes to another than the called winner casts doubt on the first hand. One that is taken after a slip
    slap had a pattern, so its top cards are asked about, one at a time, until the pattern shows.
    """
    pile: list[Card] = []
    slap: Slap | None = None
    for event in events:
        if isinstance(event, Card):
            pile, slap = [event, *pile[: PATTERN_CARDS - 1]], None
        elif isinstance(event, Slap):
            slap = slap or event
        elif isinstance(event, Take):
            if slap and ("takes", event.t) in called:
                if ("slip_slap", slap.t) not in called:
                    yield slap
                elif unasked := [card for card in pile if not settled.has("card", card.t)]:
                    yield max(unasked, key=lambda card: round(doubt_of(card.confidence), 2))
            pile, slap = [], None
