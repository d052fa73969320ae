"""The players as a position has them, each with their finishing place."""

from referee.rules.play.position import Position
from referee.rules.state import PlayerState, Result


def result_of(position: Position) -> Result:
    return Result.of(players_of(position), position.winners)


def players_of(position: Position) -> tuple[PlayerState, ...]:
    """In the order of their numbers."""
    best, places = position.best, _places(position)
    return tuple(
        PlayerState(
            player.name,
            player.clock,
            player.number,
            best.cards[player.name],
            player.out,
            player.name in best.turns.offenders,
            player.stats,
            about=not player.out and position.belief.doubts(player.name, best.cards[player.name]),
            place=places[player.name],
        )
        for player in sorted(position.table.players.values(), key=lambda player: player.number)
    )


def _places(position: Position) -> dict[str, int]:
    """The winners, then whoever is still in by their cards, then the others by how long they lasted."""
    cards = position.best.cards
    scores = {
        name: (0, player.out_s, player.in_s) if player.out else (1, name in position.winners, cards[name])
        for name, player in position.table.players.items()
    }
    return {name: 1 + sum(other > score for other in scores.values()) for name, score in scores.items()}
