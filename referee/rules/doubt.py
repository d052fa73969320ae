"""How sure the referee must be before it speaks. An observation that gives no confidence is taken at its word."""

from referee.rules.observations import Card, Gap, Slap

# To fine or tell off a child.
SURE = 0.98
# To say whose hand was first. Below it the call is a tie.
NAMED = 0.9
# To name a face. Nobody is blamed by it, and the table would miss the call.
LIKELY = 0.7
# The share of the guesses at the counts that must agree on whose turn it is, to bill a player or to count them down.
AGREED = 0.85
# The rate of errors that give no sign of themselves, at which a slap on no pattern is too often a good one to fine.
UNRELIABLE = 0.012


def is_sure(confidence: float | None) -> bool:
    return confidence is None or confidence >= SURE


def is_likely(confidence: float | None) -> bool:
    return confidence is None or confidence >= LIKELY


def doubt_of(confidence: float | None) -> float:
    return 0.0 if confidence is None else max(0.0, 1 - confidence)


def is_vouched_for(card: Card) -> bool:
    """Whether vision is sure both of the card and of who laid it."""
    return card.flipper_confidence is not None and is_sure(card.flipper_confidence) and is_sure(card.confidence)


def may_fine(slap: Slap) -> bool:
    if slap.touch_confidence is None:
        return is_likely(slap.confidence)
    return is_sure(slap.touch_confidence) and is_sure(slap.confidence)


def may_fine_every_hand(slap: Slap) -> bool:
    """A later hand may only have hovered, or be a neighbour's. A slap with no confidence is taken at its word."""
    if slap.order_confidence is None:
        return slap.confidence is None and slap.touch_confidence is None
    return may_fine(slap) and is_sure(slap.order_confidence)


def hides_the_pile(gap: Gap) -> bool:
    """Whether what was on top before the gap can no longer be taken to be on top."""
    return gap.confidence is None or not is_likely(1 - gap.confidence)
