"""Keeping the roles of one machine running."""

import logging
import os
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from filelock import FileLock, Timeout

from khichdi.errors import EXPLAINED_FAILURE, KhichdiError
from khichdi.settings import Settings
from khichdi.worker.children import Child, start_child, stop_child
from khichdi.worker.queue.server import URL_FILE, check_redis, private_redis_command
from khichdi.worker.store import Store

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.05
_REDIS_START_SECONDS = 10
_STEADY_SECONDS = 600
# Discord resets a token after 1,000 logins in a day.
_LONGEST_PAUSE_SECONDS = 300


@dataclass
class _Supervised:
    name: str
    command: list[str]
    environment: dict[str, str] | None = None
    child: Child | None = None
    started_at: float = 0
    pause: float = 0.25
    has_crashed: bool = False

    def keep_running(self) -> None:
        now = time.monotonic()
        if self.child and (status := self.child.poll()) is not None:
            if status == EXPLAINED_FAILURE and not self.has_crashed and now - self.started_at < _STEADY_SECONDS:
                raise KhichdiError(f"The {self.name} could not start, for the reason above.")
            is_steady = now - self.started_at > _STEADY_SECONDS
            self.pause = 0.5 if is_steady else min(2 * self.pause, _LONGEST_PAUSE_SECONDS)
            self.child, self.started_at, self.has_crashed = None, now + self.pause, True
            log.warning("The %s stopped with status %d, and starts again in %g s.", self.name, status, self.pause)
        if not self.child and now >= self.started_at:
            self.child, self.started_at = start_child(self.command, self.environment), now

    def stop(self) -> None:
        if self.child:
            stop_child(self.child)


def supervise(settings: Settings, roles: list[str], stop: Event) -> None:
    """Roles stop in the reverse of their order, and Redis last, so that each can finish its work."""
    Store.open(settings).close()
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(settings.data_dir / "run.lock", blocking=False))
        except Timeout:
            raise KhichdiError(f"khichdi is already running on {settings.data_dir}: stop that one first.") from None
        supervised = []
        if settings.redis_url:
            check_redis(url := settings.redis_url.get_secret_value())
        else:
            redis, url = _start_private_redis(settings, stack)
            supervised.append(redis)
        for role in roles:
            environment = os.environ | {"KHICHDI_REDIS_URL": url}
            supervised.append(_Supervised(role, [sys.executable, "-m", "khichdi", role], environment))
            stack.callback(supervised[-1].stop)
        while not stop.wait(_POLL_SECONDS):
            for each in supervised:
                each.keep_running()


def _start_private_redis(settings: Settings, stack: ExitStack) -> tuple[_Supervised, str]:
    # Not in the data folder, whose path may be too long for a socket.
    socket = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="khichdi-"))) / "redis.sock"
    redis = _Supervised("Redis server", private_redis_command(socket))
    stack.callback(redis.stop)
    deadline = time.monotonic() + _REDIS_START_SECONDS
    while not socket.exists():
        redis.keep_running()
        if time.monotonic() > deadline:
            raise KhichdiError("redis-server did not start: run it by hand to see why, or set KHICHDI_REDIS_URL.")
        time.sleep(_POLL_SECONDS / 10)
    url_file = settings.data_dir / URL_FILE
    url_file.write_text(url := f"unix://{socket}")
    stack.callback(url_file.unlink, missing_ok=True)
    return redis, url
