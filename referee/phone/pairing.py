"""Which devices are let in. A code pairs one device, once and soon, and gives it a key that lasts until we stop."""

import math
import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from referee.base.errors import InputError
from referee.base.language import tr
from referee.phone.rate_limit import RateLimit

Role: TypeAlias = Literal["camera", "screen"]

CODE_LIFE_S = 300.0  # time to find the phone, and to get past its warning
MAX_SCREENS = 6  # one for each player
MAX_REQUESTS_PER_S = 150  # a camera makes one for each picture and each piece of sound, at most
MAX_BYTES_PER_S = 4 * 2**20  # four times what a camera sends
_BURST_S = 2
SECRET_BYTES = 16
_HERE_S = 3.0  # a device asks for something every second at least


@dataclass(frozen=True)
class Code:
    role: Role
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(SECRET_BYTES), repr=False)
    made_at: float = field(default_factory=lambda: time.monotonic())

    @property
    def age_s(self) -> float:
        return time.monotonic() - self.made_at

    @property
    def expired(self) -> bool:
        return self.age_s > CODE_LIFE_S


@dataclass(eq=False)
class Device:
    number: int
    role: Role
    kind: str  # such as "iPhone"
    address: str
    key: str = field(default_factory=lambda: secrets.token_urlsafe(SECRET_BYTES), repr=False)
    seen_at: float = -math.inf
    requests: RateLimit = field(default_factory=lambda: RateLimit(MAX_REQUESTS_PER_S, MAX_REQUESTS_PER_S * _BURST_S))
    volume: RateLimit = field(default_factory=lambda: RateLimit(MAX_BYTES_PER_S, MAX_BYTES_PER_S * _BURST_S))

    @property
    def here(self) -> bool:
        return time.monotonic() - self.seen_at < _HERE_S


class Pairing:
    """One code is on offer at a time. Any thread may use it."""

    def __init__(self) -> None:
        self.code: Code | None = None
        self.devices: tuple[Device, ...] = ()
        self._paired = 0
        self._removed_keys: tuple[str, ...] = ()
        self._lock = threading.Lock()

    @property
    def camera(self) -> Device | None:
        return next((device for device in self.devices if device.role == "camera"), None)

    def offer(self, role: Role) -> None:
        """The last code is then void."""
        with self._lock:
            if role == "screen" and sum(device.role == role for device in self.devices) >= MAX_SCREENS:
                raise InputError(tr("The limit is {most} screens. Remove one first.", most=MAX_SCREENS))
            self.code = Code(role)

    def renew(self) -> None:
        """Replaces a code that has expired."""
        with self._lock:
            if self.code and self.code.expired:
                self.code = Code(self.code.role)

    def withdraw(self) -> None:
        with self._lock:
            self.code = None

    def pair(self, secret: str, kind: str, address: str, *, before: Device | None, can_film: bool) -> Device | None:
        """None for a wrong, expired or used code. It takes the place of what it was `before`, and of an old camera.

        Raises `InputError`, and leaves the code as it is, for a camera that cannot film.
        """
        with self._lock:
            code = self.code
            if code is None or code.expired or not is_secret(secret, code.secret):
                return None
            if code.role == "camera" and not can_film:
                raise InputError(
                    tr(
                        "This browser will not do. Open the same code in Safari on iOS 16.4 or later, or in "
                        "Chrome on Android."
                    )
                )
            for old in self.devices:
                has_lost_key = (old.address, old.kind) == (address, kind) and not old.here  # as a private tab does
                if old is before or old.role == code.role == "camera" or (has_lost_key and old.role == code.role):
                    self._drop(old)
            self._paired += 1
            device = Device(self._paired, code.role, kind, address, seen_at=time.monotonic())
            self.devices, self.code = (*self.devices, device), None
            return device

    def holder(self, key: str) -> Device | None:
        """The device that was given this key, which has thereby been seen."""
        device = next((device for device in self.devices if is_secret(key, device.key)), None)
        if device:
            device.seen_at = time.monotonic()
        return device

    def remove(self, number: int) -> None:
        with self._lock:
            for device in self.devices:
                if device.number == number:
                    self._drop(device)

    def was_removed(self, key: str) -> bool:
        return any(is_secret(key, removed) for removed in self._removed_keys)

    def _drop(self, device: Device) -> None:
        self.devices = tuple(each for each in self.devices if each is not device)
        self._removed_keys = (*self._removed_keys[-MAX_SCREENS:], device.key)


def is_secret(given: str, secret: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, secret)
