"""Logging in, with a plain sentence for each way in which that fails."""

import asyncio
import contextlib
import logging

import aiohttp
import discord
import yarl
from discord.gateway import DiscordWebSocket

from khichdi.bot.discord.client import Bot
from khichdi.bot.discord.permissions import NO_INTENT, invite_link
from khichdi.errors import KhichdiError
from khichdi.settings import Settings
from khichdi.worker.service import Service, repeat

log = logging.getLogger(__name__)

BAD_TOKEN = "Discord refused DISCORD_TOKEN: reset it under Bot in the Discord Developer Portal, and set the new one."
UNREACHABLE = "Discord cannot be reached: check this machine's network."

_BAD_TOKEN_CLOSE_CODE = 4004
_UPKEEP_SECONDS = 2
_DRAIN_SECONDS = 5
_LOGIN_RETRY_SECONDS = 30


async def serve(settings: Settings, stop: asyncio.Event) -> None:
    assert settings.discord_token
    prepare_library(settings)
    async with Service.running(settings) as service:
        reads_messages = True
        while not stop.is_set():
            try:
                await _run(Bot(service, reads_messages), settings.discord_token.get_secret_value(), stop)
            except discord.PrivilegedIntentsRequired:
                log.warning(NO_INTENT)
                reads_messages = False
            except discord.LoginFailure:
                raise KhichdiError(BAD_TOKEN) from None
            except discord.ConnectionClosed as error:
                if error.code == _BAD_TOKEN_CLOSE_CODE:
                    raise KhichdiError(BAD_TOKEN) from None
                raise
            except (OSError, aiohttp.ClientError, discord.DiscordServerError, discord.GatewayNotFound):
                log.warning("%s Trying again in %d seconds.", UNREACHABLE, _LOGIN_RETRY_SECONDS)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), _LOGIN_RETRY_SECONDS)


def prepare_library(settings: Settings) -> None:
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    if settings.discord_api_url:
        discord.http.Route.BASE = settings.discord_api_url.rstrip("/")


async def _run(bot: Bot, token: str, stop: asyncio.Event) -> None:
    async with bot:
        await bot.login(token)
        if bot.service.settings.discord_api_url:  # discord.py otherwise goes back to Discord's own gateway
            DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL((await bot.http.get_bot_gateway())[1])
        assert bot.application_id
        log.info("Logged in as %s. Invite it with %s", bot.user, invite_link(bot.application_id))
        connection = asyncio.create_task(bot.connect())
        others = [asyncio.create_task(stop.wait()), asyncio.create_task(repeat(bot.upkeep, _UPKEEP_SECONDS))]
        try:
            await asyncio.wait([connection, *others], return_when=asyncio.FIRST_COMPLETED)
            if connection.done():
                connection.result()
            await _drain(bot)
        finally:
            for task in others:
                task.cancel()


async def _drain(bot: Bot) -> None:
    """What is not posted in this time stays in the outbox for the next start."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            while not (bot.service.queue.is_idle and bot.sender.is_idle):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
