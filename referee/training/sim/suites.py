"""The sets of clips. Figures are reported on a round of a suite that nothing was tuned on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from referee.training.sim.film.decks import BUILT_IN
from referee.training.sim.plan.people import SKINS
from referee.training.sim.plan.recipe import PLAIN, TUNING, Habits, Recipe, Styles

_DECKS = ("bread", "rectangle", BUILT_IN, "round", "bread", "rectangle", "other")
_WIDE = (960, 540)
_QUICK = (0.24, 0.3)
_NOT_SLAPS = dict.fromkeys(("tidy", "spread", "point", "hover", "flinch"), 0.5)
_CALM = Habits(square=0, beside=0, scatter=0, tug=0, slips=0, gestures={})
_FEW_SLAPS = Habits(pace=0.9, patterns=0.18, lets_go=0.15)
# A pile is won every few seconds, so that many slaps need few frames.
_MANY_SLAPS = Habits(
    pace=0.76,
    patterns=0.92,
    pattern_mix=(0.46, 0.12, 0.42),
    munchers=0.01,
    missed=0,
    slips=0.1,
    reaction_s=(0.36, 0.7),
    hands=(0.06, 0.69, 0.25),
    lets_go=0.12,
    gestures={"flinch": 0.06},
)


def _few(**changes: Any) -> dict[str, Any]:
    return {"habits": replace(_FEW_SLAPS, **changes)}


def _many(**changes: Any) -> dict[str, Any]:
    return {"habits": replace(_MANY_SLAPS, **changes)}


def _suite(first_seed: int, shared: Mapping[str, Any], clips: Mapping[str, Mapping[str, Any]]) -> list[Recipe]:
    """Each clip is named for its scenario. Decks and the number of players go round, unless a clip sets them."""
    recipes = []
    for index, (name, own) in enumerate(clips.items()):
        usual = {"scenario": name, "deck": _DECKS[index % len(_DECKS)], "players": (3, 2, 4, 3, 5)[index % 5]}
        recipes.append(Recipe(name, first_seed + index, **{**usual, "left_overs": index % 3 == 1, **shared, **own}))
    return recipes


_TUNE = _suite(
    1000,
    {"styles": TUNING, "seconds": 30},
    {
        "family": {"habits": Habits(slips=0.1), "size": _WIDE},
        "same-food": _few(patterns=0.5, pattern_mix=(1, 0, 0), missed=0.5, square=0.25, beside=0.15),
        "fussy": {**_few(gestures={**_NOT_SLAPS, "drop": 0.5, "lean": 0.5}, tug=1), "held_stacks": 0.5, "seconds": 45},
        "mishaps": {**_few(least_pile=12, scatter=0.5, slips=0.12), "mishaps": ("bump", "lamp_off")},
        "slow-camera": {"fps": 15, "shutter": (0.5, 0.9), "habits": Habits(patterns=0.5), "tilt_deg": (20, 30)},
        "heaps": {**_many(), "players": 4},
        "six": {**_many(undercut=0.3), "players": 6, "sizes": (0.66, 0.8)},
        "neighbours": {**_many(side_by_side=0.35), "players": 3, "neighbours": True},
        "quick": {**_many(reaction_s=(0.24, 0.45), patterns=0.6), "players": 2, "held_stacks": 1},
    },
)

_CARDS = _suite(
    2000,
    {"seconds": 20, **_few()},
    {
        "same-food": {**_few(patterns=0.95, pattern_mix=(1, 0, 0), missed=0.6), "seconds": 28},
        "square": _few(square=0.8),
        "beside": _few(beside=0.45),
        "pile-of-25": {**_few(least_pile=25, patterns=1, missed=0, slips=0, gestures={}), "seconds": 60, "slaps": 1},
        "quick-slap": _few(reaction_s=_QUICK, patterns=0.55, missed=0),
        "scatter": _few(scatter=1, slips=0.3, least_pile=4),
        "tidying": _few(gestures={"tidy": 0.5, "spread": 0.3}, least_pile=6),
        "held-stacks": {"held_stacks": 1},
        "dropped-cards": _few(gestures={"drop": 0.45}),
        "leaning-head": _few(gestures={"lean": 0.55}, least_pile=6),
        "15-fps": {"fps": 15, "shutter": (0.5, 0.9), "seconds": 36},
        "lamp-off": {"mishaps": ("lamp_off",)},
        "bumped-camera": {"mishaps": ("bump", "bump")},
        "tilt-30": {"tilt_deg": (30, 30)},
        "glare": {"glare": (0.55, 0.55)},
        "dim": {"brightness": (0.42, 0.42), "noise": (3.5, 3.5), "shutter": (0.9, 0.9)},
    },
)

_SLAPS = _suite(
    3000,
    {"slaps": 14, **_many()},
    {
        "two-players": {"players": 2},
        "six-players": {"players": 6},
        "neighbours": {"players": 3, "neighbours": True},
        "two-neighbours": {"players": 2, "neighbours": True, "fps": 24},
        "either-hand": {**_many(other_hand=0.6), "held_stacks": 0},
        "small-hands": {"sizes": (0.64, 0.72)},
        "long-sleeves": {"sleeves": ("long",), "fps": 24},
        "blur": {"shutter": (0.95, 0.95)},
        "three-hands": {**_many(hands=(0, 0, 1), side_by_side=0), "players": 4},
        "side-by-side": _many(side_by_side=0.87, hands=(0, 1, 0), slips=0),
        "drop": {**_many(undercut=0, reaction_s=(0.6, 0.9)), "styles": replace(PLAIN, slaps=("drop",))},
        "skid": {**_many(undercut=0), "styles": replace(PLAIN, slaps=("skid",))},
        "undercut": _many(undercut=0.87),
        "not-slaps": {**_many(patterns=0.6, least_pile=4, slips=0, tug=0.7, gestures=_NOT_SLAPS), "slaps": 6},
        **{f"all-{skin.replace(' ', '-')}": {"skins": (skin,), "fps": 24} for skin in list(SKINS)[::5]},
        "all-tan": {"skins": ("tan",), "fps": 24},
        **{f"15-fps-{n}": {"scenario": "15-fps", "fps": 15, "shutter": (0.4, 0.9), "slaps": 18} for n in (1, 2, 3)},
        **{f"60-fps-{n}": {"scenario": "60-fps", "fps": 60, "slaps": 10} for n in (1, 2)},
    },
)

# Photo finishes, in a close view so that hundreds can be filmed.
_CLOSE: dict[str, Any] = {"size": (400, 400), "view_m": (0.42, 0.5), "off_centre_m": 0.02, "preset": "ultrafast"}
_NARROW = _many(margins_s=(0.017, 0.033), hands=(0, 0.8, 0.2), slips=0)
_LEVEL = _many(side_by_side=1, undercut=0, dead_heat=1, hands=(0, 1, 0), slips=0)
_FINISHES = _suite(
    13_000,
    {**_CLOSE, "slaps": 10},
    {f"narrow-{n}": {"scenario": "narrow", "fps": 60, **_NARROW} for n in range(10)}
    | {f"dead-heat-{n}": {"scenario": "dead-heat", "fps": (30, 60)[n % 2], **_LEVEL} for n in range(20)},
)

# Children as they really play, with every habit at once.
_ROWDY = Habits(
    pace=0.85,
    tempo=(0.8, 1.6),
    patterns=0.35,
    slips=0.1,
    untidy_m=0.014,
    side_by_side=0.25,
    brisk=0.35,
    linger=0.15,
    false_start=0.2,
    tap=0.2,
    snatch=0.35,
    gestures={"flinch": 0.12, "tidy": 0.04, "reach": 0.02, "lean": 0.02, "drop": 0.02},
)
_KITCHEN: dict[str, Any] = {"habits": _ROWDY, "held_stacks": 0.4, "ready_hands": 0.35, "stacks_m": (0.15, 0.25)}
_UNRULY = _suite(
    7000,
    {**_KITCHEN, "seconds": 30},
    {
        "steady": {},
        "phone-in-hand": {"moves": ("swing", "sway")},
        "shaking-stand": {"moves": ("shake",), "tilt_deg": (15, 30)},
        "zoom": {"moves": ("zoom", "sway")},
        "autofocus": {"moves": ("refocus",)},
        "turned": {"moves": ("turn",), "size": (560, 560)},
        "slant": {"tilt_deg": (45, 45)},
        "clutter": {"clutter": 4},
        "dark-skin": {"skins": ("dark", "brown")},
        "light-skin": {"skins": ("very light", "light")},
    },
)
_POOR = _suite(
    9000,
    {**_KITCHEN, "seconds": 30, "size": (448, 416), "view_m": (0.44, 0.6), "crf": 27, "preset": "ultrafast"},
    {
        "small": {},
        "small-in-hand": {"moves": ("sway",)},
        "15-a-second": {"fps": 15, "shutter": (0.5, 0.9)},
        "10-a-second": {"fps": 10},
        "dim": {"brightness": (0.5, 0.5), "fps": 24},
        "glare": {"glare": (0.4, 0.4)},
        "low": {"tilt_deg": (40, 48)},
        "hunting": {"moves": ("refocus", "sway"), "fps": 20},
        "six": {"players": 6},
        "one-side": {"neighbours": True, "players": 3},
    },
)

# One habit to a clip, at a table that has no other.
_PLAIN_LIFE = replace(_CALM, patterns=0.5, munchers=0.05, slips=0.06, missed=0, undercut=0, side_by_side=0)


def _with(**changes: Any) -> dict[str, Any]:
    return {"habits": replace(_PLAIN_LIFE, **changes)}


_LIFE = _suite(
    10_000,
    {"seconds": 20, "held_stacks": 0, "styles": PLAIN, "preset": "ultrafast", **_with()},
    {
        "deal": {"dealt": True, "seconds": 26, "left_overs": True},
        "elbows": {"elbows": (0.8, 1.0)},
        "slide": {"styles": replace(PLAIN, slaps=("slide",))},
        "both": _with(both=0.8),
        "crowd": _with(crowd=1),
        "tug": _with(tug=1, hands=(0, 0.7, 0.3)),
        "spread": _with(proof=1, slips=0.2, least_pile=2),
        "point": _with(gestures={"point": 0.5}),
        "reach": _with(gestures={"reach": 0.5}),
        "lean": _with(gestures={"lean": 0.5}),
        "miss": _with(miss=0.5),
        "pause": _with(gestures={"pause": 0.6}),
        "sideways": {"sideways": 1},
        "own-slap": {**_with(own_slap=1, patterns=0.7), "styles": replace(PLAIN, flips=("place",))},
        "taken-back": {**_with(false_start=1, hands=(0.4, 0.6, 0)), "players": 5},
        "hover-first": _with(hover_first=1),
        "two-in-hand": {
            **_with(two_in_hand=1, munchers=0.4, patterns=0.15),
            "styles": replace(PLAIN, flips=("place",)),
        },
        "curled": _with(curled=1),
        "late-under": _with(late_under=1, hands=(0, 1, 0)),
        "bent": {"bent": 1},
    },
)

# An ordinary evening: a little of every habit.
_EVENING = Habits(
    tempo=(0.85, 1.35),
    favourite=0.7,
    missed=0.04,
    slips=0.025,
    miss=0.03,
    untidy_m=0.012,
    brisk=0.12,
    linger=0.08,
    two_in_hand=0.2,
    false_start=0.2,
    own_slap=0.2,
    hover_first=0.1,
    both=0.12,
    crowd=0.12,
    proof=0.08,
    tap=0.12,
    snatch=0.2,
    tug=0.1,
    gestures={"flinch": 0.05, "point": 0.015, "tidy": 0.015, "reach": 0.012, "lean": 0.01, "pause": 0.005},
)
_WHOLE: dict[str, Any] = {
    "script": "whole",
    "habits": _EVENING,
    "seconds": 70,
    "longest_s": 165,
    "elbows": (0.0, 0.9),
    "held_stacks": 0.25,
    "ready_hands": 0.15,
    "tilt_deg": (0, 25),
}
_DIM: dict[str, Any] = {"brightness": (0.45, 0.55), "noise": (2.5, 3.5), "shutter": (0.7, 0.9), "fps": 24}
_GAMES = _suite(
    4000,
    {**_WHOLE, "preset": "ultrafast"},
    {
        "three": {"players": 3, "left_overs": True},
        "two-dim": {"players": 2, "back_photo": False, **_DIM},
        "four": {"players": 4, "left_overs": True, "fps": 24},
        "three-twice": {"players": 3, "games": 2, "fps": 24},
        "five": {"players": 5, "back_photo": False},
        "two": {"players": 2, "left_overs": False},
        "six": {"players": 6, "left_overs": True, "fps": 24},
        "two-twice": {"players": 2, "games": 2, "back_photo": False, "fps": 24},
        "four-dim": {"players": 4, **_DIM},
        "three-held": {"players": 3, "held_stacks": 1},
        "two-neighbours": {"players": 2, "neighbours": True},
        "four-clutter": {"players": 4, "clutter": 3, "back_photo": False},
        "three-slant": {"players": 3, "tilt_deg": (35, 40), "fps": 24},
        "five-small-hands": {"players": 5, "sizes": (0.66, 0.78), "fps": 24},
        "two-brisk": {"players": 2, "habits": replace(_EVENING, pace=0.85, brisk=0.35)},
        "three-dim": {"players": 3, "back_photo": False, **_DIM},
        "four-shaking": {"players": 4, "moves": ("shake",), "fps": 24},
        "three-lamp-off": {"players": 3, "mishaps": ("lamp_off",)},
        "two-slow": {"players": 2, "habits": replace(_EVENING, pace=1.2, brisk=0), "fps": 20},
        "four-glare": {"players": 4, "glare": (0.35, 0.35), "back_photo": False},
    },
)

_EVENTFUL = Habits(patterns=0.65, pattern_mix=(0.35, 0.55, 0.1))
_SHIPPED: dict[str, Any] = {"styles": PLAIN, "crf": 27, "preset": "medium", "noise": (1.0, 1.5), "photos": False}
_CLIPS = _suite(
    5000,
    {**_SHIPPED, "seconds": 28, "deck": BUILT_IN},
    {
        "family": {"habits": replace(_EVENTFUL, slips=0.12), "players": 3},
        "heaps": {**_many(), "players": 4, "seconds": 18},
        "other-deck": {"habits": _EVENTFUL, "deck": "rectangle", "photos": True, "players": 2, "fps": 15},
        "dealing": {"script": "dealing", "habits": _CALM, "clocks": (6, 12), "held_stacks": 0, "glare": (0, 0)},
    },
)
_UNRULY_CLIPS = _suite(
    8000,
    {**_SHIPPED, **_KITCHEN, "styles": TUNING, "seconds": 30, "deck": BUILT_IN, "size": (512, 416), "crf": 29},
    {"in-hand": {"moves": ("swing", "sway"), "clutter": 3}, "slant": {"moves": ("shake",), "tilt_deg": (35, 35)}},
)

_WHOLE_CLIP = _suite(
    11_000,
    {**_WHOLE, **_SHIPPED, "styles": TUNING, "deck": BUILT_IN, "size": (512, 416), "fps": 24, "crf": 29},
    {"three": {"habits": replace(_EVENING, pace=0.9), "left_overs": True, "longest_s": 115, "tilt_deg": (0, 15)}},
)

_SHORT = Recipe(
    "game",
    6000,
    scenario="demo",
    script="demo",
    habits=replace(_CALM, pace=1.1, pause_s=0.5, reaction_s=(0.6, 0.8), other_hand=0, lets_go=0),
    clocks=(6, 10, 2),
    skins=("light", "brown", "medium"),
    sizes=(0.74, 0.9),
    sleeves=("long", "pushed up", "long"),
    held_stacks=0,
    table_seed=32,
    off_centre_m=0.01,
    size=_WIDE,
    shutter=(0.35, 0.35),
    view_m=(0.58, 0.58),
    tilt_deg=(6, 6),
    brightness=(1.08, 1.08),
    glare=(0, 0),
    **{**_SHIPPED, "styles": Styles(("place",), ("arc",), ("drag",)), "crf": 25},
)

SUITES = {
    "tune": _TUNE,
    "cards": _CARDS,
    "slaps": _SLAPS,
    "finishes": _FINISHES,
    "life": _LIFE,
    "games": _GAMES,
    "unruly": _UNRULY,
    "poor": _POOR,
    "clips": _CLIPS,
    "unruly-clips": _UNRULY_CLIPS,
    "whole-clip": _WHOLE_CLIP,
    "short": [_SHORT],
    "warm-up": [replace(_SHORT, name="two", script="warm_up", clocks=(5, 10), size=(512, 320), crf=29)],
    "demo": [replace(_SHORT, seed=6001, dealt=True, crf=27)],
}
