"""Short stretches of a filmed game, close up on the pile and the hands."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from referee.base.language import tr
from referee.review.card_search import CardSearch, Place
from referee.rules.observations import Sighting
from referee.rules.state import GameState
from referee.show.highlights import closest_slaps, write_highlights
from referee.show.lettering import font_warning
from referee.video.footage import Footage
from referee.video.frame import Frame
from referee.video.writer import VideoWriter
from referee.vision.view import Still

# Hands and forearms, which show whose they are. A face that leans in this far is in it too.
SPAN_WIDTHS = 5.4
_SIDE_PX = 540
_BEFORE_TOUCH_S, _AFTER_TOUCH_S = 0.3, 0.35
_CRF = 18  # a clip is judged again, so it must keep a Muncher's digit


def close_ups(footage: Footage, place: Place, start_t: float, end_t: float) -> Iterator[Frame]:
    with closing(footage.frames_from(start_t)) as frames:
        for frame in itertools.takewhile(lambda frame: frame.t <= end_t, frames):
            yield Frame(frame.t, place.close_up(frame.image, SPAN_WIDTHS, _SIDE_PX))


def write_clip(path: Path, frames: Iterator[Frame], fps: float) -> tuple[float, float] | None:
    """With no sound, and nothing of the original's tags. Returns the times of its first and last frames, if any."""
    times = []
    with VideoWriter(path, fps, crf=_CRF) as writer:
        for frame in frames:
            writer.write(frame)
            times.append(frame.t)
    return (times[0], times[-1]) if times else None


def film_highlights(
    path: Path, footage: Footage, deck: Path | None, history: Sequence[Sighting], state: GameState
) -> str | None:
    """Returns a warning if there was no slap to show, or no font for a name."""
    highlights = closest_slaps(history)

    def stills(t: float) -> list[Still]:
        frames = close_ups(footage, search.place_at(t), t - _BEFORE_TOUCH_S, t + _AFTER_TOUCH_S)
        return [Still(frame.t, frame.image, ()) for frame in frames]

    with closing(CardSearch(footage, deck, history)) as search:
        write_highlights(path, ((each, stills(each.slap.t)) for each in reversed(highlights)), state)
    if not highlights:
        return tr("Nobody slapped, so the highlights have no slap to show.")
    return font_warning(player.name for player in state.players)
