"""What the rules expect next."""

from dataclasses import dataclass, field

from referee.rules.turns import Turns


@dataclass(frozen=True)
class Hint:
    """A prior for vision and the listener, never a fact. It gives patterns away, so no player may see it."""

    due: str | None = None  # who should flip next
    taker: str | None = None  # who has been awarded a pile that still lies there
    gatherer: str | None = None  # the Muncher's player, who may gather the pile now
    slappable: bool = False  # whether a slap would be good
    turns: Turns = field(default_factory=Turns)
    last_cards: tuple[str, ...] = ()  # who has no card left, and may still slap
    thief_open: bool = False  # whether a shout would count
    is_over: bool = False  # whether the game has been won
    head_start_s: float = 0.0  # the longest among those playing: a hand this much later than the first can still win

    @property
    def playing(self) -> set[str]:
        """Those whose slap counts. It is empty if nothing is known."""
        return {*self.turns.order, *self.last_cards}
