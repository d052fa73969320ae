"""Several games taken together: the standings of an evening or a term, and each player's bests."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from referee.rules.seats import name_key
from referee.rules.state import PlayerState, Result


@dataclass(frozen=True)
class Standing:
    """One player's games. `places` are those of the games that were finished, in order; the slaps are of all.

    `rank` goes by wins, and then by how many players they have finished ahead of. Equals share a rank.
    """

    name: str
    number: int  # picks the colour, as in their last game
    rank: int
    places: tuple[int, ...]
    wins: int  # a draw is not one
    beaten: int
    slaps: int
    slaps_won: int
    slips: int
    best_reaction_ms: float | None
    most_slaps_won: int  # in one game


def standings(results: Iterable[Result]) -> list[Standing]:
    """The leader first. `results` are in the order of play, and a name is one player however it was typed."""
    games: defaultdict[str, list[tuple[PlayerState, Result]]] = defaultdict(list)
    for result in results:
        for player in result.players:
            games[name_key(player.name)].append((player, result))
    table = sorted(map(_standing, games.values()), key=lambda each: (-each.wins, -each.beaten))
    scores = [(each.wins, each.beaten) for each in table]
    return [replace(each, rank=scores.index(score) + 1) for each, score in zip(table, scores, strict=True)]


def _standing(games: list[tuple[PlayerState, Result]]) -> Standing:
    latest, stats = games[-1][0], [player.stats for player, _ in games]
    finished = [(player, result) for player, result in games if result.winners]
    return Standing(
        latest.name,
        latest.number,
        rank=0,
        places=tuple(player.place for player, _ in finished),
        wins=sum(result.winners == (player.name,) for player, result in finished),
        beaten=sum(other.place > player.place for player, result in finished for other in result.players),
        slaps=sum(each.slaps for each in stats),
        slaps_won=sum(each.slaps_won for each in stats),
        slips=sum(each.slips for each in stats),
        best_reaction_ms=min((each.best_reaction_ms for each in stats if each.best_reaction_ms), default=None),
        most_slaps_won=max(each.slaps_won for each in stats),
    )
