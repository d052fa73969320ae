"""One colour for each player, the same on the page, on overlays and in the report."""

from referee.rules.state import GameState, Result

# Okabe and Ito's palette, which colour-blind players can tell apart too. The second six are for a larger roster.
PLAYER_COLOURS = (
    *("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#d55e00"),
    *("#9d7fea", "#a6d854", "#3f7fd9", "#a67c5b", "#7fe7dc", "#ff5c8a"),
)
NOBODY_COLOUR = "#b8b8b8"


def player_colour(number: int) -> str:
    """The colour, as `#rrggbb`, for a player's `number`."""
    return PLAYER_COLOURS[number % len(PLAYER_COLOURS)]


def player_colours(state: GameState | Result) -> dict[str, str]:
    """Each player's colour, by name."""
    return {player.name: player_colour(player.number) for player in state.players}
