"""`/status` and `/help`."""

from discord import app_commands
from redis.exceptions import RedisError

from khichdi.bot.discord.cogs.base import Cog
from khichdi.bot.discord.interactions import Interaction, server_id_of, whisper, works_anywhere
from khichdi.bot.discord.parts import MAX_LENGTH
from khichdi.bot.discord.permissions import NO_INTENT, cannot_translate
from khichdi.bot.discord.rendering import shortened
from khichdi.bot.discord.trust import server_with_trust
from khichdi.worker.queue.client import NO_WORKER
from khichdi.worker.queue.server import REDIS_DOWN
from khichdi.worker.store.corrections import Standing
from khichdi.worker.store.tables import OPERATOR

_HELP = """\
**khichdi** translates between Hinglish, Hindi, Marathi and English, and learns from corrections.
**Translate**
- `/translate` some text, or choose **Apps → Translate** on any message.
- `/catchup` privately translates the latest messages here.
- `/language` sets what you read in.
**Make it better**
- Press **Correct** under a translation, or `/teach` it a word. `/report` shows what it has learnt.
- Press **Remove** to take down the translation of your own message.
**Moderators**
- `/setup` has every setting. `/auto` and `/flags` set this channel's.
- `/review` corrections, `/unteach` a bad one, and keep names right with `/glossary`.
**Your data**
- `/privacy` shows the policy, opts you out, and exports or deletes your data.
- `/status` shows whether all is well. Report a problem to the bot's owner, {owner}."""


class About(Cog):
    @works_anywhere
    @app_commands.command()
    async def help(self, interaction: Interaction) -> None:
        """Show what khichdi can do."""
        await whisper(interaction, _HELP.format(owner=f"<@{min(self.bot.operator_ids)}>"))

    @works_anywhere
    @app_commands.command()
    async def status(self, interaction: Interaction) -> None:
        """Show whether translation and learning are working."""
        await interaction.response.defer(ephemeral=True)
        lines = [await self._service(), *await self._learning(interaction), *self._problems(interaction)]
        await whisper(interaction, shortened("\n".join(lines), MAX_LENGTH))

    async def _service(self) -> str:
        try:
            snapshot = await self.bot.service.snapshot()
        except RedisError:
            return f"⚠️ {REDIS_DOWN}"
        if not snapshot.workers:
            return f"⚠️ {NO_WORKER}"
        models = ", ".join(sorted({f"{worker['model']} ({worker['engine']})" for worker in snapshot.workers.values()}))
        delay = snapshot.day.delay_within(0.5)
        return f"✅ Workers: {len(snapshot.workers)}. Model: {models}. Waiting: {sum(snapshot.backlog.values()):,}." + (
            f" Half of today's translations took under {delay:g} s." if delay else ""
        )

    async def _learning(self, interaction: Interaction) -> list[str]:
        if (server_id := server_id_of(interaction)) == OPERATOR:
            return []
        server = await server_with_trust(self.bot, server_id)
        census = await self.store.ask(
            self.store.corrections.census, server_id, self.bot.service.settings.discord_permits_training
        )
        lines = ["**This server's corrections**"]
        lines += [
            f"- {standing}: {count:,}" for standing, count in census.items() if count or standing is Standing.TRAINS
        ]
        if not server.is_trusted:
            lines.append("They apply here, but train the model only once the bot's owner runs `/trust`.")
        if census[Standing.PENDING] and not server.review_channel_id:
            lines.append("Moderators see them with `/review`, or in a review channel chosen in `/setup`.")
        return lines

    def _problems(self, interaction: Interaction) -> list[str]:
        guild = self.bot.get_guild(server_id_of(interaction))
        problems = [None if self.bot.intents.message_content else NO_INTENT]
        for channel, chosen in self.bot.preferences.in_server(guild) if guild else ():
            if chosen.is_automatic:
                problems.append(cannot_translate(channel, chosen.mirror_id))
        return [f"⚠️ {problem}" for problem in problems if problem]
