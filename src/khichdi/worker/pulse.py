"""A file that a role touches while its loop turns, for probes: a role with no port can hang unseen."""

import contextlib
import time
from pathlib import Path

_INTERVAL_SECONDS = 5


class Pulse:
    def __init__(self, data_dir: Path, role: str) -> None:
        self._path = data_dir / f"{role}.alive"
        self._due_at = 0.0

    def __call__(self) -> None:
        if (now := time.monotonic()) >= self._due_at:
            self._due_at = now + _INTERVAL_SECONDS
            with contextlib.suppress(OSError):
                self._path.touch()
