"""Who gets the pile: slaps, shouts, and the table taking it."""

from dataclasses import replace

from referee.rules.counts.belief import Belief
from referee.rules.counts.piles import after_award, after_open_slap, after_ruling, after_slip, after_take
from referee.rules.doubt import UNRELIABLE, may_fine, may_fine_every_hand
from referee.rules.head_start import first_hand, hands_of
from referee.rules.house import amount_for
from referee.rules.observations import Fine, Shout, Slap, Take
from referee.rules.play.deals import put_left_overs_aside
from referee.rules.play.pile import Pile
from referee.rules.play.position import MUNCH_WAIT_S, AwaitingShout, Awarded, Disputed, Position
from referee.rules.play.thief import await_shout, decided_s, first_finish
from referee.rules.state import Question
from referee.rules.timeline import RuledTake, Ruling

# A player who was called out with less than this chance of being empty has their slap left to the table.
_SURELY_OUT = 0.999


def judge_fine(position: Position, fine: Fine) -> None:
    if fine.player in position.table and not position.time_up and not _forgive(position, fine.player):
        position.belief = position.belief.changed(lambda guess: guess.pay(fine.player))


def judge_slap(position: Position, slap: Slap) -> None:
    """A win, a tie, a slip slap, or nothing."""
    if position.started_s is None or position.time_up:
        return
    position.next_flip_excused |= isinstance(slap, Ruling)
    if isinstance(slap, Ruling) and slap.player in position.table.players and _obey(position, slap, slap.player):
        return
    position.note_play(gathering=True)
    if position.claim or position.winners:
        return
    pattern, gatherer = position.pattern, position.gatherer
    first, hands = _hands_that_count(position, slap)
    if not hands and (slap.player or slap.order):
        return
    # A head start only ever wins a pile. The hand that pays for a slip slap is the one that really was first.
    head_starts_ms = position.head_starts_ms(hands)
    winner = first_hand(slap, head_starts_ms) if len(set(head_starts_ms.values())) > 1 else first
    # Whoever is out only probably may have cards after all, and the table can see.
    if pattern and (not winner or position.may_slap(winner)):
        _count_hands(position, hands)
        _time_hands(position, slap)
        _judge_good_slap(position, slap, pattern, first, winner, hands)
    elif first and first == gatherer:
        position.munch(may_be_slapped=position.might_be_good)
    elif position.might_be_good or (first and position.pile.might_be_munched_by(first)):
        _leave_to_the_table(position, slap, first, hands)
    elif position.now_s <= position.grace_ends_s:
        return
    elif position.pile.is_doubted or (first and not (may_fine(slap) and _is_trusted(position, first))):
        _leave_to_the_table(position, slap, first, hands)
    elif first and not position.check.trusts("fines"):
        _leave_to_the_table(position, slap, first, hands)
        position.expect_penalty(first, said=False)
    else:
        _count_hands(position, hands)
        all_pay = position.rules.all_slip_slappers_pay and may_fine_every_hand(slap)
        for offender in hands if all_pay else filter(None, [first]):
            if offender != gatherer:
                _penalise(position, offender)
        if first:
            position.expect_penalty(first, said=True)
        elif not (all_pay or position.belief.exact):  # the table may know whose hand it was
            position.belief = after_open_slap(position.belief, hands, may_be_slip=True)


def judge_shout(position: Position, shout: Shout) -> None:
    """Notes a shout, which wins a Thief for a hand that was waiting for it."""
    position.shouters.setdefault(shout.player if shout.player in position.table else None, position.now_s)
    _end_shout_wait_if_decided(position)


def _end_shout_wait_if_decided(position: Position) -> None:
    claim = position.claim
    if isinstance(claim, AwaitingShout) and decided_s(claim, position.shouters) <= position.now_s:
        end_shout_wait(position, claim)


def end_shout_wait(position: Position, wait: AwaitingShout) -> None:
    """Decides a Thief on the shouts heard so far. If no hand has shouted, the first known voice wins."""
    may_win = [name for name in position.shouters if name and name in position.table and position.may_slap(name)]
    finish = first_finish(wait, position.shouters)
    winner = finish.player if finish else next(iter(may_win), None)
    question = Question("who_shouted" if wait.player else "tie", wait.t, tuple(wait.touches_s))
    level = wait.without_head_starts and first_finish(wait.without_head_starts, position.shouters)
    head_start = bool(finish and level and finish.player != level.player)
    if winner:
        _win(position, winner, "thief", wait.t, after_award(position.belief, winner), head_start=head_start)
    elif not wait.taker:
        _dispute(position, question, wait.player, since_s=wait.since_s, head_start=head_start)
    if wait.taker:
        if not winner:
            position.claim = Disputed(wait.since_s, question)
        take_pile(position, wait.taker)
    elif wait.gone:
        judge_take(position, Take(position.t, None))


