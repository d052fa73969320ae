"""A filmed game as a new video, with its corrected calls drawn and spoken."""

from collections.abc import Generator

from referee.game.retelling import Retelling
from referee.log.file import GameLog
from referee.show.rendering import Rendering
from referee.video.footage import Footage
from referee.vision.view import View


def render_corrected(log: GameLog, footage: Footage, rendering: Rendering) -> Generator[float, None, None]:
    """Yields the time of each frame that is done. The video is whole only once they have all been taken."""
    retelling = Retelling(log)
    for step in retelling.play(footage.with_sound()):
        rendering.add(step, View(), retelling.game.state)
        if step.frame:
            yield step.frame.t
