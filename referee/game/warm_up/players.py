"""Makes a player's arms and look of what they did in a warm-up, and keeps those for the games at this table."""

from collections.abc import Mapping, Sequence

import numpy as np

from referee.game.taught import Taught, TaughtPlayer
from referee.rules.observations import Card
from referee.vision.seats.arms import LEFT, RIGHT, Arms, Sighting
from referee.vision.seats.looks import Look
from referee.vision.seats.seating import Learnt
from referee.vision.warm_up_watch import Act

TWO_ARMS_HOURS = 0.7  # directions that are closer may be one arm's


def learnt_from(acts: Sequence[Act]) -> Learnt:
    """Of two arms, the right one comes from earlier on the clock, whatever the thumbs seemed to say."""
    looks = [act.look for act in acts if act.look]
    look = Look.usual(looks) if looks else None
    first = acts[0]
    turns = (np.array([act.clock for act in acts]) - first.clock + 6) % 12 - 6
    if np.ptp(turns) < TWO_ARMS_HOURS:
        seen = Sighting.of(first.clock + float(turns.mean()), first.left, True)
        return Learnt(Arms.first_seen(seen, LEFT if first.left > 0 else RIGHT), look)
    is_left = turns > (turns.min() + turns.max()) / 2
    flips = np.bincount(is_left[[isinstance(act.seen, Card) for act in acts]], minlength=2)
    return Learnt(Arms.seen_at(first.clock + turns[~is_left].mean(), first.clock + turns[is_left].mean(), flips), look)


def to_store(players: Mapping[str, Learnt]) -> dict[str, TaughtPlayer]:
    return {
        name: TaughtPlayer(
            arm_clocks=(arms.clocks % 12).round(2).tolist() if arms and arms.are_both_known else [],
            looks=[look.numbers] if look else [],
        )
        for name, (arms, look) in players.items()
    }


def from_store(taught: Taught) -> dict[str, Learnt]:
    return {
        name: Learnt(
            Arms.seen_at(player.arm_clocks[RIGHT], player.arm_clocks[LEFT]) if len(player.arm_clocks) == 2 else None,
            Look.from_numbers(player.looks[0]) if player.looks else None,
        )
        for name, player in taught.players.items()
    }
