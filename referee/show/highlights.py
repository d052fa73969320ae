"""A game's highlights as a video: a title, clips in slow motion with their calls spoken, and the winner."""

import itertools
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from referee.base.arrays import Image
from referee.base.files import MAKER, check_replaceable
from referee.base.language import tr
from referee.game.recap import Recap
from referee.rules.calls import Call, clock_text
from referee.rules.state import PlayerState
from referee.show.call_sounds import CallSounds
from referee.show.clips import Clip, StillsAt, all_clips, best_plays, hand_text, usual_clips
from referee.show.colours import NOBODY_COLOUR, player_colours
from referee.show.lettering import INK, WHITE, bgr, font_warning, put_label
from referee.show.overlay import still_picture
from referee.show.words import game_title, offset_text, result_text, seconds_text
from referee.video.frame import Frame
from referee.video.track import SOUND_RATE_HZ
from referee.video.writer import VideoWriter, comment_of
from referee.vision.view import Still

_SLOWER = 6
_TITLE_S, _HOLD_S, _END_S = 2.5, 1.8, 4.0
_AFTER_SPEECH_S = 0.4
_DOWN_S = 0.12  # after its last hand lands, a slap is frozen: any later, and the pile may have been snatched away
_FPS = 10  # at the least: slow motion has its frames at their own times
_HEIGHT_PX, _PANEL_PX, _ROW_PX = 540, 420, 54
_ROOM_PX = _PANEL_PX - 24
_GOLD = bgr("#ffc928")
_COMMENT = f"Highlights by {MAKER}"


class _Picture(NamedTuple):
    """It stays for `shown_s`, or until its call has been said."""

    image: Image
    shown_s: float
    call: Call | None = None


def check_highlights_path(path: Path) -> None:
    VideoWriter(path).close()
    check_replaceable(path, "highlights video", lambda old: comment_of(old) == _COMMENT)


def write_highlights(
    path: Path,
    games: Sequence[Recap],
    day: date,
    stills_at: StillsAt,
    warn: Callable[[str], None],
    chosen: Collection[float] | None = None,
) -> None:
    """`chosen` are the times of the clips to show, in place of the usual ones."""
    if warning := font_warning({player.name: 0 for game in games for player in game.result.players}):
        warn(warning)
    pictures: list[Iterator[_Picture]] = []
    for number, game in enumerate(games, 1):
        clips = usual_clips(game) if chosen is None else [clip for clip in all_clips(game) if clip.t in chosen]
        if clips or not chosen:
            pictures.append(_game(game, game_title(day, number, len(games)), clips, stills_at))
    sounds, t = CallSounds(warn), 0.0
    with VideoWriter(path, _FPS, SOUND_RATE_HZ, preset="superfast", comment=_COMMENT) as writer:
        for image, shown_s, call in itertools.chain.from_iterable(pictures):
            if call:
                writer.mix_in(t, samples := sounds.of(call))
                shown_s = max(shown_s, len(samples) / SOUND_RATE_HZ + _AFTER_SPEECH_S)
            count = max(1, round(shown_s * _FPS))
            for repeat in range(count):
                writer.write(Frame(t + shown_s * repeat / count, image))
            t += shown_s


def _game(game: Recap, subtitle: str, clips: Sequence[Clip], stills_at: StillsAt) -> Iterator[_Picture]:
    colours = player_colours(game.result)
    titles = {best.player: tr(best.title) for best in best_plays(game)}
    seated = sorted(game.result.players, key=lambda player: player.number)  # the places are kept for the end
    yield _Picture(_title(subtitle, {player.name: colours[player.name] for player in seated}), _TITLE_S)
    for clip in clips:
        lags_ms = [hand.lag_ms or 0 for hand in clip.slap.hands] if clip.slap else []
        ends_t = clip.t + max(lags_ms) / 1000 + _DOWN_S if lags_ms else math.inf
        stills = [still for still in stills_at(clip.t) if still.t <= ends_t]
        for still, after in itertools.pairwise(stills):
            yield _Picture(_scene(clip, still, titles, colours, decided=False), (after.t - still.t) * _SLOWER)
        if stills or clip.best_of:
            last = stills[-1] if stills else None
            yield _Picture(_scene(clip, last, titles, colours, decided=True), _HOLD_S, clip.call)
    ends = (call for call in reversed(game.calls) if call.call in ("win", "draw") and game.result.winners)
    yield _Picture(_places(game, colours), _END_S, next(ends, None))


