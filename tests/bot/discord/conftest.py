from contextlib import asynccontextmanager

import discord
import pytest
import simcord

from khichdi.bot.discord import pacing
from khichdi.bot.discord.client import Bot
from khichdi.errors import KhichdiError


class World:
    """A simulated server, around the real bot, queue, worker and model."""

    def __init__(self, env, name="Adda"):
        self.env = env
        self.bot.operator_ids = {1}  # the simulator makes the bot its own owner
        self.guild = env.create_guild(name)
        self.general = self.guild.create_text_channel("general")
        self.admin = self.member("admin", manage_guild=True, manage_channels=True, manage_messages=True)
        self.asha, self.ravi = self.member("asha"), self.member("ravi")

    @property
    def bot(self):
        return self.env.bot

    def member(self, name, *roles, **permissions):
        own = [self.guild.create_role(name, permissions=discord.Permissions(**permissions))] if permissions else []
        return self.guild.add_member(self.env.create_user(name), roles=[*roles, *own])

    def private_channel(self, name, *readers):
        shown = discord.PermissionOverwrite(view_channel=True)
        overwrites = {self.guild.default_role: discord.PermissionOverwrite(view_channel=False)}
        return self.guild.create_text_channel(
            name, overwrites=overwrites | dict.fromkeys([self.bot.user, *readers], shown)
        )

    def posts(self, channel=None):
        history = (channel or self.general).history()
        return [message for message in history if message.author.id == self.bot.user.id and not message.is_system()]

    def texts(self, channel=None):
        return [message.content for message in self.posts(channel)]

    async def automatic(self, channel=None, **options):
        return said(await self.admin.slash(channel or self.general, "auto on", **options))

    async def set_up(self, name, *values):
        panel = (await self.admin.slash(self.general, "setup")).response
        if values:
            return await self.admin.select(panel, values, custom_id=f"setup:{name}")
        return await self.admin.click(panel, custom_id=f"setup:{name}")

    async def restart(self):
        await self.env.restart_bot(Bot(self.bot.service))


def answer(result):
    return result.followups[-1] if result.followups else result.response


def said(result):
    return answer(result).content


@asynccontextmanager
async def simulated(service, **options):
    env = simcord.Env(Bot(service, **options), shard_count=1, settle_timeout=30)
    await env.start()
    try:
        yield World(env)
    finally:
        await env.shutdown()
    assert [error for error in env.errors if not isinstance(getattr(error, "original", error), KhichdiError)] == []


@pytest.fixture(autouse=True)
def quick_pacing(monkeypatch):
    """The simulator has no rate limits. The real pace is tested against the stand-in, which has."""
    monkeypatch.setattr(pacing, "_WINDOW_SECONDS", 0.001)


@pytest.fixture(autouse=True)
def no_error_is_swallowed(caplog):
    yield
    assert [record.exc_text for record in caplog.get_records("call") if record.levelname == "ERROR"] == []


@pytest.fixture
async def world(service):
    async with simulated(service) as world:
        yield world
