"""The asking side of the queue."""

import asyncio
import contextlib
import itertools
import logging
import secrets
import time
from collections import Counter
from typing import Any, NamedTuple

from redis.asyncio import Redis
from redis.exceptions import RedisError

from khichdi.errors import KhichdiError
from khichdi.model.messages import Request, Translation
from khichdi.worker.queue.protocol import BLOCK_SECONDS, FIELD, Job, Lane, Protocol
from khichdi.worker.queue.server import REDIS_DOWN

log = logging.getLogger(__name__)

NO_WORKER = "No worker is ready: wait a moment if khichdi has just started, or else the operator should run one."
TOO_BUSY = "Too many messages are waiting to be translated: try again in a minute."
TOO_SLOW = "The translation took too long: try again in a minute."

LANE_CAPACITY = 20_000
SERVER_CAPACITY = 1_000
_FAIR_SHARE = 20
_RESULTS_PER_READ = 100
_PRESENCE_SECONDS = 60


class UnavailableError(KhichdiError):
    """The request was fine, but the service could not serve it."""


class _Waiting(NamedTuple):
    job: Job
    lane: Lane
    result: asyncio.Future[Translation]


class QueueClient:
    """Remembers each job until its result comes, and sends it again if Redis may have lost it."""

    def __init__(self, url: str, protocol: Protocol) -> None:
        self.redis: Redis = Redis.from_url(url, retry=None)
        self.protocol = protocol
        self.problem: str | None = NO_WORKER
        self._address = secrets.token_hex(8)
        self._numbers = itertools.count()
        self._waiting: dict[int, _Waiting] = {}
        self._unsent: dict[int, None] = {}
        self._has_unsent = asyncio.Event()
        self._by_lane = Counter[Lane]()
        self._by_server = Counter[tuple[Lane, int | None]]()

    @property
    def is_idle(self) -> bool:
        return not self._waiting

    async def run(self) -> None:
        async with contextlib.aclosing(self.redis), asyncio.TaskGroup() as tasks:
            tasks.create_task(self._send_forever())
            tasks.create_task(self._receive_forever())

    async def require_service(self) -> None:
        """For someone who is waiting: say what is wrong now, rather than time out."""
        if self.problem:
            await self._look_around()
        if self.problem:
            raise UnavailableError(self.problem)

    def require_room(self, lane: Lane, server_id: int | None, jobs: int = 1) -> None:
        """The queue is bounded at the door. Once it is half full, only quiet servers get in."""
        total = self._by_lane[lane] + jobs
        allowance = SERVER_CAPACITY if total <= LANE_CAPACITY // 2 else _FAIR_SHARE
        if total > LANE_CAPACITY or (server_id is not None and self._by_server[lane, server_id] + jobs > allowance):
            raise UnavailableError(TOO_BUSY)

    def submit(
        self, request: Request, lane: Lane, deadline: float, server_id: int | None = None
    ) -> asyncio.Future[Translation]:
        self.require_room(lane, server_id)
        job = Job(next(self._numbers), self._address, time.time(), deadline, request)
        result: asyncio.Future[Translation] = asyncio.get_running_loop().create_future()
        self._waiting[job.number] = _Waiting(job, lane, result)
        self._by_lane[lane] += 1
        self._by_server[lane, server_id] += 1
        self._unsent[job.number] = None
        self._has_unsent.set()

        def forget(_: object) -> None:
            del self._waiting[job.number]
            self._unsent.pop(job.number, None)
            self._by_lane[lane] -= 1
            self._by_server[lane, server_id] -= 1

        result.add_done_callback(forget)
        return result

    async def _send_forever(self) -> None:
        while not _is_cancelled() and await self._has_unsent.wait():
            self._has_unsent.clear()
            if self.problem:  # held here, so that a stream which nobody reads does not grow
                continue
            numbers, self._unsent = self._unsent, {}
            pipeline = self.redis.pipeline(transaction=False)
            for job, lane, _ in map(self._waiting.__getitem__, numbers):
                pipeline.xadd(self.protocol.streams[lane], {FIELD: self.protocol.pack_job(job)})
            try:
                await pipeline.execute()
            except RedisError:
                self._lose_touch()

    async def _receive_forever(self) -> None:
        results = self.protocol.key("results", self._address)
        looked_at = 0.0
        while not _is_cancelled():
            if self.problem or time.monotonic() - looked_at >= BLOCK_SECONDS:
                looked_at = time.monotonic()
                await self._look_around()
                self._expire()
            wait = BLOCK_SECONDS / 10 if self.problem else BLOCK_SECONDS
            try:
                popped: Any = await self.redis.blmpop(wait, 1, results, direction="LEFT", count=_RESULTS_PER_READ)
            except RedisError:
                self._lose_touch()
                await asyncio.sleep(wait)
                continue
            for packed in popped[1] if popped else ():
                self._settle(packed)

    def _settle(self, packed: bytes) -> None:
        for number, outcome in self.protocol.unpack_results(packed).items():
            # A job that was delivered twice has two results, and the second finds nobody waiting.
            if (waiting := self._waiting.get(number)) and not waiting.result.done():
                if isinstance(outcome, str):
                    waiting.result.set_exception(KhichdiError(outcome))
                else:
                    waiting.result.set_result(outcome)

    async def _look_around(self) -> None:
        try:
            pipeline = self.redis.pipeline(transaction=False)
            pipeline.set(self.protocol.key("client", self._address), 1, ex=_PRESENCE_SECONDS, get=True)
            pipeline.exists(self.protocol.any_worker)
            was_known, has_worker = await pipeline.execute()
        except RedisError:
            self._lose_touch()
            return
        if not was_known:  # Redis restarted, and is empty
            self._unsent = dict.fromkeys(self._waiting)
        if self.problem == REDIS_DOWN:
            log.info("Redis is back.")
        self.problem = None if has_worker else NO_WORKER
        if self._unsent:
            self._has_unsent.set()

    def _lose_touch(self) -> None:
        if self.problem != REDIS_DOWN:
            log.warning(REDIS_DOWN)
        self.problem = REDIS_DOWN
        self._unsent = dict.fromkeys(self._waiting)

    def _expire(self) -> None:
        now = time.time()
        for job, _, result in self._waiting.values():
            if job.deadline < now:
                with contextlib.suppress(asyncio.InvalidStateError):
                    result.set_exception(UnavailableError(self.problem or TOO_SLOW))


def _is_cancelled() -> bool:
    """redis-py writes under `asyncio.wait_for`, which on Python 3.11 can swallow a cancellation."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())
