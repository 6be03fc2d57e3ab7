"""What the bot and the web page ask for translations: the phrasebook, the detector, then the queue."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Self

from khichdi.model.checkpoint import Checkpoint
from khichdi.model.detection import Detector
from khichdi.model.languages import require_target
from khichdi.model.messages import Request, Translation
from khichdi.model.reading import read
from khichdi.settings import Settings
from khichdi.worker.phrasebooks import Phrasebooks
from khichdi.worker.queue.client import QueueClient
from khichdi.worker.queue.protocol import Lane, Protocol
from khichdi.worker.queue.server import check_redis, redis_url
from khichdi.worker.queue.statistics import Snapshot, take_snapshot
from khichdi.worker.store import Store
from khichdi.worker.store.tables import OPERATOR

log = logging.getLogger(__name__)

REFRESH_SECONDS = 1
MOST_INTERACTIVE_TEXTS = 50
_DEADLINE_SECONDS = {Lane.INTERACTIVE: 45, Lane.BULK: 600}
_TEXTS_BETWEEN_BREATHS = 64


class Service:
    def __init__(self, settings: Settings, store: Store, queue: QueueClient) -> None:
        self.settings = settings
        self.store = store
        self.queue = queue
        self.served_servers: Callable[[], Sequence[int]] = lambda: [OPERATOR]
        base = Checkpoint.find(settings.model)
        self.targets = base.targets
        self.detector = Detector(base.detector_path)
        self._phrasebooks = Phrasebooks(store, self.detector)
        self._refreshing = asyncio.Lock()

    @classmethod
    @asynccontextmanager
    async def running(cls, settings: Settings) -> AsyncIterator[Self]:
        url = redis_url(settings)
        check_redis(url)
        store = Store.open(settings)
        service = cls(settings, store, QueueClient(url, Protocol(store.vault)))
        await service.refresh()
        tasks = [
            asyncio.create_task(service.queue.run()),
            asyncio.create_task(repeat(service.refresh, REFRESH_SECONDS)),
        ]
        try:
            yield service
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            store.close()

    async def refresh(self) -> None:
        """Catch up with corrections, glossaries and taught words, whichever process changed them."""
        # Not on the store's own thread, where loading a large phrasebook would hold up chat.
        async with self._refreshing:
            await asyncio.to_thread(self._phrasebooks.refresh, self.served_servers())
        self.detector.teach(self._phrasebooks.taught_words)

    def language_of(self, text: str) -> str:
        return read([Request(text)], self.detector)[0].language

    def triage(self, requests: Sequence[Request], server_id: int) -> list[Request | Translation]:
        """Answer at once what needs no model. English goes no further, so it is never queued or stored."""
        for target in {request.target for request in requests}:
            require_target(target, self.targets)
        applied = [self._phrasebooks.apply(request, server_id) for request in requests]
        readings = iter(read([each for each in applied if isinstance(each, Request)], self.detector))
        return [
            each if isinstance(each, Translation) or (reading := next(readings)).foreign else reading.untouched()
            for each in applied
        ]

    async def translate(self, requests: Sequence[Request], server_id: int = OPERATOR) -> list[Translation]:
        """For someone who is waiting. A long list goes behind chat, so that it holds nobody up."""
        lane = Lane.INTERACTIVE if len(requests) <= MOST_INTERACTIVE_TEXTS else Lane.BULK
        deadline = time.time() + _DEADLINE_SECONDS[lane]
        self.queue.require_room(lane, None, len(requests))
        # A batch takes as long as its longest text, so texts of like length are queued together.
        order = sorted(range(len(requests)), key=lambda index: len(requests[index].text))
        results: dict[int, Translation | asyncio.Future[Translation]] = {}
        try:
            for start in range(0, len(order), _TEXTS_BETWEEN_BREATHS):
                indices = order[start : start + _TEXTS_BETWEEN_BREATHS]
                triaged = self.triage([requests[index] for index in indices], server_id)
                for index, each in zip(indices, triaged, strict=True):
                    if isinstance(each, Request):
                        await self.queue.require_service()
                    results[index] = self.queue.submit(each, lane, deadline) if isinstance(each, Request) else each
                await asyncio.sleep(0)
            return [each if isinstance(each, Translation) else await each for _, each in sorted(results.items())]
        finally:
            for result in results.values():
                if isinstance(result, asyncio.Future) and not result.cancel() and not result.cancelled():
                    result.exception()  # one failure is raised, and asyncio would log the others

    async def snapshot(self) -> Snapshot:
        return await take_snapshot(self.queue.redis, self.queue.protocol)


async def repeat(chore: Callable[[], Awaitable[None]], seconds: float) -> None:
    """A chore that fails, as when the database is away, is logged once and tried again."""
    was_failing = False
    while True:
        await asyncio.sleep(seconds)
        try:
            await chore()
            was_failing = False
        except Exception:
            if not was_failing:
                log.exception("A chore failed, and will be tried again.")
            was_failing = True
