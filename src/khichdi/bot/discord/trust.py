"""Whose corrections may train the model: servers that the bot's owner manages, or has named."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

import discord

from khichdi.worker.store.tables import Server

if TYPE_CHECKING:
    from khichdi.bot.discord.client import Bot


async def server_with_trust(bot: Bot, server_id: int) -> Server:
    """Discord is asked when the answer matters, rather than of every server at every start."""
    if not (guild := bot.get_guild(server_id)):
        return await bot.store.ask(bot.store.servers.get, server_id)
    changes: dict[str, object] = {"name": guild.name}
    with contextlib.suppress(discord.HTTPException):
        changes["is_managed_by_owner"] = await _is_managed_by(guild, bot.operator_ids)
    return await bot.store.ask(bot.store.servers.change, server_id, **changes)


async def _is_managed_by(guild: discord.Guild, user_ids: set[int]) -> bool:
    if guild.owner_id in user_ids:
        return True
    for user_id in user_ids:
        with contextlib.suppress(discord.NotFound):
            if (await guild.fetch_member(user_id)).guild_permissions.manage_guild:
                return True
    return False