def judge_take(position: Position, take: Take) -> None:
    """The counts follow the table, whatever was called."""
    claim, debt = position.claim, position.debt
    name = take.player if take.player in position.table else None
    if isinstance(claim, Awarded):
        position.pile = Pile()  # whatever went unseen since the award has gone with it
    if position.started_s is None:
        put_left_overs_aside(position)
        return
    if (position.time_up and not claim) or _is_clearing_up(position, take):
        return
    position.note_play(gathering=True)
    if isinstance(claim, AwaitingShout):
        claim.gone, claim.taker = True, name
    elif name:
        (give_pile if isinstance(take, RuledTake) else take_pile)(position, name)
    elif isinstance(claim, Awarded):
        claim.taken = True
    elif claim:
        claim.gone = True
    elif debt and (debt.closes_s is not None or (debt.doubted and not position.pattern)):
        take_pile(position, debt.player)
    elif position.best.pile:
        position.claim = Disputed(position.now_s, None, gone=True, slapped=False)


def _is_clearing_up(position: Position, take: Take) -> bool:
    """Anybody may gather the cards for the next deal. A loser who still has some shows it by flipping."""
    is_open = isinstance(position.claim, Awarded) and not position.claim.taken
    is_seen = not (isinstance(take, RuledTake) or position.belief.exact)
    return bool(position.winners) and take.player not in position.winners and is_seen and not is_open


def take_pile(position: Position, name: str) -> None:
    """`name` was seen to take the pile, or the one that was just awarded. The play so far may say otherwise."""
    slapped = isinstance(position.claim, Disputed) and position.claim.slapped
    belief = after_take(position.belief, name, slapped=slapped, slappable=position.pattern is not None)
    if taker := belief.guesses[0].turns.taker:
        _hand_over(position, taker, belief)
    else:
        position.belief = belief
        position.lose_sight(of_the_top=True)


def give_pile(position: Position, name: str) -> None:
    """A person has said that `name` has the pile, or the one that was just taken."""
    if position.best.pile or isinstance(position.claim, Awarded):
        position.next_flip_excused = True
        _hand_over(position, name, after_ruling(position.belief, name))


def _hand_over(position: Position, name: str, belief: Belief) -> None:
    claim, debt, top = position.claim, position.debt, position.pile.seen
    question = claim.question if isinstance(claim, Disputed) else None
    if isinstance(claim, Awarded) and claim.player == name:
        position.belief, claim.taken = belief, True
    elif question and question.kind != "unsure":
        _win(position, name, "takes", position.t, belief, taken=True)
    elif debt and debt.player == name and not position.pattern and (debt.closes_s or not question):
        # A count in doubt is borne out by the take, but it was settled when its pile closed.
        closed_s = position.now_s if question or not top else debt.closes_s or top[0].landed_s + MUNCH_WAIT_S
        position.award(name, "munched", belief, t=round(position.t - max(0, position.now_s - closed_s), 6), taken=True)
    else:
        position.award(name, "takes", belief, taken=True)


def _obey(position: Position, ruling: Ruling, name: str) -> bool:
    """Carries out what the table said of a slap. False leaves it to the cards."""
    pattern = position.pattern
    if ruling.outcome == "slip":
        _count_hands(position, (name,))
        _penalise(position, name)
    elif ruling.outcome == "takes" or pattern:
        _count_hands(position, tuple(hand for hand in dict.fromkeys((name, *ruling.order)) if hand in position.table))
        if pattern:
            _time_hands(position, ruling)
        _win(position, name, pattern or "takes", ruling.t, after_ruling(position.belief, name))
    else:
        return False
    return True


def _is_trusted(position: Position, name: str) -> bool:
    """Whether the cards are known well enough to fine this player. A Muncher's may be gathering a count paid unseen."""
    belief = position.belief
    if belief.exact:
        return True
    may_gather = belief.chance(lambda turns: turns.muncher == name and turns.owed < 2) > belief.error_rate * 10
    return belief.error_rate < UNRELIABLE and not may_gather


def _hands_that_count(position: Position, slap: Slap) -> tuple[str | None, tuple[str, ...]]:
    """The first hand and all of them, without those of players who are out."""
    table = position.table
    named = tuple(dict.fromkeys(filter(None, (slap.player, *slap.order))))

    def counts(name: str) -> bool:
        may_be_in = position.rules.slap_back_in or position.belief.chance_empty(name) < _SURELY_OUT
        return not table[name].out or (position.might_be_good and may_be_in)

    hands = tuple(name for name in named if name in table and counts(name))
    # A tie with a hand that does not count is no tie.
    decided = slap.player is not None or len(hands) == 1 < len(named)
    return hands[0] if hands and decided else None, hands


