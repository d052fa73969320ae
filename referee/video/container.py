"""Opens a media file, or says what is wrong with it, and decodes as much of it as can be read."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from referee.base.errors import InputError
from referee.base.files import unreadable
from referee.base.language import tr

# FFmpeg would show a text file as a film of a terminal, and follow a playlist to other files.
_NOT_RECORDINGS = frozenset({"tty", "bin", "xbin", "adf", "idf", "concat", "hls", "dash", "sdp"})
_MP4_BOXES = (b"ftyp", b"mdat", b"wide")


def open_media(path: Path, kind: str) -> InputContainer:
    """`kind` is what the user meant the file to be, such as `tr("a video")`."""
    try:
        if path.is_dir():
            raise InputError(tr("{path} is a folder, not {kind}.", path=path, kind=kind))
        if path.exists() and not path.is_file():
            raise InputError(tr("{path} is a device or a pipe, not {kind}.", path=path, kind=kind))
        with path.open("rb") as file:
            head = file.read(8)
    except FileNotFoundError:
        raise InputError(tr("{path}: no such file.", path=path)) from None
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    if not head:
        raise InputError(tr("{path} is empty, not {kind}.", path=path, kind=kind))
    try:
        # The prefix keeps a name such as `12:30.mp4` from being read as an address.
        container = av.open(f"file:{path.absolute()}", options={"protocol_whitelist": "file"}, metadata_errors="ignore")
    except av.FFmpegError as error:
        if head[4:] in _MP4_BOXES:
            raise InputError(
                tr(
                    "{path} has no index: the recording or its copying was cut off before the end. Copy it again,"
                    " or mend it with a tool such as untrunc.",
                    path=path,
                )
            ) from error
        raise InputError(
            tr("{path} is not {kind} in any format that the referee reads.", path=path, kind=kind)
        ) from error
    if container.format.name in _NOT_RECORDINGS:
        container.close()
        raise InputError(tr("{path} is not {kind}: it holds text.", path=path, kind=kind))
    return container


def video_tag(path: Path, name: str) -> str:
    """Empty if the video has none of this name, in any case. Raises `InputError`."""
    with open_media(path, tr("a video")) as container:
        return {key.lower(): text for key, text in container.metadata.items()}.get(name, "")


class Decoder:
    """Iterates one stream's frames. It skips what is damaged, and stops where the file can be read no further.

    A picture builds on those before it, so a loss lasts until the next key frame that is whole. Meanwhile
    `since_loss_s` says how long before the last frame it was.
    """

    def __init__(self, container: InputContainer, stream: Any) -> None:
        self._container, self._stream = container, stream
        self.damaged = False
        self.reached_s = 0.0  # the latest timestamp in any stream
        self.since_loss_s = math.inf
        self._flagged = False  # the last packet was
        self._key_is_whole = True
        self._lost = False  # since the last frame
        self._lost_s = -math.inf

    def __iter__(self) -> Iterator[Any]:
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base is not None:
                    self.reached_s = max(
                        self.reached_s, float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    )
                if packet.size and packet.stream.index == self._stream.index:
                    yield from self._decoded(packet)
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError when damage looks like a new stream.
            self.damaged = True
        with contextlib.suppress(av.FFmpegError):
            yield from map(self._noted, self._stream.decode(None))

    def stamp(self, frame: Any) -> float | None:
        """In seconds. Frames that the decoder held back to the end have no time base of their own."""
        return None if frame.pts is None else float(frame.pts * self._stream.time_base)

    def _decoded(self, packet: Any) -> Iterator[Any]:
        # A transport stream's parser flags the packet before the one with the hole in it.
        flagged, self._flagged = self._flagged or packet.is_corrupt, packet.is_corrupt
        try:
            frames = packet.decode()
        except av.FFmpegError:
            frames, flagged = [], True
        self.damaged |= flagged
        self._lost |= flagged
        self._key_is_whole = not flagged and (packet.is_keyframe or self._key_is_whole)
        return map(self._noted, frames)

    def _noted(self, frame: Any) -> Any:
        stamp = self.stamp(frame) or 0.0
        is_key = frame.key_frame and self._key_is_whole
        if frame.is_corrupt or (self._lost and not is_key):
            self.damaged, self._lost_s = True, stamp
        elif is_key:
            self._lost_s = -math.inf
        self._lost, self.since_loss_s = False, abs(stamp - self._lost_s)
        return frame
