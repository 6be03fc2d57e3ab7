"""A message's path through the bot: recorded in the outbox, translated, and handed to the sender."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from typing import TypeVar

import discord
from sqlalchemy.exc import OperationalError

from khichdi.bot.discord.sender import Sender
from khichdi.errors import KhichdiError
from khichdi.model.filler import is_filler
from khichdi.model.messages import Request, Translation
from khichdi.worker.queue.protocol import Lane
from khichdi.worker.service import Service
from khichdi.worker.store.tables import Line, Output

log = logging.getLogger(__name__)

_RETRY_SECONDS = 0.5
_Written = TypeVar("_Written")


class Relay:
    """Each method records before it awaits anything else, so the outbox sees events in order."""

    def __init__(self, service: Service, sender: Sender) -> None:
        self._service = service
        self._store = service.store
        self._sender = sender
        self._turn = asyncio.Lock()

    def line_for(
        self, message: discord.Message, output: Output, destination_id: int, language: str = "en"
    ) -> Line | None:
        """None for a message that needs no translation, which is then neither stored nor queued."""
        assert message.guild
        if language not in self._service.targets:
            return None
        [triaged] = self._service.triage([Request(message.content, language)], message.guild.id)
        if isinstance(triaged, Translation) and not triaged.is_translated:
            return None
        if output is Output.REPLY and is_filler(message.content):
            return None
        return Line(
            message_id=message.id,
            destination_id=destination_id,
            language=language,
            output=output,
            server_id=message.guild.id,
            channel_id=message.channel.id,
            author_id=message.author.id,
            author_name=message.author.display_name,
            source=message.content,
            deadline=self._deadline(),
        )

    async def accept(self, line: Line) -> None:
        """The worker starts on the line while it is being recorded."""
        shown = asyncio.create_task(self._what_to_show(line))
        try:
            if accepted := await self._record(self._store.outbox.accept, line):
                await self._resolve(accepted, await shown)
        finally:
            shown.cancel()

    async def follow_edit(self, message: discord.Message, first: Line | None = None) -> None:
        """`first` is for a message that had no line before the edit."""
        lines = await self._record(self._store.outbox.revise, message.id, message.content, self._deadline(), first)
        await asyncio.gather(*map(self.translate, lines))

    async def follow_deletes(self, message_ids: Collection[int]) -> None:
        self._sender.wake(*await self._record(self._store.outbox.delete_messages, message_ids))

    async def translate(self, line: Line) -> None:
        await self._resolve(line, await self._what_to_show(line))

    async def _what_to_show(self, line: Line) -> Translation | None:
        try:
            [result] = self._service.triage([Request(line.source, line.language)], line.server_id)
            if isinstance(result, Request):
                lane = Lane.INTERACTIVE if line.output is Output.FLAG else Lane.CHAT
                result = await self._service.queue.submit(result, lane, line.deadline, line.server_id)
        except KhichdiError:  # shed, stale or untranslatable, and nobody is waiting to hear why
            return None
        return result if _is_worth_posting(line, result) else None

    async def _resolve(self, line: Line, shown: Translation | None) -> None:
        await self._record(self._store.outbox.resolve, line, shown)
        self._sender.wake(line.destination_id)

    async def _record(self, write: Callable[..., _Written], *arguments: object) -> _Written:
        """While the disk is full or the database away, events wait in their order until they are stale."""
        deadline, has_failed = self._deadline(), False
        async with self._turn:
            while True:
                try:
                    return await self._store.ask(write, *arguments)
                except OperationalError:
                    if time.time() > deadline:
                        raise
                    if not has_failed:
                        log.warning("The store cannot be written, so chat waits: is the disk full?")
                    has_failed = True
                    await asyncio.sleep(_RETRY_SECONDS)

    def _deadline(self) -> float:
        return time.time() + self._service.settings.chat_deadline_seconds


def _is_worth_posting(line: Line, translation: Translation) -> bool:
    if line.output is Output.REPLY:
        return translation.is_sure and not is_filler(line.source)
    return translation.is_translated
