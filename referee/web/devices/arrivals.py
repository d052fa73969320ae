"""Tells whether a new phone has come as far as its browser's warning, before which it makes no request."""

import socket
import time
from typing import Any

QUIET_S = 1.5  # an old phone's page tries again, or shows its key, more often than this
ADDRESSES_KEPT = 256  # bounds what strangers on the network can make us remember


class Arrivals(socket.socket):
    """A listening socket that notes who connects. A new phone does so and falls quiet, while its owner reads."""

    def __init__(self, listening: socket.socket) -> None:
        super().__init__(fileno=listening.detach())
        self._connected_at: dict[str, float] = {}

    def accept(self) -> tuple[socket.socket, Any]:
        connection, peer = super().accept()
        others = [each for each in self._connected_at.items() if each[0] != peer[0]][-ADDRESSES_KEPT:]
        self._connected_at = dict([*others, (peer[0], time.monotonic())])  # replaced whole: another thread reads it
        return connection, peer

    def forget(self, address: str) -> None:
        """It has shown a key, so it is an old one."""
        self._connected_at = {each: at for each, at in self._connected_at.items() if each != address}

    def any_since(self, start: float) -> bool:
        return any(start < at <= time.monotonic() - QUIET_S for at in self._connected_at.values())
