"""Writes a game as a video: the referee's view drawn on the picture, and its voice on the sound track."""

from collections.abc import Callable, Generator
from pathlib import Path

from referee.base.arrays import Floats
from referee.base.files import MAKER, check_replaceable
from referee.game.playback import Step
from referee.game.retelling import Retelling
from referee.log.file import GameLog
from referee.rules.calls import TOGETHER_S, Call, is_current
from referee.rules.state import GameState
from referee.show.call_sounds import CallSounds
from referee.show.lettering import font_warning
from referee.show.overlay import CAPTION_S, Overlay
from referee.video.footage import Footage
from referee.video.frame import Frame
from referee.video.track import SOUND_RATE_HZ
from referee.video.writer import VideoWriter, comment_of
from referee.vision.view import View

# The table's own sound is turned down to leave room for the voice.
_TABLE_GAIN = 0.5
_COMMENT = f"Rendered by {MAKER}"


def is_rendering(path: Path) -> bool:
    """Whether the video can be made again. A recording cannot."""
    return comment_of(path) == _COMMENT


class Rendering:
    """If there is no voice to be had, or no font for a name, `warn` is told, once."""

    def __init__(self, path: Path, fps: float, warn: Callable[[str], None]) -> None:
        self._writer = VideoWriter(path, fps, SOUND_RATE_HZ, preset="superfast", comment=_COMMENT)
        check_replaceable(path, "rendered video", is_rendering)
        self._step_s = 1 / fps
        self._warn = warn
        self._sounds = CallSounds(warn)
        self._overlay = Overlay()
        self._names: set[str] = set()
        self._last: Frame | None = None
        self._unsaid: list[tuple[Call, Floats]] = []
        self._said_t = 0.0  # where the sound that is unsaid begins

    def add(self, step: Step, view: View, state: GameState) -> None:
        if new := [player.name for player in state.players if player.name not in self._names]:
            self._names.update(new)
            if warning := font_warning(new):
                self._warn(warning)
        self._overlay.tell(step.calls)
        self._unsaid = [(call, rest) for call, rest in self._unsaid if is_current(call, state)]
        for call in step.calls:
            if call.spoken and is_current(call, state):
                self._say(call)
        if step.frame:
            self._last = step.frame
            self._draw(step.frame, view, state)
        elif step.sound:
            self._writer.add_sound(step.sound.t, step.sound.samples * _TABLE_GAIN)
        elif self._last:
            # The last picture stays until the last call has been read and heard.
            t, end_t = self._last.t, self._last.t + (CAPTION_S if step.calls else 0)
            while (t := t + self._step_s) < end_t or self._unsaid:
                self._draw(Frame(t, self._last.image), view, state)
            self._writer.close()

    def close(self) -> None:
        """Unless the last step has been added, an earlier video at the path stays."""
        self._writer.abandon()

    def _draw(self, frame: Frame, view: View, state: GameState) -> None:
        self._speak_until(frame.t + self._step_s)
        self._writer.write(Frame(frame.t, self._overlay.draw(frame, view, state)))

    def _speak_until(self, t: float) -> None:
        """Sound goes to the writer only as the pictures do, so that a call can still be cut off."""
        while self._unsaid and (count := round((t - self._said_t) * SOUND_RATE_HZ)) > 0:
            call, samples = self._unsaid.pop(0)
            self._writer.mix_in(self._said_t, samples[:count])
            self._said_t += len(samples[:count]) / SOUND_RATE_HZ
            if len(samples) > count:
                self._unsaid.insert(0, (call, samples[count:]))

    def _say(self, call: Call) -> None:
        self._unsaid = [(older, rest) for older, rest in self._unsaid if call.at - older.at <= TOGETHER_S]
        self._said_t = max(self._said_t, call.at) if not self._unsaid else self._said_t
        self._unsaid.append((call, self._sounds.of(call)))


def render_corrected(log: GameLog, footage: Footage, rendering: Rendering) -> Generator[float, None, None]:
    """Yields the time of each frame that is done. The video is whole only once they have all been taken."""
    retelling, t = Retelling(log), 0.0
    game = retelling.game
    for piece in footage.with_sound():
        if isinstance(piece, Frame):
            t = piece.t
            rendering.add(Step(piece, None, retelling.reach(t)), View(), game.state)
            yield t
        else:
            rendering.add(Step(None, piece, []), View(), game.state)
    # What the log holds past the footage's end is left out.
    rendering.add(Step(None, None, game.finish(min(t, log.footage_ends_t), t)), View(), game.state)
