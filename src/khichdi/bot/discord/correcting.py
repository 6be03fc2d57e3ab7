"""The correction form, from the Correct button or `/teach` to the store."""

from typing import Any

import discord
from discord import ui

from khichdi.bot.discord.interactions import Form, Interaction, guarded, server_id_of, whisper
from khichdi.bot.discord.rendering import shortened
from khichdi.bot.discord.trust import server_with_trust
from khichdi.errors import KhichdiError
from khichdi.model.languages import LANGUAGE_NAMES
from khichdi.worker.store.corrections import MAX_EXAMPLE_CHARACTERS, MAX_WORD_CHARACTERS
from khichdi.worker.store.tables import OPERATOR, Answer, Correction, Line, Origin, Server, State

MAX_INPUT_CHARACTERS = 4_000
_MOST_OPTIONS = 25
_MAX_HINT_LENGTH = 100

Result = Line | Answer


async def offer_correction(interaction: Interaction, post_id: str) -> None:
    store = interaction.client.store
    results: list[Result] = list(await store.ask(store.outbox.results_in, post_id))
    if not results:
        raise KhichdiError("That translation is no longer stored: use `/teach` instead.")
    if len(results) == 1:
        await interaction.response.send_modal(CorrectionForm(results[0]))
        return
    view = ui.View(timeout=900)
    for start in range(0, len(results), _MOST_OPTIONS):
        view.add_item(_LineChoice(results[start : start + _MOST_OPTIONS]))
    await whisper(interaction, "Which line is wrong?", view=view)


class _LineChoice(ui.Select[ui.View]):
    def __init__(self, results: list[Result]) -> None:
        options = [
            discord.SelectOption(
                label=_glimpse(result.translation), description=_glimpse(result.source), value=str(index)
            )
            for index, result in enumerate(results)
        ]
        super().__init__(options=options, placeholder="Choose a line")
        self._results = results

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        await guarded(interaction, self._open_form)

    async def _open_form(self, interaction: Interaction) -> None:
        await interaction.response.send_modal(CorrectionForm(self._results[int(self.values[0])]))


class CorrectionForm(Form):
    def __init__(self, result: Result) -> None:
        super().__init__("Correct this translation")
        self._result = result
        if len(result.translation) <= MAX_INPUT_CHARACTERS:
            self.ask("target", "Translation", _glimpse(result.source), MAX_INPUT_CHARACTERS, result.translation)
        hint = "What you type from here on may train the model for every server. A chat message does not."
        self.ask("word", "A word that it got wrong", hint, MAX_WORD_CHARACTERS)
        language = LANGUAGE_NAMES[result.language]
        self.ask("meaning", f"What that word means, in {language}", None, MAX_WORD_CHARACTERS)
        self.ask("example", "A sentence of your own with that word", None, MAX_EXAMPLE_CHARACTERS)
        self.ask("example_translation", f"Your sentence in {language}", None, MAX_EXAMPLE_CHARACTERS)

    async def on_submit(self, interaction: discord.Interaction[Any]) -> None:
        result, answers = self._result, self.answers
        if answers.get("target", "") in ("", result.translation.strip()):
            answers.pop("target", None)
            await submit(interaction, Origin.COMMAND, language=result.language, **answers)
            return
        await submit(
            interaction,
            Origin.CHAT if result.message_id else Origin.COMMAND,
            language=result.language,
            source=result.source,
            channel_id=result.channel_id if result.message_id else None,
            message_id=result.message_id,
            speaker_id=result.author_id,
            **answers,
        )


async def submit(interaction: Interaction, origin: Origin, **fields: Any) -> None:
    bot, user = interaction.client, interaction.user
    await interaction.response.defer(ephemeral=True, thinking=True)
    server = await server_with_trust(bot, server_id_of(interaction))
    is_vouched_for = isinstance(user, discord.Member) and user.get_role(server.trusted_role_id or 0)
    state = State.APPROVED if is_vouched_for else State.PENDING
    correction = Correction(server_id=server.id, author_id=user.id, origin=origin, state=state, **fields)
    await bot.store.ask(bot.store.corrections.file, correction)
    is_fixed = correction.speaker_id == user.id and await bot.announcer.update_post(correction)
    await bot.service.refresh()
    permitted = bot.service.settings.discord_permits_training
    await whisper(interaction, f"{'Your translation is updated. ' * is_fixed}{_outlook(correction, server, permitted)}")
    await bot.announcer.announce()


def _outlook(correction: Correction, server: Server, may_use_chat: bool) -> str:
    if server.id == OPERATOR:
        use = "Thank you. The bot's owner will review it, and once approved it applies outside servers."
    elif correction.state is State.APPROVED:
        use = "Thank you. It applies in this server from now on."
    else:
        use = "Thank you. A moderator will review it, and once approved it applies in this server."
    if correction.origin is Origin.CHAT and not may_use_chat and not correction.word:
        return f"{use} It will not train the model, because chat text may not; a word with its meaning would."
    if not server.is_trusted:
        return f"{use} It will train the model only if the bot's owner trusts this server."
    return f"{use} It can then also train the model, for every server, in the next run."


def _glimpse(text: str) -> str:
    return shortened(" ".join(text.split()), _MAX_HINT_LENGTH)
