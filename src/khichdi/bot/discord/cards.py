"""A correction as a card for moderators, with its Approve, Edit and Reject buttons."""

import re
from typing import Any, Self

import discord
from discord import ui

from khichdi.bot.discord.audience import can_read
from khichdi.bot.discord.correcting import MAX_INPUT_CHARACTERS
from khichdi.bot.discord.interactions import Form, Interaction, guarded, server_of, stateless_view
from khichdi.bot.discord.permissions import require
from khichdi.bot.discord.rendering import plain
from khichdi.errors import KhichdiError
from khichdi.model.languages import LANGUAGE_NAMES
from khichdi.worker.store.corrections import TEXT_LIMITS
from khichdi.worker.store.tables import Correction, State

MODERATING = "manage_messages"

_LABELS = {
    "source": "Message",
    "target": "Should read",
    "word": "Word",
    "meaning": "Meaning",
    "example": "Example",
    "example_translation": "Example, translated",
}
_COLOURS = {State.PENDING: 0xE0A526, State.APPROVED: 0x23706B, State.REJECTED: 0x8A8178}
_STYLES = {
    "approve": discord.ButtonStyle.success,
    "edit": discord.ButtonStyle.secondary,
    "reject": discord.ButtonStyle.danger,
}
_MAX_FIELD_LENGTH = 1_024


def card(correction: Correction, shows_text: bool = True) -> dict[str, Any]:
    """The embed and the view of a message."""
    embed = discord.Embed(title=f"Correction {correction.id}: {correction.state}", colour=_COLOURS[correction.state])
    embed.description = f"Into {LANGUAGE_NAMES[correction.language]}, from <@{correction.author_id}>"
    if not shows_text:
        embed.description += ", of a message that not everyone here can see. `/review` shows it to those who can."
        return {"embed": embed, "view": None}
    for field, label in _LABELS.items():
        if text := getattr(correction, field):
            embed.add_field(name=label, value=plain(text, _MAX_FIELD_LENGTH), inline=field in ("word", "meaning"))
    buttons = (ReviewButton(action, correction.id) for action in _STYLES)
    return {"embed": embed, "view": stateless_view(*buttons) if correction.state is State.PENDING else None}


def may_review(member: discord.User | discord.Member, correction: Correction) -> bool:
    return isinstance(member, discord.Member) and (not correction.channel_id or can_read(member, correction.channel_id))


async def next_for(interaction: Interaction) -> dict[str, Any]:
    """The oldest pending correction that this moderator may see, as a message."""
    store = interaction.client.store
    pending = await store.ask(store.corrections.pending, server_of(interaction).id)
    if visible := [correction for correction in pending if may_review(interaction.user, correction)]:
        return {"content": f"{len(visible)} to review.", **card(visible[0])}
    return {"content": "No correction awaits your review.", "embed": None, "view": None}


class ReviewButton(ui.DynamicItem[ui.Button[ui.View]], template=r"review:(?P<action>approve|edit|reject):(?P<id>\d+)"):
    def __init__(self, action: str, correction_id: int) -> None:
        super().__init__(
            ui.Button(label=action.title(), style=_STYLES[action], custom_id=f"review:{action}:{correction_id}")
        )
        self._action, self._correction_id = action, correction_id

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match["action"], int(match["id"]))

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        await guarded(interaction, self._act)

    async def _act(self, interaction: Interaction) -> None:
        correction = await _reviewable(interaction, self._correction_id)
        if self._action == "edit":
            await interaction.response.send_modal(_EditForm(correction))
        else:
            await _decide(interaction, correction, State.APPROVED if self._action == "approve" else State.REJECTED)


class _EditForm(Form):
    def __init__(self, correction: Correction) -> None:
        super().__init__("Edit and approve")
        self._correction_id = correction.id
        for field, label in _LABELS.items():
            if field != "source" and (field != "target" or correction.source):
                limit = min(TEXT_LIMITS[field], MAX_INPUT_CHARACTERS)
                self.ask(field, label, None, limit, getattr(correction, field)[:limit])

    async def on_submit(self, interaction: discord.Interaction[Any]) -> None:
        await _decide(interaction, await _reviewable(interaction, self._correction_id), State.APPROVED, **self.answers)


async def _reviewable(interaction: Interaction, correction_id: int) -> Correction:
    store = interaction.client.store
    require(interaction.user, MODERATING)
    correction = await store.ask(store.corrections.get, correction_id, server_of(interaction).id)
    if not may_review(interaction.user, correction):
        raise KhichdiError("That correction is of a message in a channel that you cannot read.")
    return correction


async def _decide(interaction: Interaction, correction: Correction, state: State, **edits: str) -> None:
    bot = interaction.client
    decided = await bot.store.ask(bot.store.corrections.decide, correction.id, correction.server_id, state, **edits)
    await bot.service.refresh()
    is_in_review = interaction.message and interaction.message.flags.ephemeral
    await interaction.response.edit_message(**(await next_for(interaction) if is_in_review else card(decided)))
    await bot.announcer.announce()
