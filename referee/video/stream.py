"""Cameras on the network, such as a phone that serves its picture, through PyAV."""

import errno
import math
import time
from collections.abc import Generator
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from referee.base.errors import InputError
from referee.base.language import later, tr
from referee.video.container import Decoder
from referee.video.feed import LivePicture
from referee.video.file import MAX_VIDEO_SIDE_PX
from referee.video.picture import Converter

MAX_ADDRESS_CHARS = 2000
_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps")
_TIMEOUTS_S = (5.0, 3.0)  # to connect, and to wait for a picture: ample on a home network
_OPTIONS = {
    # Whatever the stream refers to, it cannot make us read a file.
    "protocol_whitelist": "http,https,tcp,tls,udp,rtp,rtmp,rtmps,crypto",
    "rtsp_flags": "prefer_tcp",  # over UDP, Wi-Fi smears the picture
    "analyzeduration": "500000",  # in microseconds. FFmpeg would study the stream for 5 seconds first.
    "fpsprobesize": "0",
    "http_proxy": "none",  # the camera is in the room, whatever proxy the environment names
}
_PICTURE_ITSELF = later("Use the address of the picture itself, which often ends in /video.")
_DRIFT = 0.01  # how much slower than ours the camera's clock may run
_MAX_LAG_S = 3.0  # past this, the camera's clock has jumped or stopped


class Stream:
    repeats_when_lost = False  # a compressed picture of a still table does repeat
    advice = later("Check that the phone is awake, on the same Wi-Fi, and showing its camera app.")

    def __init__(self, address: str) -> None:
        if len(address) > MAX_ADDRESS_CHARS:
            raise InputError(
                tr(
                    "The camera's address is longer than the limit of {max_address_chars} characters.",
                    max_address_chars=MAX_ADDRESS_CHARS,
                )
            )
        try:
            parts = urlsplit(address)
        except ValueError as error:
            raise InputError(tr("The camera's address cannot be read: {cause}.", cause=error)) from error
        # The name is shown and logged, so it leaves out any password or token.
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        if parts.scheme not in _SCHEMES or not parts.hostname:
            raise InputError(
                tr("{name} is not a camera's address, which starts with http://, rtsp:// or rtmp://.", name=self.name)
            )
        self._address = parts.scheme + address[address.index(":") :]

    def connect(self) -> Generator[LivePicture, None, None]:
        with self._open() as container:
            streams = [stream for stream in container.streams.video if stream.codec_context is not None]
            if not streams:
                raise InputError(tr("{name} sends no video.", name=self.name))
            streams[0].codec_context.options = {"max_pixels": str(MAX_VIDEO_SIDE_PX**2)}
            # A run of JPEGs has no timestamps, and FFmpeg makes some up at 25 a second.
            stamped = "jpeg" not in container.format.name
            decoder, sync, converter = Decoder(container, streams[0]), ClockSync(), None
            for frame in decoder:
                arrived_s = time.perf_counter()
                taken_s = sync.taken(arrived_s, decoder.stamp(frame) if stamped else None)
                converter = converter or Converter(frame)
                yield LivePicture(taken_s, converter.convert(frame), arrived_s - taken_s, decoder.since_loss_s)

    def look_again(self) -> None:
        """An address needs no looking for."""

    def _open(self) -> InputContainer:
        try:
            return av.open(self._address, options=_OPTIONS, timeout=_TIMEOUTS_S, metadata_errors="ignore")
        except av.FFmpegError as error:
            # FFmpeg's own message would quote the password.
            raise InputError(
                tr("Cannot open {name}: {why_shut}", name=self.name, why_shut=self._why_shut(error))
            ) from None

    def _why_shut(self, error: av.FFmpegError) -> str:
        if isinstance(error, av.InvalidDataError | av.EOFError | av.HTTPNotFoundError):
            return tr("it answers, but not with video. {advice}", advice=tr(_PICTURE_ITSELF))
        if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
            return tr("it wants a name and a password. Put NAME:PASSWORD@ after the // of its address.")
        if error.errno == errno.EIO:  # FFmpeg has one number for both.
            return tr(
                "no machine has that name, or it answers, but not with video. {advice}", advice=tr(_PICTURE_ITSELF)
            )
        return ". ".join(
            (tr("it did not answer") if isinstance(error, av.ExitError) else str(error.strerror), tr(self.advice))
        )


class ClockSync:
    """Puts a camera's timestamps on our clock, so that a jittery network does not move a slap.

    The picture that arrived soonest after its timestamp is taken to have had no delay.
    """

    def __init__(self) -> None:
        self._offset_s = math.inf
        self._arrived_s = 0.0

    def taken(self, arrived_s: float, stamp_s: float | None) -> float:
        if stamp_s is None:
            return arrived_s
        self._offset_s += _DRIFT * (arrived_s - self._arrived_s)
        self._arrived_s = arrived_s
        if not 0 <= arrived_s - (stamp_s + self._offset_s) <= _MAX_LAG_S:
            self._offset_s = arrived_s - stamp_s
        return stamp_s + self._offset_s
