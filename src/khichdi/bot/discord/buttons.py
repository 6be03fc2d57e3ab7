"""The buttons under a translation. Their ids name the post, so they work after a restart."""

import re
from typing import Any, Self

import discord
from discord import ui

from khichdi.bot.discord.correcting import offer_correction
from khichdi.bot.discord.interactions import Interaction, guarded, stateless_view, whisper
from khichdi.errors import KhichdiError


class PostButton(
    ui.DynamicItem[ui.Button[ui.View]], template=r"(?P<action>correct|remove):(?P<post>\w+):(?P<part>\d+)"
):
    def __init__(self, action: str, post_id: str, part: int) -> None:
        super().__init__(ui.Button(label=action.title(), custom_id=f"{action}:{post_id}:{part}"))
        self._action, self._post_id = action, post_id

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match["action"], match["post"], int(match["part"]))

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        await guarded(interaction, self._correct if self._action == "correct" else self._remove)

    async def _correct(self, interaction: Interaction) -> None:
        await offer_correction(interaction, self._post_id)

    async def _remove(self, interaction: Interaction) -> None:
        bot = interaction.client
        if not (destinations := await bot.store.ask(bot.store.outbox.remove, self._post_id, interaction.user.id)):
            days = bot.service.settings.keep_messages_days
            raise KhichdiError(
                f"Only its author can remove a translation, for {days:g} days; a moderator can delete it."
            )
        await whisper(interaction, "Your translation is removed. `/privacy` can stop them all.")
        bot.sender.wake(*destinations)


def post_buttons(post_id: str, part: int, is_removable: bool) -> ui.View:
    actions = ("correct", "remove") if is_removable else ("correct",)
    return stateless_view(*(PostButton(action, post_id, part) for action in actions))


def post_part_of(message: discord.Message, post_id: str) -> int | None:
    """Which part of that post the message is, if it is one."""
    for button in (child for row in message.components for child in getattr(row, "children", ())):
        before, _, part = (button.custom_id or "").rpartition(":")
        if before == f"correct:{post_id}":
            return int(part)
    return None
