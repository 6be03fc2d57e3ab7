"""`/glossary`: a server's names to leave alone, and terms to render one way."""

from discord import app_commands

from khichdi.bot.discord.cards import MODERATING
from khichdi.bot.discord.cogs.base import Cog
from khichdi.bot.discord.interactions import Interaction, server_of, text_file, whisper
from khichdi.bot.discord.parts import MAX_LENGTH, length
from khichdi.bot.discord.permissions import require
from khichdi.bot.discord.rendering import plain
from khichdi.model.glossary import Term
from khichdi.worker.store.corrections import MAX_WORD_CHARACTERS

_Term = app_commands.Range[str, 1, MAX_WORD_CHARACTERS]


class Glossary(Cog):
    glossary = app_commands.Group(name="glossary", description="This server's names and terms.")

    @glossary.command()
    @app_commands.describe(
        term="A name or term, in any spelling", translation="How to render it; leave out to keep it as it is"
    )
    async def add(self, interaction: Interaction, term: _Term, translation: _Term | None = None) -> None:
        """Have a name left alone, or a term always rendered one way."""
        require(interaction.user, MODERATING)
        entry = Term(term.strip(), translation and translation.strip())
        await self.store.ask(self.store.terms.put, server_of(interaction).id, entry)
        await self.bot.service.refresh()
        await whisper(interaction, f"From now on: {plain(_describe(entry), MAX_LENGTH // 2)}")

    @glossary.command()
    async def remove(self, interaction: Interaction, term: _Term) -> None:
        """Take a term out of the glossary."""
        require(interaction.user, MODERATING)
        await self.store.ask(self.store.terms.remove, server_of(interaction).id, term)
        await self.bot.service.refresh()
        await whisper(interaction, "The term is removed.")

    @glossary.command(name="list")
    async def show(self, interaction: Interaction) -> None:
        """Show this server's glossary."""
        listed = "\n".join(map(_describe, await self.store.ask(self.store.terms.of, server_of(interaction).id)))
        if length(listed) > MAX_LENGTH // 2:
            await whisper(interaction, file=text_file(listed, "glossary.txt"))
        else:
            await whisper(interaction, plain(listed, MAX_LENGTH) or "The glossary is empty: `/glossary add` fills it.")


def _describe(term: Term) -> str:
    return f"{term.text} → {term.rendering}" if term.rendering else f"{term.text} stays as it is"
