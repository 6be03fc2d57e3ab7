"""Channel settings and opt-outs, in memory, because every message is checked against them."""

from typing import Any

import discord

from khichdi.worker.store import Store
from khichdi.worker.store.tables import Channel


class Preferences:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._channels: dict[int, Channel] = {}
        self.opted_out: set[int] = set()

    async def load_channels(self) -> None:
        self._channels = {channel.id: channel for channel in await self._store.ask(self._store.servers.channels)}

    async def load_opt_outs(self) -> None:
        """Another shard may have taken someone's opt-out."""
        self.opted_out = await self._store.ask(self._store.people.opted_out)

    def of(self, channel: discord.abc.Snowflake) -> Channel | None:
        """A thread follows its parent."""
        return self._channels.get(channel.parent_id if isinstance(channel, discord.Thread) else channel.id)

    def in_server(self, guild: discord.Guild) -> list[tuple[discord.abc.GuildChannel, Channel]]:
        found = ((channel, self._channels.get(channel.id)) for channel in guild.channels)
        return [
            (channel, chosen) for channel, chosen in found if chosen and (chosen.is_automatic or chosen.answers_flags)
        ]

    async def change(self, channel: discord.abc.GuildChannel, **changes: Any) -> None:
        change = self._store.servers.change_channel
        self._channels[channel.id] = await self._store.ask(change, channel.guild.id, channel.id, **changes)

    async def set_opt_out(self, user_id: int, is_out: bool) -> None:
        await self._store.ask(self._store.people.set_opt_out, user_id, is_out)
        await self.load_opt_outs()

    def may_translate(self, message: discord.Message) -> bool:
        is_from_a_person = not (message.author.bot or message.webhook_id or message.is_system())
        return is_from_a_person and bool(message.content) and message.author.id not in self.opted_out
