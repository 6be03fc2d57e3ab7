"""Counts that every worker adds to in Redis, for `/status`, `/metrics` and the dashboard. No text."""

import json
import time
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from typing import Any

from redis.asyncio import Redis

from khichdi.worker.queue.protocol import Job, Lane, Outcome, Protocol

DELAY_BOUNDS_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, float("inf"))
OUTCOMES = ("translated", "untouched", "failed", "stale")
HOURS_KEPT = 24


@dataclass(frozen=True)
class Tally:
    counts: dict[str, int]

    @property
    def outcomes(self) -> dict[str, int]:
        return {outcome: self.counts.get(outcome, 0) for outcome in OUTCOMES}

    @property
    def delays(self) -> list[int]:
        """How many jobs fell under each of the bounds, and not under the one before."""
        return [self.counts.get(f"delay {index}", 0) for index in range(len(DELAY_BOUNDS_SECONDS))]

    @property
    def delay_sum_seconds(self) -> float:
        return self.counts.get("delay ms", 0) / 1000

    def delay_within(self, share: float) -> float | None:
        """The least bound that this share of jobs stayed under."""
        remaining = share * sum(self.delays)
        for bound, count in zip(DELAY_BOUNDS_SECONDS, self.delays, strict=True):
            remaining -= count
            if count and remaining <= 0:
                return bound
        return None


@dataclass(frozen=True)
class Snapshot:
    workers: dict[str, dict[str, str]]
    backlog: dict[Lane, int]
    total: Tally
    hours: list[Tally]
    """Oldest first, up to the present hour."""

    @property
    def day(self) -> Tally:
        return Tally(sum((Counter(hour.counts) for hour in self.hours), Counter()))


def record_batch(pipeline: Any, protocol: Protocol, outcomes: list[tuple[Job, Outcome | None]]) -> None:
    now = time.time()
    counts = Counter({"batches": 1})
    for job, outcome in outcomes:
        if outcome is None:
            counts["stale"] += 1
            continue
        counts["failed" if isinstance(outcome, str) else "translated" if outcome.is_translated else "untouched"] += 1
        counts[f"delay {bisect_left(DELAY_BOUNDS_SECONDS, now - job.queued_at)}"] += 1
        counts["delay ms"] += round((now - job.queued_at) * 1000)
    hour = protocol.key("counts", int(now // 3600))
    for name, count in counts.items():
        pipeline.hincrby(protocol.key("counts"), name, count).hincrby(hour, name, count)
    pipeline.expire(hour, (HOURS_KEPT + 1) * 3600)


async def take_snapshot(redis: Redis, protocol: Protocol) -> Snapshot:
    names = sorted(name.decode() for name in await redis.smembers(protocol.workers))  # type: ignore[union-attr]
    hour = int(time.time() // 3600)
    pipeline = redis.pipeline(transaction=False)
    for name in names:
        pipeline.get(protocol.key("worker", name))
    for stream in protocol.streams.values():
        pipeline.xlen(stream)
    pipeline.hgetall(protocol.key("counts"))
    for age in reversed(range(HOURS_KEPT)):
        pipeline.hgetall(protocol.key("counts", hour - age))
    answers = iter(await pipeline.execute())
    workers = {name: json.loads(beat) for name in names if (beat := next(answers))}
    backlog = {lane: next(answers) for lane in Lane}
    total, *hours = (Tally({name.decode(): int(count) for name, count in counts.items()}) for counts in answers)
    return Snapshot(workers, backlog, total, hours)
