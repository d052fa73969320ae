"""Follows each call to what the table then does. A call that a humble referee keeps to itself is followed too."""

from dataclasses import dataclass

from referee.rules.learning.calibration import Label
from referee.rules.learning.self_check import Feedback, SelfCheck
from referee.rules.observations import CallKind, Card, Slap, Take, Weighed
from referee.rules.turns import GATHERING_S

# No pile is gathered sooner, so a card that follows within this has landed on it.
# Vision favours the player who should lead by about these odds, and they are taken out of its confidence.
_EXPECTED_LEAD_ODDS = 24.0
# A take with no confidence may only echo the call.
_ECHO_WEIGHT = 0.5
# An observation with no confidence is taken at its word, so it takes more to count against it.
_BARE_WEIGHT = 0.4
# Children let a fine go, above all one that the referee has not called.
_UNPAID_WEIGHT, _UNPAID_UNSAID_WEIGHT = 0.9, 0.3
_SHORT_COUNT_WEIGHT = 0.6  # a card that was paid unseen looks the same
_LABEL_WEIGHT = 0.5  # the least for a label to learn from


@dataclass
class _GoodSlap:
    """`winner` is None in a tie. It is `by_hands` unless a shout or a head start decides it."""

    slap: Slap
    top: Card | None
    winner: str | None
    by_hands: bool
    gone: bool = False


@dataclass
class _SlipSlap:
    """With no `offender`, no card will show whether it is paid. One who is due lays two."""

    slap: Slap
    offender: str | None
    is_due: bool
    said: bool
    cards: int = 0


@dataclass
class _Count:
    card: Card
    player: str
    count: int
    payer: str | None = None
    paid: int = 0


class Outcomes:
    """It sees each observation before the rules do, with the confidences that vision reported."""

    def __init__(self, check: SelfCheck) -> None:
        self.labels = Labels()
        self._check = check
        self._top: Card | None = None
        self._slap: Slap | None = None
        self._open: _GoodSlap | _SlipSlap | _Count | None = None

    def see_card(self, card: Card, *, untold: bool) -> None:
        """An `untold` face may pass a Muncher's debt on."""
        since_s, self._top = card.t - (self._top.t if self._top else 0.0), card
        call, self._open = self._open, None
        if isinstance(call, _GoodSlap):
            self._after_good_slap(call, card)
        elif isinstance(call, _SlipSlap) and card.player and call.offender:
            self._after_slip_slap(call, card.player)
        elif isinstance(call, _Count) and card.player and not untold:
            self._during_count(call, card.player, since_s)

    def see_slap(self, slap: Slap | None) -> None:
        """None for one that the table has ruled on."""
        self._slap = slap
        if slap is None or not isinstance(self._open, _GoodSlap):
            self._open = None

    def see_take(self, take: Take) -> None:
        call, self._open = self._open, None
        if isinstance(call, _GoodSlap):
            self._score_pattern(call, right=True)
            unprompted = _ECHO_WEIGHT if take.player == call.winner else 1.0
            weight = unprompted if take.confidence is None else 2 * take.confidence - 1
            if take.player and weight >= _LABEL_WEIGHT:
                self._score_hands(call, take.player, weight)
            else:
                call.gone, self._open = True, call
        elif isinstance(call, _SlipSlap) and not call.cards:
            self._score("fines", False, call.slap)
        elif isinstance(call, _Count) and call.paid:
            self._score_count(call, call.paid == call.count, 1.0 if call.paid == call.count else _SHORT_COUNT_WEIGHT)

    def lose_sight(self) -> None:
        self._open = None

    def expect_take(self, winner: str | None, *, by_hands: bool) -> None:
        if self._slap:
            self._open = _GoodSlap(self._slap, self._top, winner, by_hands)

    def expect_penalty(self, offender: str | None, *, is_due: bool, said: bool) -> None:
        if self._slap:
            self._open = _SlipSlap(self._slap, offender, is_due, said)

    def expect_payment(self, player: str, count: int) -> None:
        if self._top:
            self._open = _Count(self._top, player, count)

    def label(self, seen: Card | Slap, question: Weighed, right: bool) -> None:
        confidence = seen.touch_confidence if isinstance(seen, Slap) and question == "slap" else seen.confidence
        if confidence is not None:
            self.labels = self.labels.plus(Label(seen.t, question, confidence, right))

    def _after_good_slap(self, call: _GoodSlap, card: Card) -> None:
        """Whoever leads has the pile. If it has not been seen to go and another plays on, there was nothing to take."""
        if card.player and call.gone:
            chance = 1.0 if card.flipper_confidence is None else card.flipper_confidence
            if card.player == call.winner:
                chance /= chance + (1 - chance) * _EXPECTED_LEAD_ODDS
            self._score_hands(call, card.player, 2 * chance - 1)
        elif call.winner:  # after a tie, a table may play on
            may_lead = card.player in (None, call.winner, *call.slap.order) and card.t - call.slap.t >= GATHERING_S
            if not may_lead:
                self._score_pattern(call, right=False)

    def _after_slip_slap(self, call: _SlipSlap, player: str) -> None:
        if player != call.offender:
            self._score("fines", False, call.slap, _UNPAID_WEIGHT if call.said else _UNPAID_UNSAID_WEIGHT)
        elif call.is_due and not call.cards:
            call.cards, self._open = 1, call
            return
        else:
            self._score("fines", True, call.slap)
        if call.said:
            self.label(call.slap, "slap", player == call.offender)

    def _during_count(self, call: _Count, player: str, since_s: float) -> None:
        if call.paid < call.count and player != call.player and call.payer in (None, player):
            call.payer, call.paid, self._open = player, call.paid + 1, call
        elif player != call.player or since_s < GATHERING_S:  # otherwise they lead, and the take went unseen
            self._score_count(call, False)

    def _score_pattern(self, call: _GoodSlap, *, right: bool) -> None:
        if not call.gone:
            self._score("patterns", right, call.slap)
            self.label(call.slap, "slap", right)
            if call.top:
                self.label(call.top, "card", right)

    def _score_hands(self, call: _GoodSlap, taker: str, weight: float) -> None:
        slap = call.slap
        if not call.by_hands or weight <= 0:
            return
        if call.winner:
            self._score("hands", taker == call.winner, slap, weight)
        if slap.order and call.winner in (None, slap.order[0]) and weight >= _LABEL_WEIGHT:
            self.label(slap, "first", taker == slap.order[0])

    def _score_count(self, call: _Count, right: bool, weight: float = 1.0) -> None:
        self._score("munchers", right, call.card, weight)
        self.label(call.card, "card", right)

    def _score(self, kind: CallKind, right: bool, seen: Card | Slap, weight: float = 1.0) -> None:
        self._check.score(feedback_on(seen, kind, right, weight))


def feedback_on(seen: Card | Slap, kind: CallKind, right: bool, weight: float = 1.0) -> Feedback:
    is_bare = seen.confidence is None and getattr(seen, "touch_confidence", None) is None
    return Feedback(kind, right, weight * _BARE_WEIGHT if is_bare and not right else weight)


class Labels(tuple[Label, ...]):
    """They never change, so a saved position shares them."""

    __slots__ = ()

    def __deepcopy__(self, _: object) -> "Labels":
        return self

    def plus(self, label: Label) -> "Labels":
        return Labels((*self, label))
