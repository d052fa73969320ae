"""The game as players may see it. Nothing here says whether the pile holds a pattern until a hand is down."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from referee.rules.house import HouseRules
from referee.rules.observations import Calibration, TrackRecord


@dataclass(frozen=True)
class Stats:
    """One player's game. A reaction runs from a card's landing to their hand's, in a good slap."""

    flips: int = 0
    slaps: int = 0  # judged slaps that their hand was in
    slaps_won: int = 0
    slips: int = 0
    slips_forgiven: int = 0  # of those
    reactions: int = 0
    best_reaction_ms: float | None = None
    mean_reaction_ms: float | None = None


@dataclass(frozen=True)
class PlayerState:
    """`number` picks the player's colour, and stays theirs while they are at the table.

    `about` says that `cards` is in doubt. `place` counts from 1, and is where they would finish if the game ended now:
    those who are in by their cards, and then the others, the last to go out first. Equals share a place.
    """

    name: str
    clock: float
    number: int
    cards: int
    out: bool
    owes_penalty: bool
    stats: Stats
    about: bool = False
    place: int = 1


@dataclass(frozen=True)
class Result:
    """One game, from its deal. `players` are in the order of their places. An unfinished one has no winner."""

    players: tuple[PlayerState, ...]
    winners: tuple[str, ...]

    @classmethod
    def of(cls, players: Iterable[PlayerState], winners: tuple[str, ...]) -> Self:
        return cls(tuple(sorted(players, key=lambda player: player.place)), winners)


@dataclass(frozen=True)
class MuncherState:
    """`ower` has `owed` of `count` cards left to pay to the Muncher of `player`. It is None while that is in doubt."""

    player: str | None
    ower: str | None
    count: int
    owed: int


@dataclass(frozen=True)
class Question:
    """The slap at `t` waits for the table: for somebody to take the pile, or for a tap on the page."""

    kind: Literal["tie", "unsure", "who_shouted"]
    t: float
    hands: tuple[str, ...]


@dataclass(frozen=True)
class FaceGuess:
    """The table treats this untold `face` as a `label`. Once that is `presumed`, so does the referee."""

    face: str
    label: str
    presumed: bool


@dataclass(frozen=True)
class GameState:
    """`phase` is `waiting` before the first flip. `winners` has several names after a draw."""

    phase: Literal["waiting", "playing", "over"]
    paused: bool
    players: tuple[PlayerState, ...]
    due: str | None
    pile_cards: int
    aside_cards: int  # left over from the deal, and not seen on the pile
    taker: str | None  # who has been awarded the last pile, until the next lead
    muncher: MuncherState | None
    question: Question | None
    winners: tuple[str, ...]
    mirrored: bool
    ends_at: float | None  # when a timed game ends, unless it is paused again
    rules: HouseRules
    earlier: tuple[Result, ...] = ()  # the games before the last deal
    wants_counts: bool = False  # time is up, and only the table can say who has most
    track_record: tuple[TrackRecord, ...] = ()  # for each kind of call. One that is `humble` is not made
    calibrations: tuple[Calibration, ...] = ()  # those in use
    face_guesses: tuple[FaceGuess, ...] = ()

    @property
    def result(self) -> Result:
        """Of the game since the last deal, as it stands."""
        return Result.of(self.players, self.winners)

    @property
    def results(self) -> tuple[Result, ...]:
        """Of every game in which a card was flipped, the first first."""
        return self.earlier if self.phase == "waiting" else (*self.earlier, self.result)

    @property
    def earlier_winners(self) -> tuple[tuple[str, ...], ...]:
        return tuple(result.winners for result in self.earlier)
