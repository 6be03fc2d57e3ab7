"""`/auto` and `/flags`: what the bot does unasked in a channel and its threads."""

import discord
from discord import app_commands

from khichdi.bot.discord.cogs.base import Cog
from khichdi.bot.discord.interactions import Interaction, server_of, whisper
from khichdi.bot.discord.permissions import NO_INTENT, cannot_post, cannot_translate, refuse_if, require
from khichdi.worker.store.tables import Channel

_MANAGERS = discord.Permissions(manage_channels=True)


class Channels(Cog):
    auto = app_commands.Group(
        name="auto", description="Translate this channel automatically.", default_permissions=_MANAGERS
    )
    flags = app_commands.Group(name="flags", description="Translate on a flag reaction.", default_permissions=_MANAGERS)

    @auto.command(name="on")
    @app_commands.describe(mirror="Post the translations in this channel, rather than as replies")
    async def auto_on(self, interaction: Interaction, mirror: discord.TextChannel | None = None) -> None:
        """Translate the Hindi in this channel and its threads."""
        await set_automatic(interaction, channel_of(interaction), True, mirror)
        await self._show(interaction)

    @auto.command(name="off")
    async def auto_off(self, interaction: Interaction) -> None:
        """Stop translating this channel and its threads."""
        await set_automatic(interaction, channel_of(interaction), False)
        await self._show(interaction)

    @auto.command(name="status")
    async def auto_status(self, interaction: Interaction) -> None:
        """Show what the bot does in this channel."""
        await self._show(interaction)

    @flags.command(name="on")
    async def flags_on(self, interaction: Interaction) -> None:
        """Post a translation when someone reacts with 🇬🇧 or 🇺🇸 here."""
        await set_flags(interaction, channel_of(interaction), True)
        await self._show(interaction)

    @flags.command(name="off")
    async def flags_off(self, interaction: Interaction) -> None:
        """Ignore flag reactions here."""
        await set_flags(interaction, channel_of(interaction), False)
        await self._show(interaction)

    async def _show(self, interaction: Interaction) -> None:
        channel = channel_of(interaction)
        chosen = self.bot.preferences.of(channel)
        problem = self.bot.service.queue.problem if chosen and chosen.is_automatic else None
        await whisper(interaction, "\n".join(filter(None, (describe(channel, chosen), problem))))


async def set_automatic(
    interaction: Interaction,
    channel: discord.abc.GuildChannel,
    is_on: bool,
    mirror: discord.abc.GuildChannel | None = None,
) -> None:
    for managed in filter(None, (channel, mirror)):
        require(interaction.user, "manage_channels", managed)
    mirror_id = mirror.id if mirror else None
    if is_on:
        refuse_if(cannot_translate(channel, mirror_id) if interaction.client.intents.message_content else NO_INTENT)
    await interaction.client.preferences.change(channel, is_automatic=is_on, mirror_id=mirror_id)


async def set_flags(interaction: Interaction, channel: discord.abc.GuildChannel, is_on: bool) -> None:
    require(interaction.user, "manage_channels", channel)
    if is_on:
        refuse_if(cannot_post(channel) if interaction.client.intents.message_content else NO_INTENT)
    await interaction.client.preferences.change(channel, answers_flags=is_on)


def describe(channel: discord.abc.GuildChannel, chosen: Channel | None) -> str:
    if not chosen or not chosen.is_automatic:
        output, problem = "automatic translation is off", None
    else:
        output = f"translations go to <#{chosen.mirror_id}>" if chosen.mirror_id else "Hindi gets a reply in English"
        problem = cannot_translate(channel, chosen.mirror_id)
    flags = "on" if chosen and chosen.answers_flags else "off"
    return f"In {channel.mention} {output}, and flag reactions are {flags}." + (f" ⚠️ {problem}" if problem else "")


def channel_of(interaction: Interaction) -> discord.abc.GuildChannel:
    here = interaction.channel
    channel = server_of(interaction).get_channel(
        here.parent_id if isinstance(here, discord.Thread) else interaction.channel_id or 0
    )
    assert channel
    return channel
