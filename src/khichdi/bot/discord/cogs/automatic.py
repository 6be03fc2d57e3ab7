"""Translation that nobody typed a command for: automatic channels and flag reactions."""

import contextlib
from datetime import timedelta

import discord

from khichdi.bot.discord.cogs.base import Cog
from khichdi.bot.discord.permissions import cannot_post
from khichdi.bot.limits import RateLimitedError
from khichdi.worker.store.tables import Line, Output

FLAG_LANGUAGES = dict.fromkeys(("🇬🇧", "🇺🇸", "🇺🇲", "🇦🇺", "🇨🇦", "🇳🇿", "🇮🇪"), "en") | {"🇮🇳": "hi"}


class Automatic(Cog):
    @Cog.listener()
    async def on_message(self, message: discord.Message) -> None:
        if line := self._automatic_line(message):
            await self.bot.relay.accept(line)

    @Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        # Without the intent every edit looks empty. A link's preview also arrives as an edit.
        if message.author.bot or not self.bot.intents.message_content or not message.edited_at:
            return
        is_fresh = message.edited_at - message.created_at < timedelta(
            seconds=self.bot.service.settings.chat_deadline_seconds
        )
        await self.bot.relay.follow_edit(message, self._automatic_line(message) if is_fresh else None)

    @Cog.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self.bot.relay.follow_deletes([event.message_id])

    @Cog.listener()
    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self.bot.relay.follow_deletes(event.message_ids)

    @Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self.bot.sender.wake(*await self.store.ask(self.store.outbox.delete_channel, channel.id))

    @Cog.listener()
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        self.bot.sender.wake(*await self.store.ask(self.store.outbox.delete_channel, event.thread_id))

    @Cog.listener()
    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        language, channel = FLAG_LANGUAGES.get(event.emoji.name), self.bot.get_channel(event.channel_id)
        if not language or not event.member or event.member.bot:
            return
        if not isinstance(channel, discord.TextChannel | discord.Thread | discord.VoiceChannel):
            return
        if not (chosen := self.bot.preferences.of(channel)) or not chosen.answers_flags or cannot_post(channel):
            return
        with contextlib.suppress(RateLimitedError, discord.NotFound):
            self.bot.limits.spend_on_command(event.user_id, event.guild_id)
            message = await channel.fetch_message(event.message_id)
            # On Hinglish, India's flag is only a cheer.
            if language == "hi" and self.bot.service.language_of(message.content) == "hi-Latn":
                return
            if self.bot.preferences.may_translate(message) and (
                line := self.bot.relay.line_for(message, Output.FLAG, channel.id, language)
            ):
                await self.bot.relay.accept(line)

    def _automatic_line(self, message: discord.Message) -> Line | None:
        chosen = self.bot.preferences.of(message.channel)
        if not chosen or not chosen.is_automatic or not self.bot.preferences.may_translate(message):
            return None
        output = Output.MIRROR if chosen.mirror_id else Output.REPLY
        if not (line := self.bot.relay.line_for(message, output, chosen.mirror_id or message.channel.id)):
            return None
        try:
            self.bot.limits.spend_on_chat(line.author_id, line.server_id)
        except RateLimitedError:
            return None
        return line
