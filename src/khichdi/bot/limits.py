"""Rate limits."""

import math
import time
from collections import Counter
from collections.abc import Hashable

from khichdi.errors import KhichdiError


class RateLimitedError(KhichdiError):
    pass


class RateLimit:
    """So many for each key in each period. All counts are forgotten together, so memory stays flat."""

    def __init__(self, allowed: int, seconds: float, subject: str) -> None:
        self._allowed, self._seconds, self._subject = allowed, seconds, subject
        self._counts = Counter[Hashable]()
        self._resets_at = 0.0

    def spend(self, key: Hashable, amount: int = 1) -> None:
        if (now := time.monotonic()) >= self._resets_at:
            self._counts, self._resets_at = Counter(), now + self._seconds
        if self._counts[key] + amount > self._allowed:
            raise RateLimitedError(
                f"Too many {self._subject}: try again in {math.ceil(self._resets_at - now)} seconds."
            )
        self._counts[key] += amount
