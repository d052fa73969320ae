"""What a card on the pile means: a left-over, a penalty, a payment to a Muncher, or a turn."""

from dataclasses import replace

from referee.rules.counts.cards import ROOM_FOR_A_CARD_S, TWO_FLIPS_S, Flip, after_blackout, after_card, after_gap
from referee.rules.counts.guess import Guess
from referee.rules.doubt import AGREED, LIKELY, doubt_of, hides_the_pile, is_likely, is_sure, is_vouched_for
from referee.rules.labels import UNKNOWN, is_unread, muncher_count
from referee.rules.learning.self_check import Feedback
from referee.rules.observations import Card, Gap
from referee.rules.play.deals import every_stack_has_played, lay_left_over
from referee.rules.play.ending import BACK_IN, settle
from referee.rules.play.pile import Laid
from referee.rules.play.position import AwaitingShout, Awarded, Disputed, Position
from referee.rules.play.slaps import end_shout_wait, take_pile
from referee.rules.turns import Turns

# The call for each reason for a gap that the table can do something about.
ADVICE = {
    "unsteady": "hold_still",
    "out of view": "aim_camera",
    "unreadable": "cannot_read",
    "too dark": "add_light",
    "too bright": "dim_light",
    "flicker": "change_lamp",
    "hazy": "wipe_lens",
    "too far": "come_closer",
    "wrong place": "clear_table",
    "lost packets": "check_connection",
}
# A gap for this reason only repeats what the rules expected, and the belief sees the skipped turn for itself.
_FROM_THE_HINT = "skipped turn"
# The least chance that the game goes on, for a Muncher to bill anybody.
_SOMEBODY_OWES = 0.3
# A card that is less likely than this to be the one that was due counts against the referee.
_OUT_OF_STEP = 0.1
# That left-overs which vision did not report were on the pile all the same.
_LEFT_OVERS_UNSEEN = 0.1


def judge_card(position: Position, card: Card, *, untold: bool) -> None:
    """`untold` says that the face might be a Thief's or a Muncher's."""
    if position.time_up or not position.table.players:
        return
    label = card.card if is_likely(card.confidence) else UNKNOWN
    if position.started_s is None:
        if card.t == 0:
            lay_left_over(position, Laid(label, None, 0.0, untold))
            return
        _start(position)
    if isinstance(position.claim, AwaitingShout):
        end_shout_wait(position, position.claim)
        settle(position)
    seen = card.player if card.player in position.table else None
    claim = position.claim
    if isinstance(claim, Awarded) and not claim.taken and seen in claim.late_payers:
        claim.late_payers.remove(seen)
        return
    _end_claim(position, seen)
    flip = _as_flip(position, card, seen, muncher_count(label) or (None if untold or is_unread(label) else 0))
    before, was_due = position.best.turns, _surely_due(position)
    position.belief, doubled, in_turn = after_card(position.belief, flip)
    position.note_play(gathering=position.best.turns.is_paid)
    if seen and before.due and position.seats_known and not position.winners:
        _score_turn(position, card, in_turn)
    _tell_off(position, card, flip, was_due)
    # A card that gives no confidence stays on the pile, unless no hand could have laid it.
    if doubled > 0.5 and flip.repeats and (card.confidence is not None or flip.since_s < TWO_FLIPS_S):
        position.pile.doubt()
        return
    if seen and sum(guess.weight for guess in position.belief.guesses if guess.flipper == seen) >= BACK_IN:
        position.put_back_in(seen)
    name = position.best.flipper or seen
    if in_turn < AGREED and not position.out_of_turn:
        position.pile.doubt()
    _lay(position, Laid(label, name, position.now_s, untold))
    if name and seen in (None, name):
        position.table[name].note_in(position.now_s)
    if not is_sure(card.confidence):
        position.pile.doubt()
    if name and name not in before.offenders:
        _take_turn(position, name, flip, before)


def judge_gap(position: Position, gap: Gap) -> None:
    position.lose_sight(of_the_top=hides_the_pile(gap))
    if position.started_s is not None and not (position.winners or position.time_up):
        if gap.confidence is None:
            position.belief = after_blackout(position.belief, position.t - position.seen_t)
            position.note_play(gathering=True)
        elif position.paused_t is None and gap.reason != _FROM_THE_HINT:
            position.belief = after_gap(position.belief, gap.confidence)
    if gap.reason in ADVICE and not position.winners and position.paused_t is None:
        position.say(ADVICE[gap.reason])


def _score_turn(position: Position, card: Card, in_turn: float) -> None:
    """A card that vision itself doubted is no surprise."""
    if card.flipper_confidence is not None and is_likely(card.confidence):
        position.check.score(Feedback("turns", in_turn > _OUT_OF_STEP, card.flipper_confidence))


def _start(position: Position) -> None:
    def doubt_pile(guess: Guess) -> None:
        guess.pile_variance = _LEFT_OVERS_UNSEEN * position.table.aside**2

    position.started_s, position.belief = position.now_s, position.belief.changed(doubt_pile)


