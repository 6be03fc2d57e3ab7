"""`/setup`: all of a server's settings in one panel."""

from collections.abc import Awaitable, Callable
from typing import Any, Self

import discord
from discord import app_commands, ui

from khichdi.bot.discord.cogs.base import Cog
from khichdi.bot.discord.cogs.channels import channel_of, describe, set_automatic, set_flags
from khichdi.bot.discord.interactions import Interaction, guarded, server_of
from khichdi.bot.discord.permissions import cannot_post, refuse_if, require
from khichdi.bot.discord.rendering import shortened
from khichdi.worker.store.tables import Channel, Server

_CHAT_CHANNELS = [
    discord.ChannelType.text,
    discord.ChannelType.news,
    discord.ChannelType.forum,
    discord.ChannelType.voice,
]
_TEXT_CHANNELS = [discord.ChannelType.text, discord.ChannelType.news]

# Takes the channel or role that was picked, if any.
_Change = Callable[[Interaction, Any], Awaitable[None]]


class Setup(Cog):
    @app_commands.command()
    @app_commands.default_permissions(manage_guild=True)
    async def setup(self, interaction: Interaction) -> None:
        """Set khichdi up for this server."""
        require(interaction.user, "manage_guild")
        await interaction.response.send_message(
            view=await _Panel.open(interaction, channel_of(interaction)), ephemeral=True
        )


class _Panel(ui.LayoutView):
    """Every change is saved at once, and the panel is drawn anew."""

    def __init__(self, channel: discord.abc.GuildChannel, chosen: Channel, server: Server, summary: str) -> None:
        super().__init__(timeout=900)
        self._channel, self._chosen, self._server = channel, chosen, server
        self.add_item(
            ui.Container(
                ui.TextDisplay(f"## Set up khichdi\n{summary}"),
                ui.Separator(),
                ui.TextDisplay("**1. Choose a channel**, and what happens to the Hindi in it and its threads."),
                ui.ActionRow(self._channel_menu("channel", "Channel", channel.id, self._choose, _CHAT_CHANNELS)),
                ui.ActionRow(
                    self._switch("automatic", "Translate automatically", chosen.is_automatic, self._toggle_automatic),
                    self._switch("flags", "Translate on a flag reaction", chosen.answers_flags, self._toggle_flags),
                ),
                ui.ActionRow(
                    self._channel_menu(
                        "mirror", "Mirror channel, instead of replies", chosen.mirror_id, self._set_mirror
                    )
                ),
                ui.Separator(),
                ui.TextDisplay("**2. Swearing** in the bot's public posts."),
                ui.ActionRow(
                    self._switch("swearing", "Mask swearing", not server.keeps_swearing, self._toggle_swearing)
                ),
                ui.Separator(),
                ui.TextDisplay(
                    "**3. Corrections**: where moderators review them, who needs no review, and where reports go."
                ),
                ui.ActionRow(
                    self._channel_menu("review", "Review channel", server.review_channel_id, self._set_review)
                ),
                ui.ActionRow(self._role_menu()),
                ui.ActionRow(
                    self._channel_menu("report", "Report channel", server.report_channel_id, self._set_report)
                ),
            )
        )

    @classmethod
    async def open(cls, interaction: Interaction, channel: discord.abc.GuildChannel) -> Self:
        bot, member = interaction.client, interaction.user
        assert isinstance(member, discord.Member)
        server = await bot.store.ask(bot.store.servers.get, channel.guild.id)
        active = [
            describe(*each)
            for each in bot.preferences.in_server(channel.guild)
            if each[0].permissions_for(member).view_channel
        ]
        summary = (
            shortened("\n".join(active), 3_000)
            or "No channel is translated automatically yet. `/translate` works everywhere."
        )
        return cls(channel, bot.preferences.of(channel) or Channel(id=channel.id, server_id=server.id), server, summary)

    def _wire(self, item: Any, change: _Change) -> Any:
        async def apply(interaction: Interaction) -> None:
            require(interaction.user, "manage_guild")
            picked = next(iter(getattr(item, "values", ())), None)
            await change(interaction, picked and (server_of(interaction).get_channel(picked.id) or picked))
            panel = await _Panel.open(interaction, self._channel)
            self.stop()
            await interaction.response.edit_message(view=panel)

        item.callback = lambda interaction: guarded(interaction, apply)
        return item

    def _switch(self, name: str, label: str, is_on: bool, change: _Change) -> Any:
        style = discord.ButtonStyle.success if is_on else discord.ButtonStyle.secondary
        return self._wire(
            ui.Button(label=f"{label}: {'on' if is_on else 'off'}", style=style, custom_id=f"setup:{name}"), change
        )

    def _channel_menu(
        self,
        name: str,
        placeholder: str,
        current: int | None,
        change: _Change,
        kinds: list[discord.ChannelType] = _TEXT_CHANNELS,
    ) -> Any:
        chosen = list(filter(None, [self._channel.guild.get_channel(current or 0)]))
        menu: ui.ChannelSelect[Self] = ui.ChannelSelect(
            custom_id=f"setup:{name}", placeholder=placeholder, channel_types=kinds, min_values=0, default_values=chosen
        )
        return self._wire(menu, change)

    def _role_menu(self) -> Any:
        chosen = list(filter(None, [self._channel.guild.get_role(self._server.trusted_role_id or 0)]))
        menu: ui.RoleSelect[Self] = ui.RoleSelect(
            custom_id="setup:role",
            placeholder="Role whose corrections need no review",
            min_values=0,
            default_values=chosen,
        )
        return self._wire(menu, self._set_role)

    async def _choose(self, interaction: Interaction, channel: discord.abc.GuildChannel | None) -> None:
        self._channel = channel or self._channel

    async def _toggle_automatic(self, interaction: Interaction, _: None) -> None:
        await set_automatic(interaction, self._channel, not self._chosen.is_automatic)

    async def _toggle_flags(self, interaction: Interaction, _: None) -> None:
        await set_flags(interaction, self._channel, not self._chosen.answers_flags)

    async def _set_mirror(self, interaction: Interaction, mirror: discord.TextChannel | None) -> None:
        await set_automatic(interaction, self._channel, bool(mirror) or self._chosen.is_automatic, mirror)

    async def _toggle_swearing(self, interaction: Interaction, _: None) -> None:
        await self._save(interaction, keeps_swearing=not self._server.keeps_swearing)

    async def _set_review(self, interaction: Interaction, channel: discord.TextChannel | None) -> None:
        refuse_if(cannot_post(channel, "embed_links") if channel else None)
        await self._save(interaction, review_channel_id=channel and channel.id)

    async def _set_role(self, interaction: Interaction, role: discord.Role | None) -> None:
        await self._save(interaction, trusted_role_id=role and role.id)

    async def _set_report(self, interaction: Interaction, channel: discord.TextChannel | None) -> None:
        refuse_if(cannot_post(channel, "embed_links", "attach_files") if channel else None)
        await self._save(interaction, report_channel_id=channel and channel.id)

    async def _save(self, interaction: Interaction, **changes: object) -> None:
        store = interaction.client.store
        await store.ask(store.servers.change, self._server.id, name=self._channel.guild.name, **changes)
