"""`/privacy`: opting out, and exporting or deleting what is stored about oneself."""

import json

from discord import app_commands

from khichdi.bot.discord.cogs.base import Cog
from khichdi.bot.discord.interactions import Interaction, text_file, whisper, works_anywhere
from khichdi.worker.store.corrections import TEXT_LIMITS


class Privacy(Cog):
    privacy = works_anywhere(app_commands.Group(name="privacy", description="What khichdi keeps of yours."))

    @privacy.command()
    async def policy(self, interaction: Interaction) -> None:
        """Show what is stored, and for how long."""
        settings = self.bot.service.settings
        state = "are not" if interaction.user.id in self.bot.preferences.opted_out else "may be"
        await whisper(
            interaction,
            f"Your messages {state} translated. No text goes to any other service.\n"
            f"- A translated message is kept encrypted for {settings.keep_messages_days:g} days, so that its"
            " translation can follow edits and be corrected. Other chat is never stored.\n"
            "- A correction is kept until you delete it, or until"
            f" {settings.removal_grace_days:g} days after the bot leaves the server.\n"
            f"- Chat messages {'can' if settings.discord_permits_training else 'never'} train the model."
            " What you type to teach it may.\n"
            "`/privacy opt-out`, `/privacy export` and `/privacy delete` act in every server.",
        )

    @privacy.command(name="opt-out")
    async def opt_out(self, interaction: Interaction) -> None:
        """Stop your messages from being translated, in every server."""
        await self.bot.preferences.set_opt_out(interaction.user.id, True)
        await whisper(interaction, "Your messages are no longer translated. `/privacy delete` removes earlier ones.")

    @privacy.command(name="opt-in")
    async def opt_in(self, interaction: Interaction) -> None:
        """Let your messages be translated again."""
        await self.bot.preferences.set_opt_out(interaction.user.id, False)
        await whisper(interaction, "Your messages may be translated again.")

    @privacy.command()
    async def export(self, interaction: Interaction) -> None:
        """Get a file of your corrections and stored messages."""
        await interaction.response.defer(ephemeral=True)
        corrections = await self.store.ask(self.store.corrections.of_person, interaction.user.id)
        results = await self.store.ask(self.store.outbox.results_by, interaction.user.id)
        data = {
            "opted_out": interaction.user.id in self.bot.preferences.opted_out,
            "language": await self.store.ask(self.store.people.language, interaction.user.id),
            "corrections": [
                {"server": str(each.server_id), "state": each.state}
                | {field: text for field in TEXT_LIMITS if (text := getattr(each, field))}
                for each in corrections
            ],
            "messages": [
                {"server": str(each.server_id), "text": each.source, "translation": each.translation}
                for each in results
                if each.source
            ],
        }
        await whisper(interaction, file=text_file(json.dumps(data, ensure_ascii=False, indent=2), "khichdi-data.json"))

    @privacy.command()
    async def delete(self, interaction: Interaction) -> None:
        """Delete your corrections and stored messages, and the translations posted of them."""
        await interaction.response.defer(ephemeral=True)
        corrections = await self.store.ask(self.store.corrections.delete_person, interaction.user.id)
        self.bot.sender.wake(*await self.store.ask(self.store.outbox.delete_author, interaction.user.id))
        await self.store.ask(self.store.people.set_language, interaction.user.id, "en")
        await self.bot.service.refresh()
        outlook = " The next retraining rebuilds the model without them." if corrections else ""
        await whisper(interaction, f"Your stored messages and {len(corrections)} corrections are deleted.{outlook}")
        await self.bot.announcer.withdraw_cards(corrections)
