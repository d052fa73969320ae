"""What a clip is to show. Whatever a recipe leaves open is drawn from its seed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from referee.training.sim.film.decks import BUILT_IN

WEBXR, MAKEHUMAN = "webxr", "makehuman"


@dataclass(frozen=True)
class Styles:
    """The ways in which a table's players move."""

    flips: tuple[str, ...]
    slaps: tuple[str, ...]
    takes: tuple[str, ...]

    def __add__(self, other: "Styles") -> "Styles":
        return Styles(self.flips + other.flips, self.slaps + other.slaps, self.takes + other.takes)


PLAIN = Styles(("place", "toss"), ("arc", "dart", "drop", "skid"), ("drag", "lift"))
TUNING = PLAIN + Styles(
    ("slide", "snap", "throw", "palm"),
    ("swipe", "windup", "bounce", "stutter", "soft", "pat", "slide"),
    ("sweep", "square"),
)
# No clip that the referee is tuned on has these.
HELD_OUT = Styles(("let-fall",), ("creep", "lob", "rake"), ())
EVERY_STYLE = TUNING + HELD_OUT


@dataclass(frozen=True)
class Habits:
    """How a table plays. Numbers from 0 to 1 are the odds of a thing, each time that it could happen."""

    pace: float = 1.0  # more is slower
    pause_s: float = 0.0  # after every call, so that it can be heard
    patterns: float = 0.3  # a rigged card makes one
    pattern_mix: tuple[float, float, float] = (0.45, 0.35, 0.2)  # Double Decker, Slamwich, Thief
    munchers: float = 0.08
    least_pile: int = 0  # no pattern or Muncher comes sooner
    missed: float = 0.08  # nobody slaps a pattern
    slips: float = 0.05
    square: float = 0.04
    beside: float = 0.03
    miss: float = 0.0  # a card lands clear of the pile, and is pushed on
    untidy_m: float = 0.009  # how far from the middle a card usually lands
    tempo: tuple[float, float] = (1.0, 1.0)  # each player's own pace, as a multiple of the table's
    brisk: float = 0.0  # the next flip starts before this one has landed
    linger: float = 0.0  # the flipper's fingers stay on the card
    two_in_hand: float = 0.0  # a player who lays two cards running brings both at once
    false_start: float = 0.0  # the next player has a card in the air when the others slap
    own_slap: float = 0.0  # the flipper slaps with the hand that has just let go
    hover_first: float = 0.0  # a hand hangs over a pattern before anybody slaps it
    both: float = 0.0  # a player slaps with two hands
    crowd: float = 0.0  # everybody piles on
    proof: float = 0.0  # the top cards are fanned out after a slap
    tap: float = 0.0  # a hand rebounds at once
    snatch: float = 0.0  # the winner pulls the pile away in the same movement
    reaction_s: tuple[float, float] = (0.42, 0.9)
    hands: tuple[float, float, float] = (0.2, 0.55, 0.25)  # one, two or three in a slap
    undercut: float = 0.13
    side_by_side: float = 0.13
    dead_heat: float = 0.0  # hands side by side touch at the same instant
    late_under: float = 0.0  # the first hand springs up, and a late one ends up beneath it
    curled: float = 0.0  # a hand comes down cupped, clawed or as a fist
    margins_s: tuple[float, float] = (0.011, 0.3)  # even on a log scale, which puts a third of them within 33 ms
    other_hand: float = 0.25
    scatter: float = 0.06
    tug: float = 0.05
    lets_go: float = 0.3  # the winner lifts their hand, and comes back for the pile
    favourite: float = 0.0  # one player is quickest, and is dealt the Munchers, which keeps a game short
    gestures: Mapping[str, float] = field(default_factory=lambda: {"flinch": 0.12, "tidy": 0.04, "point": 0.02})


@dataclass(frozen=True)
class Recipe:
    """A clip ends at the first quiet moment after `seconds`, or after `slaps` slaps, or with the game.

    Whole games are played out: their favourite grows surer, and wins every slap from `seconds` on.
    """

    name: str
    seed: int
    scenario: str = "mixed"
    script: str = "rigged"  # or `whole` for a shuffled deck from the deal to the win, `demo`, `dealing` or `warm_up`
    games: int = 1  # whole ones, in a row
    longest_s: float = math.inf  # games that take longer, on average, are played afresh
    dealt: bool = False  # a clip that is no whole game opens with the deal
    seconds: float = 600.0
    slaps: int = 1000
    styles: Styles = EVERY_STYLE
    habits: Habits = field(default_factory=Habits)
    players: int = 3
    clocks: tuple[float, ...] = ()
    neighbours: bool = False  # all on one side of the table
    skins: tuple[str, ...] = ()
    sizes: tuple[float, float] = (0.68, 1.05)
    hands: str = WEBXR  # or `MAKEHUMAN`, or a folder of photographs
    recoloured: bool = False  # photographed hands take the players' skins
    sleeves: tuple[str, ...] = ()
    elbows: tuple[float, float] = (0.0, 0.0)  # at 1, a forearm points some 40 degrees wide of its seat
    sideways: float = 0.5  # the share of cards that are turned over their long edge
    held_stacks: float = 0.15
    stacks_m: tuple[float, float] = (0.2, 0.25)  # from the pile
    ready_hands: float = 0.0  # a player keeps a hand just short of the pile
    clutter: int = 0  # things on the table: a plate, a cup, the box's lid, a stray card
    left_overs: bool = False  # they start the pile, where otherwise they are put aside
    deck: str = BUILT_IN
    bent: float = 0.0  # how much the cards are curled, up to 1
    photos: bool = True  # otherwise the referee is given the built-in deck's own files
    back_photo: bool = True
    table_seed: int | None = None
    table_like_skin: bool = False  # it takes the first player's colour, and keeps a little of its grain
    size: tuple[int, int] = (640, 480)
    fps: int = 30
    shutter: tuple[float, float] = (0.25, 0.7)  # the share of each frame's time for which it is open
    view_m: tuple[float, float] = (0.5, 0.66)
    distance: tuple[float, float] = (1.15, 1.6)  # from the camera to the table, as a multiple of the view
    off_centre_m: float = 0.06
    tilt_deg: tuple[float, float] = (0, 18)
    brightness: tuple[float, float] = (0.75, 1.08)
    noise: tuple[float, float] = (1.0, 2.8)
    glare: tuple[float, float] = (0.0, 0.25)
    mishaps: tuple[str, ...] = ()  # `lamp_off` and `bump`, spread through the clip
    moves: tuple[str, ...] = ()  # of the camera: `sway`, `shake`, `swing`, `zoom`, `refocus`, `turn`, `tremble`
    crf: int = 24
    preset: str = "superfast"
