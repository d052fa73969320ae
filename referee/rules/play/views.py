"""A position as the players may see it, and as vision may."""

from referee.rules.doubt import AGREED
from referee.rules.hint import Hint
from referee.rules.labels import THIEF
from referee.rules.play.position import AwaitingShout, Awarded, Disputed, Position
from referee.rules.play.results import players_of
from referee.rules.play.waits import game_ends_t
from referee.rules.state import GameState, MuncherState
from referee.rules.turns import Turns

# Between these chances of being empty, a player may or may not be passed over.
_MAY_BE_EMPTY, _IS_EMPTY = 0.03, 0.995
_PROBABLY_DUE = 0.6


def state_of(position: Position) -> GameState:
    claim, debt, best = position.claim, position.debt, position.best
    ower = debt.ower if debt and position.knows_who_follows(debt.player) and _agree(position, "ower", AGREED) else None
    debt, names_turns = debt if position.check.trusts("munchers") else None, position.check.trusts("turns")
    return GameState(
        phase="over" if position.winners else "waiting" if position.started_s is None else "playing",
        paused=position.paused_t is not None,
        players=players_of(position),
        due=best.turns.due if names_turns and not position.winners and _agree(position, "due", _PROBABLY_DUE) else None,
        pile_cards=best.pile,
        aside_cards=position.table.aside,
        taker=claim.player if isinstance(claim, Awarded) else None,
        muncher=MuncherState(debt.player, ower if names_turns else None, debt.count, debt.owed) if debt else None,
        question=claim.question if isinstance(claim, Disputed) else None,
        winners=position.winners,
        mirrored=position.table.mirrored,
        ends_at=game_ends_t(position),
        rules=position.rules,
        earlier=position.earlier,
        wants_counts=position.too_close_to_count and not position.winners,
        track_record=position.check.records,
        calibrations=tuple(position.learnt.values()),
        face_guesses=position.faces.guesses,
    )


def _agree(position: Position, field: str, least: float) -> bool:
    value = getattr(position.best.turns, field)
    return position.belief.chance(lambda turns: getattr(turns, field) == value) >= least


def _turns(position: Position) -> Turns:
    """Everybody who may hold cards is in the order, and everybody who may owe a penalty among the offenders."""
    claim, belief, turns = position.claim, position.belief, position.best.turns
    empty = {name: belief.chance_empty(name) for name in turns.order}
    order = tuple(name for name in turns.order if empty[name] < _IS_EMPTY or name == turns.muncher)
    maybe_empty = frozenset(name for name in order if empty[name] > _MAY_BE_EMPTY and name != turns.muncher)
    turns = turns._replace(order=order, empty=turns.empty & {turns.muncher}, maybe_empty=maybe_empty)
    is_gone = isinstance(claim, AwaitingShout) or (isinstance(claim, Disputed) and claim.gone)
    if is_gone or not position.seats_known or not (maybe_empty or _agree(position, "due", _PROBABLY_DUE)):
        return turns.restarted(None)
    fined = (name for guess in belief.guesses if guess.weight > _MAY_BE_EMPTY for name in guess.turns.offenders)
    return turns._replace(offenders=tuple(dict.fromkeys((*turns.offenders, *fined))))


def hint_of(position: Position) -> Hint:
    claim, turns = position.claim, _turns(position)
    in_play = position.started_s is not None and position.paused_t is None and not position.winners
    open_to_slaps = in_play and claim is None
    thief_on_top = position.pattern == THIEF and position.rules.thief_shout
    head_starts_ms = position.head_starts_ms(filter(position.may_slap, position.table.players))
    return Hint(
        due=turns.next_to_lay if position.belief.exact else position.next_to_lay,
        taker=claim.player if isinstance(claim, Awarded) and not claim.taken else None,
        gatherer=position.gatherer,
        slappable=open_to_slaps and position.pattern is not None,
        turns=turns,
        last_cards=tuple(player.name for player in position.table.still_in() if player.name not in turns.order),
        thief_open=thief_on_top and (open_to_slaps or (in_play and isinstance(claim, AwaitingShout))),
        is_over=bool(position.winners),
        head_start_s=max(head_starts_ms.values(), default=0) / 1000,
    )
