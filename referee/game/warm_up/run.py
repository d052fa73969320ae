"""Runs a warm-up: asks for each step, waits for it, and gives the verdict. It has no page and no voice."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.base.arrays import Image
from referee.base.language import tr
from referee.game.framing import Advice, Pile
from referee.game.warm_up.advice import what_to_change
from referee.game.warm_up.players import TWO_ARMS_HOURS, learnt_from
from referee.game.warm_up.steps import Step, steps_for
from referee.rules.doubt import is_likely, is_sure
from referee.rules.labels import UNKNOWN, is_untold
from referee.rules.observations import Card, WarmUp
from referee.rules.seats import Seat, clock_gap_hours
from referee.video.frame import Frame
from referee.vision.seats.seating import Learnt
from referee.vision.slap.hover import is_hover
from referee.vision.warm_up_watch import Act, WarmUpWatch

_PATIENCE_S, _CARD_PATIENCE_S = 7.0, 20.0  # time to hear a step and do it; and to find the cards
_SETTLE_S = 0.7  # after a card or a slap is reported, for a second reading and for the hand to leave
_REACH_HOURS = 3.0  # from one of a player's arms to the other, with both elbows out
_SAME_ARM_HOURS = 0.4
_PASS_SHARE = 0.85
_MOST_MISSES = 3  # and the verdict is known, so nobody is kept waiting for it


@dataclass(frozen=True)
class Verdict:
    """`players` are those of whom anything was seen. A table that is not `passed` has `advice`."""

    tally: WarmUp
    passed: bool
    players: dict[str, Learnt]
    advice: list[Advice]

    @property
    def words(self) -> str:
        tally = self.tally
        if not tally.flips_asked:
            return tr("I could not find the card.")
        seen, asked = tally.flips_seen + tally.slaps_seen, tally.flips_asked + tally.slaps_asked
        return tr("I saw {seen} of {asked}.", seen=seen, asked=asked)


class WarmUpRun:
    """`marks` say of each flip and slap so far whether it was seen. `asks` goes up whenever `step` is to be said."""

    def __init__(self, names: Sequence[str], watch: WarmUpWatch) -> None:
        self.steps = steps_for(names)
        self.index = 0
        self.asks = 1
        self.marks: list[bool] = []
        self.verdict: Verdict | None = None
        self._watch = watch
        self._acts: dict[str, list[Act]] = {name: [] for name in names}
        self._misnamed = 0
        self._image: Image | None = None
        self._now = 0.0
        self._asked_t: float | None = None
        self._was_repeated = False
        self._answer: tuple[float, Act] | None = None  # and when it first came
        self._seat()

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def pile(self) -> Pile | None:
        card = self._watch.card
        return Pile(float(card.x), float(card.y), float(card.width_px)) if card else None

    @property
    def seats(self) -> dict[str, float]:
        """Those that have been found."""
        return {name: learnt.arms.seat for name, learnt in self._players.items() if learnt.arms}

    def see(self, frame: Frame) -> None:
        if self.verdict:
            return
        self._now, self._image = frame.t, frame.image
        asked_t = self._asked_t = frame.t if self._asked_t is None else self._asked_t
        for act in self._watch.see(frame):
            if act.seen.t > asked_t and self._answers(act):
                self._answer = self._answer[0] if self._answer else frame.t, act
            else:
                self._seat()
        if self.step.kind == "card":
            if self._watch.card or frame.t - asked_t > _CARD_PATIENCE_S:
                self.move_on()
        elif self._answer:
            if frame.t - self._answer[0] > _SETTLE_S:
                self.move_on()
        elif frame.t - asked_t > _PATIENCE_S:
            if self._watch.stirred_t > asked_t + _SETTLE_S or self._was_repeated:
                self.move_on()
            else:  # A child who was not listening says nothing about the table.
                self._asked_t, self._was_repeated, self.asks = frame.t, True, self.asks + 1

    def move_on(self) -> None:
        """Ends this step with whatever has been seen of it."""
        if self.verdict:
            return
        if self.step.names:
            self.marks.append(self._answer is not None and self._note(self._answer[1]))
        self._asked_t, self._answer, self._was_repeated = self._now, None, False
        if self._watch.card is None or self.step is self.steps[-1] or self.marks.count(False) >= _MOST_MISSES:
            self.verdict = self._judge()
        else:
            self.index += 1
            self._seat()
        self.asks += 1

    @property
    def _players(self) -> dict[str, Learnt]:
        return {name: learnt_from(acts) for name, acts in self._acts.items() if acts}

    def _seat(self) -> None:
        """Vision reports no slap at an empty table, so those who have not been seen are given any seat."""
        found, count = self.seats, len(self._acts)
        seats = [Seat(name, found.get(name, 12 * number / count)) for number, name in enumerate(self._acts)]
        self._watch.seat(seats, self._players)

    def _answers(self, act: Act) -> bool:
        """Whether it is what was asked for, and not an eager brother's or sister's doing."""
        step = self.step
        if not step.names or isinstance(act.seen, Card) != (step.kind == "flip"):
            return False
        if step.kind == "together":
            return True
        own = self._acts[step.names[0]]
        others = [each for name, acts in self._acts.items() if name != step.names[0] for each in acts]
        if any(clock_gap_hours(act.clock, each.clock) > _REACH_HOURS for each in own):
            return False
        # Neighbours' arms can come from one place, and then one is a left arm and the other a right.
        twins = [each for each in others if _is_like(act, each) is not False and act.left * each.left >= 0]
        if not any(clock_gap_hours(act.clock, each.clock) < _SAME_ARM_HOURS for each in twins):
            return True
        return bool(own) and _is_like(act, own[0]) is not False

    def _note(self, act: Act) -> bool:
        """Learns from it, and says whether a game would have had it right."""
        names, seen, seated = self.step.names, act.seen, self.seats
        is_new_arm = all(clock_gap_hours(act.clock, each.clock) > TWO_ARMS_HOURS for each in self._acts[names[0]])
        if len(names) == 1:
            self._acts[names[0]].append(act)
        if isinstance(seen, Card):
            is_read = seen.card != UNKNOWN and not (self._watch.knows_deck and is_untold(seen.card))
            return is_read and is_likely(seen.confidence)
        if seen.player in seated and seen.player not in names and names[0] in seated and is_sure(seen.confidence):
            self._misnamed += 1
            return False
        # Nobody can be expected to know an arm at first sight, or to order two hands that came together.
        is_excused = is_new_arm if len(names) == 1 else set(seen.order[:2]) == set(names)
        has_arm = seen.confidence != 0  # or only MediaPipe saw it
        return has_arm and not is_hover(seen) and (seen.player in names or is_excused)

    def _judge(self) -> Verdict:
        flips, slaps = self.marks[: len(self._acts)], self.marks[len(self._acts) :]
        tally = WarmUp(0.0, len(flips), sum(flips), len(slaps), sum(slaps), self._misnamed)
        players = self._players
        is_seen = sum(self.marks) >= _PASS_SHARE * (len(self.steps) - 1) and len(players) == len(self._acts)
        # A game has a hundred cards, so one in a handful that cannot be read is too many.
        passed = is_seen and all(flips) and not self._misnamed
        advice = [] if passed else what_to_change(self._image, self.pile, players, self._watch.jolts)
        return Verdict(tally, passed, players, advice)


def _is_like(act: Act, other: Act) -> bool | None:
    """None if either look is unknown."""
    return other.look.is_like(act.look) if act.look and other.look else None
