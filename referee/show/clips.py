"""What is worth showing of a game: each player's best play, the closest slaps, and whatever was asked for."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from referee.base.errors import InputError, quote
from referee.base.language import later
from referee.game.recap import SLIPS, HandResult, JudgedSlap, Recap
from referee.rules.calls import Call, clock_text
from referee.rules.labels import muncher_count
from referee.rules.observations import Card
from referee.rules.seats import same_name
from referee.show.words import offset_text

if TYPE_CHECKING:
    from referee.vision.view import Still

# The close-ups around the slap or the flip at a time. There are none if it was not filmed.
StillsAt: TypeAlias = Callable[[float], Sequence["Still"]]

CLOSEST_SLAPS = 5
_TYPED_TIME_S = 2.0  # how far from a slap its time may be, when it was read off a video player
_TIME = re.compile(r"(?:([0-9]{1,4}):)?([0-9]{1,6}(?:[.,][0-9]+)?)")


@dataclass(frozen=True)
class Clip:
    """A slap, or else a flip. `call` is the last that it led to, and it is the best play of those in `best_of`."""

    t: float
    call: Call | None
    slap: JudgedSlap | None = None
    best_of: tuple[str, ...] = ()


@dataclass(frozen=True)
class BestPlay:
    """`title` is for `tr`."""

    player: str
    title: str
    clip: Clip


def best_plays(game: Recap) -> list[BestPlay]:
    """One for everybody who played a card or had a hand in a good slap, in the order of their places."""
    return list(filter(None, (_best_play(game, player.name) for player in game.result.players)))


def slap_clips(game: Recap) -> list[Clip]:
    """Hands that drew no call, as in the grabbing after an award, are left out."""
    return [Clip(slap.t, slap.calls[-1], slap) for slap in game.slaps if slap.calls]


def all_clips(game: Recap) -> list[Clip]:
    """Every slap and best play, in order of time."""
    clips = {clip.t: clip for clip in slap_clips(game)}
    for best in best_plays(game):
        clip = clips.get(best.clip.t, best.clip)
        clips[clip.t] = replace(clip, best_of=(*clip.best_of, best.player))
    return [clips[t] for t in sorted(clips)]


def usual_clips(game: Recap) -> list[Clip]:
    """Everybody's best play, the closest slaps, and those on which the table overruled the camera.

    No slip slap is among them unless the table made it one: a highlight is nobody's blame.
    """
    clips = all_clips(game)
    slaps = [clip.slap for clip in clips if clip.slap and (clip.slap.by_table or not _is_slip(clip.slap))]
    wanted = {slap.t for slap in (*sorted(slaps, key=_closeness)[:CLOSEST_SLAPS], *filter(is_overruled, slaps))}
    return [clip for clip in clips if clip.best_of or clip.t in wanted]


def typed_clips(games: Sequence[Recap], typed: Iterable[str]) -> set[float]:
    """The times of the clips that `--clip` asks for, each by a slap's time or by a player's name."""
    clips, times = [clip for game in games for clip in all_clips(game)], set[float]()
    for text in typed:
        if theirs := {clip.t for clip in clips if any(same_name(name, text.strip()) for name in clip.best_of)}:
            times |= theirs
            continue
        t = typed_time(text)
        if t is None:
            names = ", ".join(dict.fromkeys(quote(name) for clip in clips for name in clip.best_of))
            raise InputError(f"--clip {quote(text)} is not a time, such as 1:04, or one of those who played: {names}.")
        nearest = min(clips, key=lambda clip: abs(clip.t - t), default=None)
        if nearest is None or abs(nearest.t - t) > _TYPED_TIME_S:
            hint = f" The nearest is at {clock_text(nearest.t)}." if nearest else ""
            raise InputError(f"--clip {quote(text)}: there is no slap at that time.{hint}")
        times.add(nearest.t)
    return times


def typed_time(text: str) -> float | None:
    """From `1:04.2` or `64`."""
    found = _TIME.fullmatch(text.strip())
    return int(found[1] or 0) * 60 + float(found[2].replace(",", ".")) if found else None


def is_overruled(slap: JudgedSlap) -> bool:
    """Whether the table went against the camera, and did not just settle what the referee had left open."""
    left_open = any(call.call in ("tie", "unsure", "who_first", "who_shouted") for call in slap.calls)
    named = {*(hand.player for hand in slap.hands[:1]), *(call.player for call in slap.calls)}
    return slap.by_table and not left_open and named != {slap.winner}


def hand_text(hand: HandResult) -> str:
    """`Bo +45 ms`."""
    return f"{hand.player} {offset_text(hand.lag_ms)}" if hand.lag_ms else hand.player


def _best_play(game: Recap, name: str) -> BestPlay | None:
    timed = [
        (clip, clip.slap.winner, hand.lag_ms or 0.0, hand.reaction_ms)
        for clip in slap_clips(game)
        if clip.slap
        for hand in clip.slap.hands
        if hand.player == name and hand.reaction_ms is not None
    ]
    if wins := [(reaction_ms, clip) for clip, winner, _, reaction_ms in timed if winner == name]:
        return BestPlay(name, later("Quickest win"), min(wins, key=lambda each: each[0])[1])
    if won := [clip for clip in slap_clips(game) if clip.slap and clip.slap.winner == name]:
        return BestPlay(name, later("A pile won"), won[0])
    munched = (call for call in game.calls if call.call == "munched" and call.player == name)
    cards = [card for card in game.sightings if isinstance(card, Card) and card.player == name]
    for call in munched:
        if munchers := [card for card in cards if card.t <= call.t and muncher_count(card.card)]:
            return BestPlay(name, later("A hungry Muncher"), Clip(munchers[-1].t, call))
    if timed:
        return BestPlay(name, later("Nearest miss"), min(timed, key=lambda each: each[2])[0])
    return BestPlay(name, later("The first card"), Clip(cards[0].t, None)) if cards else None


def _is_slip(slap: JudgedSlap) -> bool:
    return slap.calls[-1].call in SLIPS


def _closeness(slap: JudgedSlap) -> tuple[bool, float, float]:
    """Slaps by one hand alone come last, the quickest first. A tie with no margin is the closest of all."""
    reaction_ms = slap.hands[0].reaction_ms if slap.hands else None
    margin_ms = slap.margin_ms if slap.margin_ms is not None else 0 if slap.calls[0].call == "tie" else math.inf
    return len(slap.hands) < 2, margin_ms, math.inf if reaction_ms is None else reaction_ms
