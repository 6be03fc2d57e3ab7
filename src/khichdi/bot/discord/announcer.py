"""Showing in Discord what the store has learnt, from whichever process: cards, fixed posts and reports."""

import asyncio
import contextlib

import discord

from khichdi.bot.discord.audience import is_within_audience
from khichdi.bot.discord.cards import card
from khichdi.bot.discord.permissions import cannot_post
from khichdi.bot.discord.report import report
from khichdi.bot.discord.sender import Sender
from khichdi.worker.store import Store
from khichdi.worker.store.tables import Correction, State


class Announcer:
    def __init__(self, client: discord.Client, store: Store, sender: Sender) -> None:
        self._client = client
        self._store = store
        self._sender = sender
        self._lock = asyncio.Lock()
        self._reported_run = 0

    async def announce(self) -> None:
        async with self._lock:
            for correction in await self._store.ask(self._store.corrections.unannounced):
                if guild := self._client.get_guild(correction.server_id):
                    if correction.state is State.APPROVED:
                        await self.update_post(correction)
                    with contextlib.suppress(discord.Forbidden, discord.NotFound):
                        await self._show_card(guild, correction)
                    await self._store.ask(self._store.corrections.mark_announced, correction)

    async def update_post(self, correction: Correction) -> bool:
        if not correction.message_id:
            return False
        texts = correction.language, correction.source, correction.target
        destinations = await self._store.ask(self._store.outbox.overwrite, correction.message_id, *texts)
        self._sender.wake(*destinations)
        return bool(destinations)

    async def withdraw_cards(self, corrections: list[Correction]) -> None:
        for posted in filter(None, map(self._card_of, corrections)):
            with contextlib.suppress(discord.HTTPException):
                await posted.delete()

    async def post_reports(self) -> None:
        run = await self._store.ask(self._store.runs.latest_finished)
        if not run or run.id == self._reported_run:
            return
        for server in await self._store.ask(self._store.servers.all):
            channel = self._client.get_channel(server.report_channel_id or 0)
            if isinstance(channel, discord.TextChannel) and server.last_reported_run < run.id:
                with contextlib.suppress(discord.Forbidden, discord.NotFound):
                    await channel.send(
                        **await report(self._store, run, server.id), nonce=f"r{run.id % 1000}.{server.id}", silent=True
                    )
                await self._store.ask(self._store.servers.change, server.id, last_reported_run=run.id)
        self._reported_run = run.id

    async def _show_card(self, guild: discord.Guild, correction: Correction) -> None:
        server = await self._store.ask(self._store.servers.get, guild.id)
        channel = guild.get_channel(correction.card_channel_id or server.review_channel_id or 0)
        if not isinstance(channel, discord.TextChannel) or cannot_post(channel, "embed_links"):
            return
        source = guild.get_channel_or_thread(correction.channel_id or 0)
        message = card(correction, shows_text=not correction.channel_id or is_within_audience(channel, source))
        if posted := self._card_of(correction):
            await posted.edit(**message)
        elif correction.state is State.PENDING:
            sent = await channel.send(**message, nonce=f"card {correction.id}")
            correction.card_channel_id, correction.card_id = channel.id, sent.id

    def _card_of(self, correction: Correction) -> discord.PartialMessage | None:
        if not correction.card_channel_id or not correction.card_id:
            return None
        return self._client.get_partial_messageable(correction.card_channel_id).get_partial_message(correction.card_id)
