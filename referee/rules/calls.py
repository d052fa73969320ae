"""What the referee says."""

from dataclasses import dataclass

from referee.rules.state import GameState

PATTERN_NAMES = ("double_decker", "slamwich", "thief")
_QUESTIONS = ("tie", "unsure", "who_first", "who_shouted")
_SETTLED = ("out", "back_in", "win", "mirrored")
# The calls that answer a slap. Their `t` is the slap's, which is the `target` of a correction to them.
SLAP_CALLS = frozenset({*PATTERN_NAMES, "slip_slap", "forgiven", *_QUESTIONS})
# Time to say the longest end of a game: "Bo takes 9 cards. Ann is out. Bo wins!"
LAST_WORDS_S = 8.0
# Calls this close are one announcement, and do not cut each other off.
TOGETHER_S = 0.25


@dataclass(frozen=True)
class Call:
    """One ruling, as a `call` line of the game log gives it.

    `t` is when the thing happened and `at` when the call was made, in seconds from the first frame. `count` is the
    cards owed, for the calls on a Muncher. `spoken` is false for a call that is not worth saying aloud, such as one
    that a correction adds to the past. `text` is for the screen, and `speech` for the voice. `head_start` says that
    one decided the slap, or made it a tie.
    """

    t: float
    call: str
    player: str | None
    at: float
    text: str
    count: int | None = None
    spoken: bool = True
    speech: str = ""
    head_start: bool = False


def identity(call: Call) -> object:
    """A call stays the same call when a correction only changes how many cards it gave, or when it was settled."""
    return None if call.call in _SETTLED else call.t, call.call, call.player, call.count


def is_current(call: Call, state: GameState) -> bool:
    """False once the pile, the count or the question that the call is about has gone."""
    if call.call in (*PATTERN_NAMES, "munched", "takes"):
        return state.taker == call.player
    if call.call in ("muncher", "muncher_count", "countdown"):
        return state.muncher is not None
    if call.call in _QUESTIONS:
        return state.question is not None
    return call.call not in ("slip_slap", "forgiven", "coach_pattern") or state.taker is None


def clock_text(t: float) -> str:
    """A time in the footage as a video player shows it: `1:04.2`."""
    minutes, tenths = divmod(round(t * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
