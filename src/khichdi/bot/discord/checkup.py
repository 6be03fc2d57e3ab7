"""Checking the token, the intent and the permissions, without using up a gateway login."""

import aiohttp
import discord

from khichdi.bot.discord.launch import BAD_TOKEN, UNREACHABLE, prepare_library
from khichdi.bot.discord.permissions import LEAST, NO_INTENT, invite_link
from khichdi.errors import KhichdiError
from khichdi.settings import Settings


async def check_discord(settings: Settings) -> str:
    assert settings.discord_token
    prepare_library(settings)
    async with discord.Client(intents=discord.Intents(guilds=True)) as client:
        try:
            await client.login(settings.discord_token.get_secret_value())
            guilds = await client.http.get_guilds(limit=200, with_counts=False)
        except discord.LoginFailure:
            raise KhichdiError(BAD_TOKEN) from None
        except (OSError, aiohttp.ClientError, discord.HTTPException):
            raise KhichdiError(UNREACHABLE) from None
        assert client.application
        flags, link = client.application.flags, invite_link(client.application.id)
    if not (flags.gateway_message_content or flags.gateway_message_content_limited):
        raise KhichdiError(NO_INTENT)
    for guild in guilds:
        held = discord.Permissions(int(guild.get("permissions", 0)))
        if not held.administrator and not held.is_superset(LEAST):
            raise KhichdiError(
                f"The bot's role in server {guild['id']} lacks a permission: invite it again with {link}"
            )
    return f"The token and the intent are fine, and so is its role in {len(guilds)} servers. Invite it with {link}"