def _judge_good_slap(
    position: Position, slap: Slap, pattern: str, first: str | None, winner: str | None, hands: tuple[str, ...]
) -> None:
    """`first` is the first hand as it fell, and `winner` with head starts allowed for."""
    position.outcomes.expect_take(winner, by_hands=not position.needs_shout and winner == first)
    if not position.check.trusts("patterns"):
        _dispute(position, Question("unsure", slap.t, hands), None)
    elif winner and not position.check.trusts("hands"):
        position.claim = Disputed(position.now_s, Question("tie", slap.t, hands))
        position.belief = after_open_slap(position.belief, position.table.order)
        position.say("who_first", t=slap.t, pattern=pattern)
    elif position.needs_shout and hands:
        position.claim = wait = await_shout(slap, position.now_s, winner, position.head_starts_ms(hands))
        wait.without_head_starts = await_shout(slap, position.now_s, first, dict.fromkeys(hands, 0))
        _end_shout_wait_if_decided(position)
    elif winner is None:
        _dispute(position, Question("tie", slap.t, hands), None, head_start=first is not None)
    else:
        _win(position, winner, pattern, slap.t, after_award(position.belief, winner), head_start=winner != first)


def _leave_to_the_table(position: Position, slap: Slap, first: str | None, hands: tuple[str, ...]) -> None:
    """With no deck every Thief comes here, so that is explained once and then left to the take."""
    _count_hands(position, hands)
    untold = any(card.untold for card in position.pile.seen)
    is_asked = not (untold and position.untold_explained)
    position.untold_explained |= untold
    position.claim = Disputed(position.now_s, Question("unsure", slap.t, hands) if is_asked else None)
    position.belief = after_open_slap(position.belief, (first,) if first else hands, may_be_slip=True)
    if is_asked:
        position.say("unsure", t=slap.t)


def _dispute(
    position: Position,
    question: Question,
    player: str | None,
    *,
    since_s: float | None = None,
    head_start: bool = False,
) -> None:
    position.claim = Disputed(position.now_s if since_s is None else since_s, question)
    position.belief = after_open_slap(position.belief, question.hands)
    position.say(question.kind, player, t=question.t, head_start=head_start)


def _win(
    position: Position, name: str, call: str, t: float, belief: Belief, *, taken: bool = False, head_start: bool = False
) -> None:
    player = position.table[name]
    player.stats = replace(player.stats, slaps_won=player.stats.slaps_won + 1)
    position.next_flip_excused |= head_start  # the hand that lay lowest may lead out of habit
    position.award(name, call, belief, t=t, taken=taken, head_start=head_start)


def _penalise(position: Position, name: str) -> None:
    player = position.table[name]
    player.stats = replace(player.stats, slips=player.stats.slips + 1)
    position.quiet_since_s = position.now_s
    if _forgive(position, name):
        position.next_flip_excused = True  # they may pay out of habit
        position.say("forgiven", name, amount_for(name, position.rules.forgiven_slips) - player.stats.slips_forgiven)
        return
    position.say("slip_slap", name)
    was_empty = position.belief.chance_empty(name) >= _SURELY_OUT
    position.belief = after_slip(position.belief, name, under=position.rules.penalty == "bottom")
    if was_empty and not player.out and len(position.table.still_in()) > 1:
        position.put_out(name)


def _forgive(position: Position, name: str) -> bool:
    """Uses up one of this player's forgiven slips, if any is left."""
    player = position.table[name]
    if player.stats.slips_forgiven >= amount_for(name, position.rules.forgiven_slips):
        return False
    player.stats = replace(player.stats, slips_forgiven=player.stats.slips_forgiven + 1)
    return True


def _count_hands(position: Position, hands: tuple[str, ...]) -> None:
    for name in hands:
        player = position.table[name]
        player.stats = replace(player.stats, slaps=player.stats.slaps + 1)


def _time_hands(position: Position, slap: Slap) -> None:
    """A reaction is the real one, with no head start."""
    first_ms = (position.now_s - position.pile.seen[0].landed_s) * 1000
    for name, lag_ms, _, timed in hands_of(slap):
        if timed and name in position.table and position.may_slap(name):
            stats, reaction_ms = position.table[name].stats, round(first_ms + lag_ms, 1)
            best_ms = reaction_ms if stats.best_reaction_ms is None else min(stats.best_reaction_ms, reaction_ms)
            mean_ms = ((stats.mean_reaction_ms or 0) * stats.reactions + reaction_ms) / (stats.reactions + 1)
            position.table[name].stats = replace(
                stats, reactions=stats.reactions + 1, best_reaction_ms=best_ms, mean_reaction_ms=mean_ms
            )
