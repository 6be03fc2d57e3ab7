"""The worker's loop: take a batch, translate it, hand back the results."""

import contextlib
import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from threading import Event, Thread
from typing import Protocol

from redis.exceptions import RedisError

from khichdi.errors import KhichdiError
from khichdi.model.messages import Request, Translation
from khichdi.worker.queue.consumer import Consumer, Delivery
from khichdi.worker.queue.protocol import HEARTBEAT_SECONDS, Lane, Outcome
from khichdi.worker.queue.server import REDIS_DOWN

log = logging.getLogger(__name__)

UNTRANSLATABLE = "That message could not be translated: try it in other words."
MAX_ATTEMPTS = 3
BATCH_PER_THREAD = 64
BATCH_ON_CUDA = 512
# A command waits for at most one batch, so a batch of long messages is kept short.
_CHARACTERS_PER_BATCH_PLACE = 80


class Model(Protocol):
    def translate(self, requests: Sequence[Request]) -> list[Translation]: ...

    def describe(self) -> dict[str, str]: ...


class Worker:
    """Batches are whatever has queued up meanwhile: one message when quiet, `batch_size` when busy."""

    def __init__(self, consumer: Consumer, model: Model, batch_size: int) -> None:
        self._consumer = consumer
        self._model = model
        self._batch_size = batch_size
        self._held: dict[Lane, deque[Delivery]] = {lane: deque() for lane in Lane}
        self._next_reclaim = 0.0

    def run(self, stop: Event, pulse: Callable[[], None] = lambda: None) -> None:
        """Once `stop` is set, finish the jobs in hand and return."""
        finished = Event()
        heart = Thread(target=self._beat_until, args=[finished], daemon=True)
        heart.start()
        is_reachable = True
        while not stop.is_set():
            try:
                self._consumer.join()
                self._consumer.beat(self._model.describe())
                is_reachable = True
                while not stop.is_set() or any(self._held.values()):
                    pulse()
                    self._serve(self._next_batch(is_stopping=stop.is_set()))
            except RedisError:
                if is_reachable:
                    log.warning(REDIS_DOWN)
                is_reachable = False
                pulse()
                for deliveries in self._held.values():
                    deliveries.clear()
                stop.wait(HEARTBEAT_SECONDS / 4)
        finished.set()
        heart.join()
        with contextlib.suppress(RedisError):
            self._consumer.leave()

    def _beat_until(self, finished: Event) -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with contextlib.suppress(RedisError):
                self._consumer.beat(self._model.describe())

    def _next_batch(self, is_stopping: bool) -> list[Delivery]:
        for lane, held in self._held.items():
            if not is_stopping:
                if lane is Lane.CHAT and (orphan := self._reclaim()):
                    return orphan
                held.extend([] if held else self._consumer.take([lane], self._batch_size))
            if held:
                return self._fill_batch(held)
        for delivery in self._consumer.take(list(Lane), self._batch_size, wait=True):
            self._held[delivery.lane].append(delivery)
        return self._fill_batch(next((held for held in self._held.values() if held), deque()))

    def _reclaim(self) -> list[Delivery]:
        if time.monotonic() < self._next_reclaim:
            return []
        if not (orphan := self._consumer.reclaim()):
            self._next_reclaim = time.monotonic() + HEARTBEAT_SECONDS
        return orphan

    def _fill_batch(self, held: deque[Delivery]) -> list[Delivery]:
        batch, room = [], self._batch_size * _CHARACTERS_PER_BATCH_PLACE
        while held and room > 0:
            batch.append(held.popleft())
            room -= len(batch[-1].job.request.text)
        return batch

    def _serve(self, batch: list[Delivery]) -> None:
        now = time.time()
        outcomes: list[tuple[Delivery, Outcome | None]] = []
        live = []
        for delivery in batch:
            if delivery.job.deadline < now:
                outcomes.append((delivery, None))
            elif delivery.attempt > MAX_ATTEMPTS:
                log.error("A job was given up after %d workers died holding it.", MAX_ATTEMPTS)
                outcomes.append((delivery, UNTRANSLATABLE))
            else:
                live.append(delivery)
        if live:
            outcomes += zip(live, self._translate([delivery.job.request for delivery in live]), strict=True)
        if outcomes:
            self._consumer.finish(outcomes)

    def _translate(self, requests: list[Request]) -> Sequence[Outcome]:
        """Halving a batch that fails finds the message to blame, and also cures a full GPU."""
        try:
            return self._model.translate(requests)
        except Exception as error:
            if len(requests) > 1:
                half = len(requests) // 2
                return [*self._translate(requests[:half]), *self._translate(requests[half:])]
            if isinstance(error, KhichdiError):
                return [str(error)]
            log.exception("A message broke the engine.")
            return [UNTRANSLATABLE]
