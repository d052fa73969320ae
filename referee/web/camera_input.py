"""The camera in use, its newest picture, and what the page shows of it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from referee.base.errors import InputError
from referee.base.language import retranslated, tr
from referee.game.framing import Pile
from referee.phone.camera import PhoneCamera
from referee.phone.microphone import PhoneMicrophone
from referee.sound.voice import Voice
from referee.video.camera import FileCamera, open_camera
from referee.video.capture import Camera
from referee.video.frame import Frame
from referee.video.webcam import list_cameras
from referee.web.lobby.advice import advise

_USUAL_ASPECT = 16 / 9


class CameraInput:
    """Used on the main thread, the only one on which macOS opens a camera. Any thread may read `frame`."""

    def __init__(self) -> None:
        self.camera: Camera | None = None
        self.source: str | None = None
        self.frame: Frame | None = None
        self.problem: str | None = None  # why there is no camera
        self.by_default = False  # nobody chose this camera: set-up woke it

    @property
    def video(self) -> str | None:
        """The file that stands in for a camera, if one does."""
        return self.source if isinstance(self.camera, FileCamera) else None

    @property
    def phone(self) -> PhoneCamera | None:
        return camera if isinstance(camera := self.camera, PhoneCamera) else None

    @property
    def table_name(self) -> str | None:
        """What the table under this camera is known by, in any language."""
        return "My phone" if self.phone else self.camera.name if self.camera else None

    def phone_microphone(self, voice: Voice | None) -> PhoneMicrophone | None:
        return PhoneMicrophone(voice, self.phone) if self.phone else None

    def choose_phone(self) -> None:
        """It has no `source`, so it is not remembered: only a new choice lets the network in."""
        self.by_default = False
        if self.phone is None:
            self.close()
            self._use(PhoneCamera())

    def choose(self, source: str) -> None:
        """A file plays round and round. If the new camera cannot be had, this raises and the old one stays."""
        self.by_default = False
        source, names = source.strip(), self.renumber(list_cameras())
        if self.camera is None or source != self.source or names.get(source, self.camera.name) != self.camera.name:
            camera = open_camera(source, loop=True)
            self._use(camera)
            self.source = str(Path(source).absolute()) if isinstance(camera, FileCamera) else source
            self.frame = None

    def renumber(self, cameras: list[tuple[int, str]]) -> dict[str, str]:
        """Follows the open webcam by its name, since a new one can take its number. Returns the names by source."""
        names = {str(index): name for index, name in cameras}
        if self.camera and self.source and self.source.isdecimal() and names.get(self.source) != self.camera.name:
            self.source = next((source for source, name in names.items() if name == self.camera.name), self.source)
        return names

    def restart(self, *, loop: bool = False, start_s: float = 0.0, patient: bool = False) -> Camera:
        """Winds a file back, or lets go of the frames that a live camera gave while nobody was reading."""
        if self.camera is None:
            raise InputError(tr("Choose a camera first."))
        if video := self.video:
            self._use(open_camera(video, loop=loop, start_s=start_s, patient=patient))
        else:
            now_t = self.camera.now()
            while (frame := self.camera.read(0)) and frame.t < now_t:
                self.frame = frame
        return self.camera

    def close(self) -> None:
        self._use(None)
        self.source = self.frame = None

    def state(self, pile: Pile | None, *, wants_pile: bool = False) -> dict[str, Any]:
        camera, frame = self.camera, self.frame
        if camera is None or frame is None:
            problem = tr("Waiting for the phone…") if self.phone else self.problem and retranslated(self.problem)
            return {"on": False, "aspect": _USUAL_ASPECT, "source": self.source, "problem": problem, "advice": []}
        height, width = frame.image.shape[:2]
        return {
            "on": True,
            "aspect": width / height,
            "source": self.source,
            "lost": camera.lost,
            "checked": wants_pile and camera.fps is not None,
            "advice": [asdict(each) for each in advise(camera, frame.image, pile, wants_pile=wants_pile)],
            "pile": pile and [round(pile.x / width, 3), round(pile.y / height, 3)],
            "card_width": pile and round(pile.card_width_px / width, 3),
        }

    def _use(self, camera: Camera | None) -> None:
        if self.camera:
            self.camera.close()
        self.camera, self.problem = camera, None
