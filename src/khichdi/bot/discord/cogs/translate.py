"""Translation for someone who asks: `/translate`, the message menu, `/catchup` and `/language`."""

import secrets
from collections.abc import Sequence

import discord
from discord import app_commands

from khichdi.bot.discord.buttons import post_buttons
from khichdi.bot.discord.cogs.base import Cog
from khichdi.bot.discord.interactions import (
    LANGUAGE_CHOICES,
    Interaction,
    server_id_of,
    server_of,
    whisper,
    works_anywhere,
)
from khichdi.bot.discord.parts import split_message
from khichdi.bot.discord.permissions import NO_INTENT, lacking, refuse_if
from khichdi.bot.discord.rendering import Said, marked, render_list
from khichdi.errors import KhichdiError
from khichdi.model.abuse import mask_swearing
from khichdi.model.languages import LANGUAGE_NAMES, require_target
from khichdi.model.messages import Request, Translation
from khichdi.worker.service import MOST_INTERACTIVE_TEXTS
from khichdi.worker.store.tables import Answer

_MAX_OPTION_LENGTH = 6_000


class Translate(Cog):
    async def cog_load(self) -> None:
        self.bot.tree.add_command(
            works_anywhere(app_commands.ContextMenu(name="Translate", callback=self.translate_message))
        )

    @works_anywhere
    @app_commands.command()
    @app_commands.describe(
        text="Hinglish, Hindi, Marathi or English",
        to="English unless you say otherwise; for English text, your /language",
        private="Show the translation only to you",
    )
    @app_commands.choices(to=LANGUAGE_CHOICES)
    async def translate(
        self,
        interaction: Interaction,
        text: app_commands.Range[str, 1, _MAX_OPTION_LENGTH],
        to: str | None = None,
        private: bool = False,
    ) -> None:
        """Translate some text."""
        if not to and self.bot.service.language_of(text) == "en":
            to = await self._reading_language(interaction)
        await self._answer(interaction, Request(text, to or "en"), None, private)

    @works_anywhere
    @app_commands.command()
    @app_commands.describe(language="Leave it out to see the present one")
    @app_commands.choices(language=LANGUAGE_CHOICES)
    async def language(self, interaction: Interaction, language: str | None = None) -> None:
        """Choose the language that you read in."""
        if language:
            require_target(language, self.bot.service.targets)
            await self.store.ask(self.store.people.set_language, interaction.user.id, language)
        name = LANGUAGE_NAMES[await self._reading_language(interaction)]
        await whisper(interaction, f"**Apps → Translate** and `/catchup` answer you in {name}, in every server.")

    async def translate_message(self, interaction: Interaction, message: discord.Message) -> None:
        if not message.content:
            raise KhichdiError("That message has no text to translate.")
        if message.author.id in self.bot.preferences.opted_out and message.author != interaction.user:
            raise KhichdiError("Its author has asked that their messages not be translated.")
        request = Request(message.content, await self._reading_language(interaction))
        await self._answer(interaction, request, message, is_private=True)

    @app_commands.command()
    @app_commands.describe(count="How many of the latest messages")
    async def catchup(
        self, interaction: Interaction, count: app_commands.Range[int, 1, MOST_INTERACTIVE_TEXTS] = 20
    ) -> None:
        """Privately translate the latest messages of this channel."""
        guild, channel = server_of(interaction), interaction.channel
        assert isinstance(channel, discord.TextChannel | discord.Thread | discord.VoiceChannel | discord.StageChannel)
        refuse_if(None if self.bot.intents.message_content else NO_INTENT)
        refuse_if(lacking(channel, "view_channel", "read_message_history"))
        if not interaction.permissions.read_message_history:
            raise KhichdiError("You need the Read Message History permission here for that.")
        await interaction.response.defer(ephemeral=True)
        # The bot's own posts lie between people's messages, and do not count.
        history = [message async for message in channel.history(limit=max(100, 3 * count))]
        messages = list(filter(self.bot.preferences.may_translate, history))[:count][::-1]
        language = await self._reading_language(interaction)
        results = await self.bot.service.translate([Request(each.content, language) for each in messages], guild.id)
        translated = [pair for pair in zip(messages, results, strict=True) if pair[1].is_translated]
        if not translated:
            await whisper(interaction, "None of the latest messages needs translating.")
            return
        said = (
            Said(each.author.display_name, each.jump_url, result.text, result.is_sure) for each, result in translated
        )
        shown = [(Request(message.content, language), message, result) for message, result in translated]
        await self._send(interaction, render_list(said), shown, is_private=True)

    async def _reading_language(self, interaction: Interaction) -> str:
        return await self.store.ask(self.store.people.language, interaction.user.id)

    async def _answer(
        self, interaction: Interaction, request: Request, message: discord.Message | None, is_private: bool
    ) -> None:
        service, server_id = self.bot.service, server_id_of(interaction)
        # Privacy is fixed on deferring, so what only the asker should hear is found out first.
        [triaged] = service.triage([request], server_id)
        if isinstance(triaged, Request):
            await service.queue.require_service()
        is_private = is_private or (isinstance(triaged, Translation) and not triaged.is_translated)
        await interaction.response.defer(ephemeral=is_private)
        [result] = await service.translate([request], server_id)
        shown = marked(result.text, result.is_sure) if result.is_translated else _why_untranslated(request, result)
        if not is_private and not (await self.store.ask(self.store.servers.get, server_id)).keeps_swearing:
            shown = mask_swearing(shown)
        await self._send(interaction, split_message(shown), [(request, message, result)], is_private)

    async def _send(
        self,
        interaction: Interaction,
        parts: list[str],
        shown: Sequence[tuple[Request, discord.Message | None, Translation]],
        is_private: bool,
    ) -> None:
        answer_id = secrets.token_hex(8)
        answers = [
            Answer(
                id=answer_id,
                position=position,
                server_id=server_id_of(interaction),
                asker_id=interaction.user.id,
                author_id=(message.author if message else interaction.user).id,
                channel_id=interaction.channel_id,
                message_id=message.id if message else None,
                language=request.target,
                source=request.text,
                translation=result.text,
            )
            for position, (request, message, result) in enumerate(shown)
        ]
        await self.store.ask(self.store.outbox.keep_answers, answers)
        for index, part in enumerate(parts):
            buttons = post_buttons(answer_id, index, is_removable=False)
            await interaction.followup.send(part, ephemeral=is_private, view=buttons, suppress_embeds=True)


def _why_untranslated(request: Request, result: Translation) -> str:
    if result.language == request.target:
        return f"That is already {LANGUAGE_NAMES[request.target]}."
    return "There is nothing in that which I can translate."
