"""The bot: its parts, its cogs, and the limits on every user and server."""

from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from khichdi.bot.discord.announcer import Announcer
from khichdi.bot.discord.buttons import PostButton
from khichdi.bot.discord.cards import ReviewButton
from khichdi.bot.discord.cogs.about import About
from khichdi.bot.discord.cogs.automatic import Automatic
from khichdi.bot.discord.cogs.channels import Channels
from khichdi.bot.discord.cogs.glossary import Glossary
from khichdi.bot.discord.cogs.learning import Learning
from khichdi.bot.discord.cogs.privacy import Privacy
from khichdi.bot.discord.cogs.recovery import Recovery
from khichdi.bot.discord.cogs.setup import Setup
from khichdi.bot.discord.cogs.translate import Translate
from khichdi.bot.discord.interactions import Interaction, explain
from khichdi.bot.discord.pacing import Pacer
from khichdi.bot.discord.preferences import Preferences
from khichdi.bot.discord.relay import Relay
from khichdi.bot.discord.sender import Sender
from khichdi.bot.limits import RateLimit, RateLimitedError
from khichdi.worker.pulse import Pulse
from khichdi.worker.service import Service
from khichdi.worker.store.tables import OPERATOR

_COGS = (Translate, Automatic, Recovery, Channels, Setup, Learning, Glossary, Privacy, About)


class Limits:
    def __init__(self) -> None:
        self._user_commands = RateLimit(40, 60, "requests from you")
        self._server_commands = RateLimit(600, 60, "requests from this server")
        self._user_chat = RateLimit(600, 600, "messages from you")
        self._server_chat = RateLimit(3_000, 60, "messages from this server")

    def spend_on_command(self, user_id: int, server_id: int | None) -> None:
        self._user_commands.spend(user_id)
        if server_id:
            self._server_commands.spend(server_id)

    def spend_on_chat(self, user_id: int, server_id: int) -> None:
        self._user_chat.spend(user_id)
        self._server_chat.spend(server_id)


class _Tree(app_commands.CommandTree["Bot"]):
    async def interaction_check(self, interaction: Interaction) -> bool:
        try:
            self.client.limits.spend_on_command(interaction.user.id, interaction.guild_id)
        except RateLimitedError as error:
            await explain(interaction, error)
            return False
        return True

    async def on_error(self, interaction: Interaction, error: app_commands.AppCommandError) -> None:
        await explain(interaction, error)


class Bot(commands.AutoShardedBot):
    def __init__(self, service: Service, reads_messages: bool = True) -> None:
        shards: dict[str, Any] = {"shard_count": service.settings.shard_count, "shard_ids": service.settings.shard_ids}
        super().__init__(
            command_prefix=(),
            help_command=None,
            tree_cls=_Tree,
            intents=discord.Intents(
                guilds=True, guild_messages=True, guild_reactions=True, message_content=reads_messages
            ),
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            max_messages=None,
            guild_ready_timeout=0.5,
            **shards,
        )
        self.service = service
        self.store = service.store
        self.limits = Limits()
        self.preferences = Preferences(self.store)
        self.sender = Sender(self, self.store, Pacer(service.settings.own_requests_per_second))
        self.relay = Relay(service, self.sender)
        self.announcer = Announcer(self, self.store, self.sender)
        self._pulse = Pulse(service.settings.data_dir, "bot")
        self.operator_ids: set[int] = set()
        service.served_servers = lambda: [OPERATOR, *(guild.id for guild in self.guilds)]

    async def setup_hook(self) -> None:
        assert self.application
        team = self.application.team.members if self.application.team else []
        managers = {member.id for member in team if member.role is not discord.TeamMemberRole.read_only}
        self.operator_ids = managers or {self.application.owner.id}
        await self.preferences.load_channels()
        await self.preferences.load_opt_outs()
        self.add_dynamic_items(PostButton, ReviewButton)
        for cog in _COGS:
            await self.add_cog(cog(self))
        if 0 in (self.shard_ids or [0]):
            await self.tree.sync()

    async def on_message(self, message: discord.Message) -> None:
        """There are no prefix commands to look for."""

    async def upkeep(self) -> None:
        """Catch up with what other processes wrote to the store, and retry what failed."""
        if self.is_ready():
            self._pulse()
            await self.preferences.load_opt_outs()
            await self.sender.resume()
            await self.announcer.announce()
            await self.announcer.post_reports()
