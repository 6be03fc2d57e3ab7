"""Making Discord show what the outbox says. One task serves a channel, so nothing is sent twice."""

import asyncio
import contextlib
import logging
import time
from datetime import UTC, datetime

import discord

from khichdi.bot.discord.audience import is_within_audience
from khichdi.bot.discord.buttons import post_buttons, post_part_of
from khichdi.bot.discord.pacing import Pacer
from khichdi.bot.discord.permissions import cannot_post
from khichdi.bot.discord.rendering import how_many_share, render_post
from khichdi.worker.store import Store
from khichdi.worker.store.outbox import Draft
from khichdi.worker.store.tables import Line, Output, Post

log = logging.getLogger(__name__)

_CLOCK_SKEW_SECONDS = 60
_HISTORY_SEARCHED = 1_000


class Sender:
    def __init__(self, client: discord.Client, store: Store, pacer: Pacer) -> None:
        self._client = client
        self._store = store
        self._pacer = pacer
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._woken: set[int] = set()

    @property
    def is_idle(self) -> bool:
        return not self._tasks

    def wake(self, *destination_ids: int) -> None:
        for destination_id in destination_ids:
            self._woken.add(destination_id)
            if destination_id not in self._tasks:
                self._tasks[destination_id] = asyncio.create_task(self._serve(destination_id))

    async def resume(self) -> None:
        """Take up whatever a restart or a failed request left undone."""
        unsettled = await self._store.ask(self._store.outbox.unsettled_destinations)
        self.wake(*(destination for server_id, destination in unsettled if self._client.get_guild(server_id)))

    async def _serve(self, destination_id: int) -> None:
        try:
            while destination_id in self._woken:
                self._woken.discard(destination_id)
                if delay := self._pacer.delay_for(destination_id):
                    if not await self._store.ask(self._store.outbox.has_work, destination_id):
                        continue
                    await asyncio.sleep(delay)
                if draft := await self._store.ask(self._store.outbox.next_draft, destination_id, how_many_share):
                    guild = self._client.get_guild(draft.post.server_id)
                    if not guild or guild.unavailable:
                        return
                    await self._settle(guild, draft)
                    self._woken.add(destination_id)
        except Exception:
            log.exception("A post could not be made, and will be tried again.")
        finally:
            self._woken.discard(destination_id)
            del self._tasks[destination_id]

    async def _settle(self, guild: discord.Guild, draft: Draft) -> None:
        post, lines = draft.post, draft.lines
        channel = self._client.get_partial_messageable(post.destination_id, guild_id=guild.id)
        try:
            if post.in_doubt_since and not draft.is_new:
                await self._find_lost_parts(channel, post)
            if unfit := [line for line in lines if not _may_show(guild, post, line)]:
                await self._store.ask(self._store.outbox.withhold, unfit)
                lines = [line for line in lines if line not in unfit]
            await self._show(channel, post, lines, render_post(lines, post.is_reply, draft.keeps_swearing))
        except discord.HTTPException as error:
            if error.status == 429 or error.status >= 500:
                raise
            # Refused, or the channel, the message or the post is gone. Trying again would not help.
            log.info("Discord refused a post in channel %d (HTTP %d, code %d).", channel.id, error.status, error.code)
            await self._store.ask(self._store.outbox.withhold, lines, for_good=error.status == 404)
            post.message_ids = post.message_ids if lines else []
        post.in_doubt_since = None
        await self._store.ask(self._store.outbox.record, post, is_shown=True)

    async def _show(self, channel: discord.PartialMessageable, post: Post, lines: list[Line], parts: list[str]) -> None:
        for index, part in enumerate(parts):
            await self._pacer.wait_for_any_request()
            if index < len(post.message_ids):
                await channel.get_partial_message(post.message_ids[index]).edit(content=part)
                continue
            if not post.in_doubt_since:
                post.in_doubt_since = time.time()
                await self._store.ask(self._store.outbox.record, post, is_shown=False)
            await asyncio.sleep(self._pacer.delay_for(channel.id))
            original = channel.get_partial_message(lines[0].message_id)
            sent = await channel.send(
                part,
                nonce=f"{post.id}{index}.{sum(line.revision for line in lines) % 1000}",
                reference=original if post.is_reply and not index else None,  # type: ignore[arg-type]
                view=post_buttons(post.id, index, is_removable=True),
                silent=True,
                suppress_embeds=True,
            )
            self._pacer.note_post(channel.id)
            post.message_ids = [*post.message_ids, sent.id]
        for surplus in post.message_ids[len(parts) :]:
            await self._pacer.wait_for_any_request()
            with contextlib.suppress(discord.NotFound):
                await channel.get_partial_message(surplus).delete()
        post.message_ids = post.message_ids[: len(parts)]

    async def _find_lost_parts(self, channel: discord.PartialMessageable, post: Post) -> None:
        """A nonce is forgotten within minutes. A post's buttons name it for good."""
        assert post.in_doubt_since
        found = dict(enumerate(post.message_ids))
        since = datetime.fromtimestamp(post.in_doubt_since - _CLOCK_SKEW_SECONDS, UTC)
        async for message in channel.history(after=since, limit=_HISTORY_SEARCHED):
            if message.author == self._client.user and (index := post_part_of(message, post.id)) is not None:
                found[index] = message.id
        post.message_ids = [found[index] for index in sorted(found)]


def _may_show(guild: discord.Guild, post: Post, line: Line) -> bool:
    destination = guild.get_channel_or_thread(post.destination_id)
    if not post.message_ids and (line.deadline < time.time() or (destination and cannot_post(destination))):
        return False
    return line.output is not Output.MIRROR or is_within_audience(
        destination, guild.get_channel_or_thread(line.channel_id)
    )
