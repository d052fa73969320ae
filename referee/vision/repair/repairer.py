"""The repairs in their order. A clean frame comes out as the very frame that went in."""

from referee.video.frame import Frame
from referee.vision.repair.bands import Bands
from referee.vision.repair.samples import sampled
from referee.vision.repair.spoilt import SpoiltPictures


class Repairer:
    def __init__(self) -> None:
        self.bands = Bands()
        self._spoilt = SpoiltPictures()

    def see(self, frame: Frame) -> list[Frame]:
        """The frames that are ready: usually this one, but it may be held back or passed over."""
        frame = self.bands.removed(frame)
        samples = sampled(frame.image)
        ready = self._spoilt.see(frame, samples)
        if ready:
            self.bands.look(frame, samples)
        return ready

    def flush(self) -> list[Frame]:
        return self._spoilt.flush()
