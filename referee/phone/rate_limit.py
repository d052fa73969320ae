"""A limit on a rate."""

import time


class RateLimit:
    """Grows by `per_s` up to `most`, which is what it starts with."""

    def __init__(self, per_s: float, most: float) -> None:
        self._per_s, self._most = per_s, most
        self._left, self._counted_at = most, time.monotonic()

    def spend(self, amount: float = 1) -> bool:
        """Whether there was that much left."""
        now = time.monotonic()
        self._left, self._counted_at = min(self._most, self._left + (now - self._counted_at) * self._per_s), now
        if amount > self._left:
            return False
        self._left -= amount
        return True