def _title(subtitle: str, colours: Mapping[str, str]) -> Image:
    image = _blank()
    width = image.shape[1]
    put_label(image, tr("Slamwich highlights"), (width / 2, 150), 64, _GOLD)
    put_label(image, subtitle, (width / 2, 240), 32)
    names = list(colours)
    for row, some in enumerate([names] if len(names) <= 4 else [names[:3], names[3:]]):
        room = width / (len(some) + 0.5)
        for column, name in enumerate(some):
            centre = width / 2 + room * (column - (len(some) - 1) / 2), 350 + row * 80
            put_label(image, name, centre, 38, INK, bgr(colours[name]), room - 12)
    return image


def _scene(
    clip: Clip, still: Still | None, titles: Mapping[str, str], colours: Mapping[str, str], *, decided: bool
) -> Image:
    """Each hand is named as it lands, and the call is kept until the clip is `decided`."""
    image, middle = _blank(), _HEIGHT_PX + _PANEL_PX / 2
    ms = (still.t - clip.t) * 1000 if still else 0.0
    if still:
        image[:, :_HEIGHT_PX] = still_picture(still, colours, _HEIGHT_PX)
        if clip.slap:
            put_label(image, offset_text(ms), (0, _HEIGHT_PX), 24)
    else:
        middle = image.shape[1] / 2
    put_label(image, clock_text(clip.t), (0, 0), 22)
    headings = [f"{name}: {titles[name]}" for name in clip.best_of] or [tr("Photo finish")]
    for row, heading in enumerate(headings):
        size_px = min(30, 60 / len(headings))
        put_label(image, heading, (middle, 22 + size_px * (0.7 + 1.5 * row)), size_px, _GOLD, INK, _ROOM_PX)
    hands = clip.slap.hands if clip.slap else ()
    step_px = min(_ROW_PX, 220 / max(1, len(hands)))
    for row, hand in enumerate(hands):
        if decided or (hand.lag_ms is not None and ms >= hand.lag_ms):
            reaction = f" {seconds_text(hand.reaction_ms)}" if hand.reaction_ms and not hand.lag_ms else ""
            centre, paper = (middle, 145 + row * step_px), bgr(colours.get(hand.player, NOBODY_COLOUR))
            put_label(image, hand_text(hand) + reaction, centre, step_px / 1.8, INK, paper, _ROOM_PX)
    if decided and clip.call:
        lines = re.split(r"(?<=[!.?]) ", clip.call.text, maxsplit=1)
        for row, line in enumerate(lines):
            put_label(image, line, (middle, (385 if hands else 240) + row * 50), 32, WHITE, INK, _ROOM_PX)
        if clip.slap and clip.slap.by_table:
            put_label(image, tr("The table's decision"), (middle, 497), 26, INK, WHITE, _ROOM_PX)
    return image


def _places(game: Recap, colours: Mapping[str, str]) -> Image:
    image, players = _blank(), game.result.players
    width, top = image.shape[1], (_HEIGHT_PX - _ROW_PX * len(players)) / 2 + 75
    put_label(image, result_text(game.result.winners), (width / 2, top - 100), 60, _GOLD, INK, width - 40)
    for row, player in enumerate(players):
        y = top + row * (_ROW_PX + 4)
        cv2.rectangle(image, (120, round(y - 25)), (width - 120, round(y + 25)), bgr(colours[player.name]), cv2.FILLED)
        put_label(image, _place_text(player), (width / 2, y), 28, INK, bgr(colours[player.name]), width - 250)
    return image


def _place_text(player: PlayerState) -> str:
    text, best_ms = f"{player.place}. {player.name}", player.stats.best_reaction_ms
    return tr("{name}, fastest {time}", name=text, time=seconds_text(best_ms)) if best_ms else text


def _blank() -> Image:
    return np.full((_HEIGHT_PX, _HEIGHT_PX + _PANEL_PX, 3), INK, np.uint8)
