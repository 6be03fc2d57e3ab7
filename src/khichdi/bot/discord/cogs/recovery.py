"""Catching up after the bot was away: open lines, missed edits and deletes, servers joined and left."""

import asyncio
import contextlib
import logging
import time
from collections import defaultdict

import discord

from khichdi.bot.discord.cogs.base import Cog

log = logging.getLogger(__name__)

_RECHECKED_SECONDS = 24 * 3600
_RECHECKED_MESSAGES = 500


class Recovery(Cog):
    @Cog.listener()
    async def on_shard_ready(self, shard_id: int) -> None:
        """Also after a lost session, whose events Discord does not replay."""
        guild_ids = {guild.id for guild in self.bot.guilds if guild.shard_id == shard_id}
        log.info("Shard %d is ready, in %d servers.", shard_id, len(guild_ids))
        await self.bot.service.refresh()
        lines = [line for line in await self.store.ask(self.store.outbox.open_lines) if line.server_id in guild_ids]
        await asyncio.gather(
            *map(self.bot.relay.translate, lines),
            self._follow_missed_changes(guild_ids),
            self._note_departures(shard_id, guild_ids),
        )

    @Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.store.ask(self.store.servers.change, guild.id, name=guild.name, left_at=None)
        await self.bot.preferences.load_channels()

    @Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self.store.ask(self.store.servers.mark_presence, (), [guild.id])

    async def _note_departures(self, shard_id: int, present: set[int]) -> None:
        known = {server.id for server in await self.store.ask(self.store.servers.all)}
        ours = {server_id for server_id in known if (server_id >> 22) % (self.bot.shard_count or 1) == shard_id}
        await self.store.ask(self.store.servers.mark_presence, present, ours - present)

    async def _follow_missed_changes(self, guild_ids: set[int]) -> None:
        posted = defaultdict(set)
        for channel_id, message_id in await self.store.ask(
            self.store.outbox.posted_messages, time.time() - _RECHECKED_SECONDS
        ):
            posted[channel_id].add(message_id)
        for channel_id, message_ids in posted.items():
            channel = self.bot.get_channel(channel_id)
            if (
                isinstance(channel, discord.TextChannel | discord.Thread | discord.VoiceChannel)
                and channel.guild.id in guild_ids
            ):
                with contextlib.suppress(discord.HTTPException):
                    await self._recheck(channel, message_ids)

    async def _recheck(
        self, channel: discord.TextChannel | discord.Thread | discord.VoiceChannel, posted: set[int]
    ) -> None:
        # Without this permission Discord answers with an empty history, as if all were deleted.
        if not channel.permissions_for(channel.guild.me).read_message_history:
            return
        history = channel.history(limit=_RECHECKED_MESSAGES, after=discord.Object(min(posted) - 1), oldest_first=False)
        found = {message.id: message async for message in history}
        oldest_seen = min(found) if len(found) == _RECHECKED_MESSAGES else 0
        edited = [
            found[each] for each in posted & found.keys() if found[each].edited_at and self.bot.intents.message_content
        ]
        deleted = [each for each in posted - found.keys() if each > oldest_seen]
        await asyncio.gather(self.bot.relay.follow_deletes(deleted), *map(self.bot.relay.follow_edit, edited))
