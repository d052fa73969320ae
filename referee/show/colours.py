"""One colour for each player, the same on the page, on overlays and in the report."""

from referee.rules.state import GameState, Result

# Okabe and Ito's palette, which colour-blind players can tell apart too.
PLAYER_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#d55e00")
NOBODY_COLOUR = "#b8b8b8"


def player_colour(number: int) -> str:
    """The colour, as `#rrggbb`, of the player who was named or found `number`th, counting from 0."""
    return PLAYER_COLOURS[number % len(PLAYER_COLOURS)]


def player_colours(state: GameState | Result) -> dict[str, str]:
    """Each player's colour, by name."""
    return {player.name: player_colour(player.number) for player in state.players}
