"""What every command, button and form shares: private answers, and one way to report an error."""

from __future__ import annotations

import io
import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import discord
from discord import app_commands, ui

from khichdi.errors import KhichdiError
from khichdi.model.languages import LANGUAGE_NAMES
from khichdi.worker.store.tables import OPERATOR

if TYPE_CHECKING:
    from khichdi.bot.discord.client import Bot

log = logging.getLogger(__name__)

Interaction: TypeAlias = discord.Interaction["Bot"]
_Command = TypeVar("_Command")


LANGUAGE_CHOICES = [app_commands.Choice(name=name, value=code) for code, name in LANGUAGE_NAMES.items()]


def works_anywhere(command: _Command) -> _Command:
    """Also as a user install: in direct messages, and in servers that the bot is not in."""
    installed = app_commands.allowed_installs(guilds=True, users=True)(command)
    return app_commands.allowed_contexts(guilds=True, dms=True, private_channels=True)(installed)


def server_id_of(interaction: Interaction) -> int:
    """Outside the bot's own servers there are no moderators, so the operator stands in."""
    guild_id = interaction.guild_id
    return guild_id if guild_id and interaction.client.get_guild(guild_id) else OPERATOR


def server_of(interaction: Interaction) -> discord.Guild:
    if not (guild := interaction.client.get_guild(interaction.guild_id or 0)):
        raise KhichdiError("That works only in a server that the bot has joined.")
    return guild


async def whisper(interaction: discord.Interaction[Any], text: str | None = None, **extras: Any) -> None:
    if interaction.response.is_done():
        await interaction.followup.send(text or "", ephemeral=True, **extras)
    else:
        await interaction.response.send_message(text, ephemeral=True, **extras)


async def explain(interaction: discord.Interaction[Any], error: BaseException) -> None:
    if isinstance(error, app_commands.CommandInvokeError):
        error = error.original
    if not isinstance(error, KhichdiError):
        log.error("An interaction failed.", exc_info=error)
        error = KhichdiError("Something went wrong in the bot: try again, and tell its owner if it goes on.")
    await whisper(interaction, str(error))


async def guarded(interaction: Interaction, action: Callable[[Interaction], Awaitable[None]]) -> None:
    """Buttons and menus get the rate limit and error handling that commands get from the tree."""
    try:
        interaction.client.limits.spend_on_command(interaction.user.id, interaction.guild_id)
        await action(interaction)
    except Exception as error:
        await explain(interaction, error)


class Form(ui.Modal):
    def __init__(self, title: str) -> None:
        super().__init__(title=title, timeout=3_600)
        self._inputs: dict[str, ui.TextInput[Form]] = {}

    def ask(self, name: str, label: str, hint: str | None, limit: int, value: str = "", required: bool = False) -> None:
        style = discord.TextStyle.paragraph if limit > 100 else discord.TextStyle.short
        self._inputs[name] = ui.TextInput(
            custom_id=name, style=style, default=value or None, max_length=limit, required=required
        )
        self.add_item(ui.Label(text=label, description=hint, component=self._inputs[name]))

    @property
    def answers(self) -> dict[str, str]:
        return {name: field.value.strip() for name, field in self._inputs.items()}

    async def on_error(self, interaction: discord.Interaction[Any], error: Exception) -> None:  # type: ignore[override]
        await explain(interaction, error)


def stateless_view(*items: ui.Item[Any]) -> ui.View:
    """For dynamic items, which carry all their state. discord.py does not keep a stopped view."""
    view = ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()
    return view


def text_file(text: str, name: str) -> discord.File:
    return discord.File(io.BytesIO(text.encode(errors="replace")), name)
