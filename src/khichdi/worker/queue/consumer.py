"""The working side of the queue."""

import json
import logging
import secrets
import socket
from collections import defaultdict
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag
from redis import Redis
from redis.exceptions import ResponseError

from khichdi.worker.queue.protocol import (
    BLOCK_SECONDS,
    FIELD,
    GROUP,
    PRESUMED_DEAD_SECONDS,
    Job,
    Lane,
    Outcome,
    Protocol,
)
from khichdi.worker.queue.statistics import record_batch

log = logging.getLogger(__name__)

# A client that is gone never collects its results.
_RESULT_SECONDS = 300


class Delivery(NamedTuple):
    lane: Lane
    entry: bytes
    job: Job
    attempt: int = 1


class Consumer:
    def __init__(self, url: str, protocol: Protocol) -> None:
        self._redis: Any = Redis.from_url(url, retry=None, protocol=2)
        self._protocol = protocol
        self._lanes = {stream.encode(): lane for lane, stream in protocol.streams.items()}
        self.name = f"{socket.gethostname()}-{secrets.token_hex(3)}"

    def join(self) -> None:
        """Make the groups if Redis lacks them. Whatever this consumer held is left for reclaiming."""
        self.name = f"{socket.gethostname()}-{secrets.token_hex(3)}"
        for stream in self._protocol.streams.values():
            try:
                self._redis.xgroup_create(stream, GROUP, id="0", mkstream=True)
            except ResponseError as error:
                if "BUSYGROUP" not in str(error):
                    raise

    def beat(self, description: dict[str, str]) -> None:
        pipeline = self._redis.pipeline()
        pipeline.set(self._protocol.key("worker", self.name), json.dumps(description), ex=PRESUMED_DEAD_SECONDS)
        pipeline.set(self._protocol.any_worker, 1, ex=PRESUMED_DEAD_SECONDS)
        pipeline.sadd(self._protocol.workers, self.name)
        pipeline.execute()

    def leave(self) -> None:
        self._redis.delete(self._protocol.key("worker", self.name))
        if not any(map(self._is_alive, self._redis.smembers(self._protocol.workers))):
            self._redis.delete(self._protocol.any_worker)

    def take(self, lanes: list[Lane], count: int, wait: bool = False) -> list[Delivery]:
        """Up to `count` new jobs from each lane."""
        streams = {self._protocol.streams[lane]: ">" for lane in lanes}
        read = self._redis.xreadgroup(GROUP, self.name, streams, count, block=BLOCK_SECONDS * 1000 if wait else None)
        return [each for stream, entries in read for each in self._open(self._lanes[stream], entries, attempt=1)]

    def reclaim(self) -> list[Delivery]:
        """One job that a dead worker held, if any. One at a time, in case it is what killed it."""
        for lane, stream in self._protocol.streams.items():
            for consumer in self._redis.xinfo_consumers(stream, GROUP):
                name = consumer["name"]
                if name.decode() == self.name or self._is_alive(name):
                    continue
                for pending in self._redis.xpending_range(stream, GROUP, "-", "+", 1, name):
                    # The idle time fails the claim if another worker has just made it.
                    idle, entry = pending["time_since_delivered"], pending["message_id"]
                    if claimed := self._redis.xclaim(stream, GROUP, self.name, idle, [entry]):
                        return self._open(lane, claimed, pending["times_delivered"] + 1)
                if not consumer["pending"] and consumer["idle"] > PRESUMED_DEAD_SECONDS * 1000:
                    self._redis.xgroup_delconsumer(stream, GROUP, name)
                    self._redis.srem(self._protocol.workers, name)
        return []

    def finish(self, outcomes: list[tuple[Delivery, Outcome | None]]) -> None:
        """Results are written and entries deleted in one transaction. A stale job has no outcome."""
        results: defaultdict[str, dict[int, Outcome]] = defaultdict(dict)
        entries: defaultdict[Lane, list[bytes]] = defaultdict(list)
        for (lane, entry, job, _), outcome in outcomes:
            entries[lane].append(entry)
            if outcome is not None:
                results[job.address][job.number] = outcome
        pipeline = self._redis.pipeline()
        for address, answers in results.items():
            key = self._protocol.key("results", address)
            pipeline.rpush(key, self._protocol.pack_results(answers)).expire(key, _RESULT_SECONDS)
        for lane, finished in entries.items():
            self._delete(pipeline, lane, finished)
        record_batch(pipeline, self._protocol, [(delivery.job, outcome) for delivery, outcome in outcomes])
        pipeline.execute()

    def _open(self, lane: Lane, entries: list[tuple[bytes, dict[bytes, bytes]]], attempt: int) -> list[Delivery]:
        deliveries = []
        for entry, fields in entries:
            try:
                deliveries.append(Delivery(lane, entry, self._protocol.unpack_job(fields[FIELD]), attempt))
            except (KeyError, ValueError, InvalidTag):
                log.warning("An entry in the queue was not a job, and was dropped.")
                self._delete(self._redis, lane, [entry])
        return deliveries

    def _delete(self, redis: Any, lane: Lane, entries: list[bytes]) -> None:
        redis.xack(self._protocol.streams[lane], GROUP, *entries)
        redis.xdel(self._protocol.streams[lane], *entries)

    def _is_alive(self, name: bytes) -> bool:
        return bool(self._redis.exists(self._protocol.key("worker", name.decode())))