def _as_flip(position: Position, card: Card, seen: str | None, count: int | None) -> Flip:
    if card.confidence is not None or card.flipper_confidence is not None:
        if not position.belief.from_vision:
            position.belief = replace(position.belief.doubted(), from_vision=True)
    elif count is None:
        position.belief = position.belief.doubted()
    last, position.last_card = position.last_card, card
    repeats = last is not None and bool(position.pile.seen) and (last.card, last.player) == (card.card, card.player)
    return Flip(
        seen,
        count if position.rules.munchers else 0,
        doubt_of(card.confidence),
        doubt_of(card.flipper_confidence),
        card.t - last.t if last else card.t,
        repeats and (seen is not None or card.confidence is not None),
        position.pattern is not None,
        bool(position.winners),
        position.next_flip_excused,
    )


def _end_claim(position: Position, seen: str | None) -> None:
    """A card ends whatever was open: either the pile has been gathered unseen, or play has gone on."""
    claim, debt = position.claim, position.debt
    if isinstance(claim, Disputed):
        if claim.gone and (leader := seen or position.best.turns.due):
            take_pile(position, leader)
        elif debt and debt.closes_s is not None:
            debt.closes_s += position.now_s - claim.since_s
    debt, turns = position.debt, position.best.turns
    leads = debt and turns.is_paid and (seen or turns.next_to_lay) == debt.player and debt.player not in turns.offenders
    if leads and position.belief.exact:
        position.munch(taken=True)
    if isinstance(position.claim, Awarded):
        settle(position)
    position.claim = None


def _lay(position: Position, card: Laid) -> None:
    # A left-over alone was nobody's to slap, so no hand is on its way to it.
    if position.might_be_good and position.pile.top_player:
        position.grace_ends_s = round(position.now_s + position.rules.grace_s, 6)
    if position.best.pile == 1 and position.best.flipper:  # the last pile was taken unseen
        position.pile.seen = []
    position.pile.lay(card)
    position.shouters, position.pattern_named, position.quiet_since_s = {}, False, position.now_s


def _take_turn(position: Position, name: str, flip: Flip, before: Turns) -> None:
    player, turns = position.table[name], position.best.turns
    player.stats = replace(player.stats, flips=player.stats.flips + 1)
    position.starter = position.starter or name
    previous = position.pile.seen[1].player if len(position.pile.seen) > 1 else None
    if previous and previous != name and name == before.due and not before.taker:
        position.followed.add(previous)
        position.seats_known |= name == position.starter
    position.seats_known = position.seats_known or every_stack_has_played(position)
    is_new = bool(flip.asks) and turns.muncher == name and position.best.flipper == name
    position.follow_count(flip.asks or 0 if is_new else 0)
    settle(position)
    debt = position.debt
    if position.winners:
        return
    if flip.asks:
        _call_muncher(position, flip, name)
    elif debt and name == debt.ower and debt.closes_s is None and debt.owed < debt.count and not debt.doubted:
        position.say("countdown", name, debt.owed)


def _call_muncher(position: Position, flip: Flip, name: str) -> None:
    """A guess in which nobody is left to pay has no say in who does."""
    belief, asks = position.belief, flip.asks or 0
    is_new = belief.chance(lambda turns: turns.owed == asks and not turns.at_most) >= LIKELY
    if not (is_new and position.best.flipper):
        return
    position.outcomes.expect_payment(name, asks)
    owers = {
        ower: belief.chance(lambda turns, ower=ower: turns.owed == asks and turns.ower == ower)  # type: ignore[misc]
        for ower in position.table.players
    }
    ower = max(owers, key=owers.__getitem__)
    is_agreed = owers[ower] >= max(AGREED * sum(owers.values()), _SOMEBODY_OWES)
    if is_agreed and flip.player in (None, name) and position.knows_who_follows(name):
        position.say("muncher", ower, asks)
    else:
        position.say("muncher_count", number=asks)


def _surely_due(position: Position) -> str | None:
    """Who is next, if they were seen to be dealt cards and cannot have run out, in a game that has shown no error."""
    name, belief = position.next_to_lay, position.belief
    is_flawless = belief.deal_seen and not belief.guesses[0].errors
    return name if name and is_flawless and belief.chance_empty(name) <= 2 * belief.any_card_is_last else None


def _tell_off(position: Position, card: Card, flip: Flip, was_due: str | None) -> None:
    """Only a card too soon for one to have been missed before it, once the next card shows whose it really was."""
    suspect, position.out_of_turn = position.out_of_turn, None
    excused, position.next_flip_excused = position.next_flip_excused, False
    name = flip.player
    if name is None or not is_vouched_for(card) or position.winners:
        return
    if suspect:
        if name != suspect[0] and name == position.best.turns.following(suspect[0]):
            position.say("out_of_turn", suspect[0], t=suspect[1])
        else:
            position.pile.doubt()
        return
    if was_due in (None, name) or excused or flip.repeats or flip.since_s > ROOM_FOR_A_CARD_S:
        return
    if flip.asks != 0 or position.debt:  # one Muncher misread would explain it
        return
    if not position.table[name].out and position.pile.seen and not position.pile.might_hide_a_muncher():
        position.out_of_turn = name, card.t
