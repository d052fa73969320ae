"""Shows each event to the parts that learn, and then has it judged as they now understand it."""

from collections.abc import Callable
from dataclasses import replace

from referee.rules.doubt import is_likely, may_fine
from referee.rules.labels import THIEF, is_unread, muncher_count
from referee.rules.learning.calibration import calibrated_card, calibrated_slap
from referee.rules.learning.outcomes import feedback_on
from referee.rules.observations import Calibration, CallKind, Card, Experience, Slap, Take, TrackRecord
from referee.rules.play.flips import judge_card
from referee.rules.play.position import Position
from referee.rules.play.slaps import judge_slap, judge_take
from referee.rules.timeline import Corrected, Ruling

_MISREAD_WEIGHT = 0.7  # a wrong face does not always make a wrong call


def recall(position: Position, experience: Experience) -> None:
    if isinstance(experience, TrackRecord):
        position.check.recall(experience)
    elif not isinstance(experience, Calibration):
        position.check.warm_up(experience)
        review(position)
    elif (experience.offset, experience.temperature) == (0, 1):
        position.learnt.pop(experience.question, None)
    else:
        position.learnt[experience.question] = replace(experience, t=0.0)


def review(position: Position) -> None:
    """Says so if the referee has just grown humble, or sure again."""
    if call := position.check.review(position.t):
        position.say(call)


def see_card(position: Position, card: Card, *, untold: bool) -> None:
    position.outcomes.see_card(card, untold=untold)
    card, faces = calibrated_card(card, position.learnt), position.faces
    if is_unread(card.card) or not is_likely(card.confidence):
        position.lose_track()
    elif card.t > 0:
        faces.see_card(card.card, card.player, untold=untold)
    judge_card(position, replace(card, card=faces.presumed(card.card)) if untold else card, untold=untold)


def see_slap(position: Position, slap: Slap) -> None:
    position.outcomes.see_slap(None if isinstance(slap, Ruling) else slap)
    position.faces.see_slap(slap.order or tuple(filter(None, [slap.player])))
    _rule_out_a_pair(position)
    judge_slap(position, calibrated_slap(slap, position.learnt))


def see_take(position: Position, take: Take) -> None:
    if position.best.turns.is_paid and position.best.turns.owed:  # whoever owed has run out
        position.lose_track()
    if position.last_card and _is_unearned(position):
        position.check.score(feedback_on(position.last_card, "patterns", False, _MISREAD_WEIGHT))
    position.outcomes.see_take(take)
    _rule_out_a_pair(position)
    label = position.faces.see_take(take.player)
    judge_take(position, take)
    if label and not position.time_up:
        position.say(*face_question(label))


def see_correction(position: Position, corrected: Corrected, face_of: Callable[[str], str]) -> None:
    """Scores the call that the sighting would have drawn. `face_of` says what a label stands for."""
    seen, truth = corrected.seen, corrected.truth

    def score(kind: CallKind, right: bool, weight: float = 1.0) -> None:
        position.check.score_from(corrected.said_t, feedback_on(seen, kind, right, weight))

    if isinstance(seen, Card):
        if isinstance(truth, Card) and seen.player and truth.player != seen.player:
            score("turns", False)
        is_told = not isinstance(truth, Card) or truth.confidence is None
        if is_told and not is_unread(face := face_of(seen.card)):
            is_right = isinstance(truth, Card) and face_of(truth.card) == face
            position.outcomes.label(seen, "card", is_right)
            if not is_right and is_likely(seen.confidence):
                score("munchers" if muncher_count(face) else "patterns", False, _MISREAD_WEIGHT)
        return
    ruling = truth if isinstance(truth, Ruling) else None
    by_hands = not position.needs_shout
    position.outcomes.label(seen, "slap", ruling is not None)
    if ruling and seen.order and by_hands:
        position.outcomes.label(seen, "first", ruling.player == seen.order[0])
    if position.claim or position.started_s is None:
        return
    if position.pattern:
        score("patterns", ruling is not None and ruling.outcome != "slip")
        if ruling and ruling.outcome != "slip" and seen.player and by_hands:
            score("hands", ruling.player == seen.player)
    elif seen.player and may_fine(seen) and not (position.might_be_good or position.pile.is_doubted):
        score("fines", ruling is not None and ruling.outcome != "takes" and ruling.player == seen.player)


def face_question(label: str) -> tuple[str, None, int]:
    """The call that asks whether a face is a `label`, with its player and its number."""
    return "is_thief" if label == THIEF else "is_muncher", None, muncher_count(label) or 0


def _is_unearned(position: Position) -> bool:
    """Whether the cards, as they were read, give nobody the pile."""
    pile = position.pile
    is_read = bool(pile.seen) and not any(card.untold or is_unread(card.label) for card in pile.seen)
    has_muncher = any(muncher_count(card.label) for card in pile.seen)
    return is_read and not (has_muncher or position.pattern or position.winners or position.time_up)


def _rule_out_a_pair(position: Position) -> None:
    if position.pattern not in (None, THIEF):
        position.faces.lose_sight()
