"""`/teach`, `/review`, `/report` and `/trust`."""

from discord import app_commands

from khichdi.bot.discord.cards import MODERATING, next_for
from khichdi.bot.discord.cogs.base import Cog
from khichdi.bot.discord.correcting import submit
from khichdi.bot.discord.interactions import (
    LANGUAGE_CHOICES,
    Interaction,
    server_id_of,
    server_of,
    whisper,
    works_anywhere,
)
from khichdi.bot.discord.permissions import require
from khichdi.bot.discord.rendering import plain
from khichdi.bot.discord.report import report
from khichdi.errors import KhichdiError
from khichdi.model.languages import require_target
from khichdi.worker.store.corrections import MAX_EXAMPLE_CHARACTERS, MAX_WORD_CHARACTERS
from khichdi.worker.store.tables import Origin

_Word = app_commands.Range[str, 1, MAX_WORD_CHARACTERS]
_Sentence = app_commands.Range[str, 1, MAX_EXAMPLE_CHARACTERS]


class Learning(Cog):
    @works_anywhere
    @app_commands.command()
    @app_commands.describe(
        word="A word that it gets wrong",
        meaning="What it means, in a word or two",
        sentence="A sentence of your own, with that word if you gave one",
        translation="Your sentence, translated",
        to="The language of the meaning and the translation: English unless you say otherwise",
    )
    @app_commands.choices(to=LANGUAGE_CHOICES)
    async def teach(
        self,
        interaction: Interaction,
        word: _Word = "",
        meaning: _Word = "",
        sentence: _Sentence = "",
        translation: _Sentence = "",
        to: str = "en",
    ) -> None:
        """Teach a word, or a sentence with its translation. It may train the model for every server."""
        if not word and not meaning and not sentence and not translation:
            raise KhichdiError("Give a word and its meaning, or a sentence and its translation, or all four.")
        require_target(to, self.bot.service.targets)
        pair = {"source": sentence, "target": translation} if translation or not word else {}
        await submit(
            interaction,
            Origin.COMMAND,
            language=to,
            word=word,
            meaning=meaning,
            example=sentence if word else "",
            **pair,
        )

    @app_commands.command()
    @app_commands.default_permissions(manage_messages=True)
    async def review(self, interaction: Interaction) -> None:
        """Approve, edit or reject this server's pending corrections."""
        require(interaction.user, MODERATING)
        message = {name: part for name, part in (await next_for(interaction)).items() if part}
        await interaction.response.send_message(**message, ephemeral=True)

    @app_commands.command()
    @app_commands.default_permissions(manage_messages=True)
    @app_commands.describe(text="The message or the word whose approved corrections should go")
    async def unteach(self, interaction: Interaction, text: str) -> None:
        """Withdraw this server's approved corrections of a message or a word."""
        require(interaction.user, MODERATING)
        await interaction.response.defer(ephemeral=True)
        if not (withdrawn := await self.store.ask(self.store.corrections.withdraw, server_of(interaction).id, text)):
            raise KhichdiError("No approved correction here is of that message or word.")
        await self.bot.service.refresh()
        await whisper(interaction, f"Withdrawn: {len(withdrawn)}. The next retraining leaves them out.")

    @app_commands.command(name="report")
    async def show_report(self, interaction: Interaction) -> None:
        """Show what the latest retraining learnt, and its scores."""
        if not (run := await self.store.ask(self.store.runs.latest_finished)):
            raise KhichdiError("The model has not been retrained yet. `/status` shows what is waiting to train it.")
        await whisper(interaction, **await report(self.store, run, server_id_of(interaction)))

    @works_anywhere
    @app_commands.command()
    @app_commands.describe(
        trusted="Whether its approved corrections train the model", server_id="Another server than this one"
    )
    async def trust(self, interaction: Interaction, trusted: bool, server_id: str | None = None) -> None:
        """For the bot's owner: let a server's corrections train the model."""
        if interaction.user.id not in self.bot.operator_ids:
            raise KhichdiError("Only the bot's owner can do that.")
        wanted = server_id.strip() if server_id else str(server_of(interaction).id)
        # A server on another shard is known from the store.
        names = {str(server.id): server.name for server in await self.store.ask(self.store.servers.all)}
        names |= {str(guild.id): guild.name for guild in self.bot.guilds}
        if wanted not in names:
            raise KhichdiError("The bot is in no server with that id.")
        await self.store.ask(self.store.servers.change, int(wanted), name=names[wanted], owners_trust=trusted)
        effect = "now train the model" if trusted else "no longer train the model, and the next run forgets them"
        await whisper(interaction, f"Approved corrections from {plain(names[wanted] or wanted, 200)} {effect}.")
