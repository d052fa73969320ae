"""Keeps a webcam or a stream coming: notices when it fails, blocks or freezes, and connects again."""

import contextlib
import functools
import time
from collections.abc import Generator

import cv2

from referee.base.arrays import Image
from referee.base.errors import RefereeError, SetupError
from referee.base.language import tr
from referee.video.capture import LEAST_STEP_S, Camera
from referee.video.feed import Feed, LivePicture
from referee.video.frame import Frame

_SILENT_S = 2.0  # with no picture for this long, a camera is lost
_FROZEN_S = 4.0  # a sensor's noise makes every picture differ, but a phone's compression can hide it for a while
_RECONNECT_S = 1.0
_STUCK_S = 8.0  # a connection that has given nothing for this long is abandoned; opening a stream may take 5
_MAX_STUCK = 8  # threads left blocked in a driver, which nothing can end
_WATCH_S = 0.1


class LiveCamera(Camera):
    """Connects on the caller's thread, so that a camera that cannot be had is an error there and then."""

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed.name)
        self._feed = feed
        pictures = feed.connect()
        first = next(pictures, None)
        if first is None:
            raise SetupError(
                tr("{name} opens, but gives no picture. Close other programs that use it.", name=feed.name)
            )
        self._zero_s = self._first_s = first.taken_s
        self._last = Frame(0.0, first.image)
        self._seen_s = self._moved_s = self._connected_s = self._looked_s = time.perf_counter()
        self._put(self._last)
        self._pictures = pictures
        self._reader = self._start(functools.partial(self._capture, pictures))
        self._start(self._watch)

    def read(self, timeout_s: float) -> Frame | None:
        if self.lost and time.perf_counter() - self._looked_s > _RECONNECT_S:
            self._looked_s = time.perf_counter()
            self._feed.look_again()
        return super().read(timeout_s)

    def _capture(self, pictures: Generator[LivePicture, None, None]) -> None:
        # A failure to connect needs no word of its own: the watchdog has said that the camera is lost.
        with contextlib.closing(pictures), contextlib.suppress(RefereeError):
            for picture in pictures:
                with self._changed:
                    if self._over or pictures is not self._pictures:
                        return
                    self._take(picture)
                    if self.lost and time.perf_counter() - self._connected_s > _FROZEN_S:
                        return  # Frozen. The device must be let go before it can be opened again.

    def _take(self, picture: LivePicture) -> None:
        image, last = picture.image, self._last.image
        if image.shape != last.shape:  # It came back in another mode, and seats and the pile are kept in pixels.
            image = cv2.resize(image, (last.shape[1], last.shape[0]), interpolation=cv2.INTER_AREA)
        self._seen_s = time.perf_counter()
        if self._feed.repeats_when_lost and _same(image, last):
            return  # No new picture: Windows also pads a dim camera's 10 a second to 30.
        self._moved_s, self.problem, self.lag_s = self._seen_s, None, picture.lag_s
        self._last = Frame(
            max(picture.taken_s - self._first_s, self._last.t + LEAST_STEP_S), image, picture.since_loss_s
        )
        self._put(self._last)

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_S):
            with self._changed:
                now_s = time.perf_counter()
                if now_s - self._seen_s > _SILENT_S:
                    self._lose(tr("has stopped sending pictures"))
                elif now_s - self._moved_s > _FROZEN_S and not self.lost:
                    self._lose(tr("shows the same picture again and again"))
                if self._needs_connecting(now_s):
                    self._connected_s = now_s
                    self._pictures = self._feed.connect()
                    self._reader = self._start(functools.partial(self._capture, self._pictures))

    def _lose(self, how: str) -> None:
        advice = tr(self._feed.advice)
        self.problem = tr(
            "{name} {how}. {advice} The game goes on when it is back.", name=self.name, how=how, advice=advice
        )
        self.fps = None
        self._times.clear()

    def _needs_connecting(self, now_s: float) -> bool:
        if self._over:
            return False
        if not self._reader.is_alive():
            return now_s - self._connected_s > _RECONNECT_S
        stuck = now_s - max(self._seen_s, self._connected_s) > _STUCK_S
        return stuck and sum(thread.is_alive() for thread in self._threads) <= _MAX_STUCK


def _same(image: Image, other: Image) -> bool:
    """One row settles it for nearly every live picture."""
    middle = len(image) // 2
    return not cv2.norm(image[middle], other[middle], cv2.NORM_INF) and not cv2.norm(image, other, cv2.NORM_INF)
