"""Redis, workers and the bot as separate processes, against the loopback stand-in for Discord."""

import asyncio
import re
import signal
from random import Random

import aiohttp
import psutil
import pytest
from redis import Redis

from khichdi.bot.bench.faults import endure
from khichdi.bot.bench.installation import until
from khichdi.bot.bench.stand_in import TOKEN, Fault, StandIn
from khichdi.bot.discord.launch import BAD_TOKEN
from khichdi.bot.discord.permissions import LEAST, NO_INTENT
from khichdi.model.corpora import Corpora
from khichdi.model.filler import is_filler
from khichdi.model.messages import Request
from khichdi.worker.queue.protocol import GROUP, Lane, Protocol
from khichdi.worker.queue.server import REDIS_DOWN


@pytest.fixture
async def discord(installation):
    async with StandIn.running(channels=8) as discord:
        yield discord
        if "bot" in installation.children:
            installation.kill("bot")


@pytest.fixture
async def running(installation, discord):
    await installation.start_service()
    await installation.start_bot(discord)
    return installation


async def play(discord, texts, gap=0.0):
    said = []
    for index, text in enumerate(texts):
        said.append(await discord.say(text, discord.channel_ids[index % len(discord.channel_ids)], person=index % 20))
        await asyncio.sleep(gap)
    return said


async def settled(installation, discord):
    """The bot has seen everything said so far, and has nothing left to do."""
    marker = await discord.say("mujhe bhookh lagi hai", discord.channel_ids[0], person=99)
    await until(lambda: marker in discord.answered_at)
    store = installation.open_store()
    await until(lambda: not store.outbox.open_lines() and not store.outbox.unsettled_destinations(), interval=0.1)
    store.close()


def numbered(count):
    return [f"mujhe {number} rupaye chahiye" for number in range(100, 100 + count)]


def answers(discord, said):
    return [len(discord.answered_at.get(message_id, ())) for message_id in said]


async def test_real_chat_goes_the_whole_way(running, discord, translator, outside_corpora):
    pairs = outside_corpora.pairs("dhar2018", "test") if outside_corpora else Corpora().pairs("chat-written", "dev")
    hinglish = [pair.source for pair in pairs[:300]]
    english = [pair.target for pair in Corpora().pairs("challenge", "test")[:30]] + ["gg wp", "main branch is down"]
    texts = Random(0).sample(hinglish + english, len(hinglish + english))
    said = await play(discord, texts, gap=0.005)
    await settled(running, discord)

    results = translator.translate([Request(text) for text in texts])
    posted = "\n".join(post["content"] for post in discord.posts)
    for text, result, count in zip(texts, results, answers(discord, said), strict=True):
        # Rounding differs from batch to batch, which can tip a translation that is near the threshold.
        if not result.is_translated or abs(result.confidence - translator.calibrations["en"].threshold) > 0.08:
            assert count == (result.is_sure and not is_filler(text) and text not in english), text
        assert count <= 1
    assert sum(answers(discord, said)) >= 240
    assert sum(result.is_sure and result.text in posted for result in results) >= 200
    assert len(discord.posts) < 150
    assert discord.rate_limited == 0
    stored = b"".join(path.read_bytes() for path in running.folder.glob("khichdi.db*")) + running.log.encode()
    assert not [text for text in [TOKEN, *texts] if len(text) > 12 and text.encode() in stored]
    assert f"permissions={LEAST.value}" in running.log


async def test_an_edit_or_a_delete_before_the_reply_and_while_the_bot_is_away(running, discord):
    worker = psutil.Process(running.children["worker"].pid)
    worker.suspend()
    edited, deleted = await play(discord, ["5 baje aana", "6 baje aana"])
    await discord.edit(edited, "7 baje aana")
    await discord.delete(deleted)
    store = running.open_store()
    await until(lambda: [line.source for line in store.outbox.open_lines()] == ["7 baje aana"])
    worker.resume()
    await settled(running, discord)
    assert answers(discord, [edited, deleted]) == [1, 0]
    assert re.findall(r"\b[567]\b", " ".join(post["content"] for post in discord.posts)) == ["7"]

    [gone] = await play(discord, ["kal milte hain"])
    await settled(running, discord)
    running.kill("bot")
    await discord.edit(edited, "mujhe neend aa rahi hai")
    await discord.delete(gone)
    await running.start_bot(discord)
    await until(lambda: "sleepy" in str(discord.posts) and "tomorrow" not in str(discord.posts), 30)


async def test_killing_a_worker_redis_and_the_bot_under_load_loses_and_repeats_nothing(running, discord):
    stream, store = Protocol(running.vault).streams[Lane.CHAT], running.open_store()
    discord.remembers_nonces = False
    texts = numbered(600)

    said = await play(discord, texts[:200])
    with Redis.from_url(running.redis_url) as redis:
        await until(lambda: redis.xpending(stream, GROUP)["pending"], interval=0.001)
    running.kill("worker")
    running.start("worker", "second worker")
    running.start("worker", "third worker")
    await settled(running, discord)

    said += await play(discord, texts[200:400])
    await until(store.outbox.open_lines, interval=0.001)
    running.kill("redis")
    await until(lambda: REDIS_DOWN in running.log)
    running.start("redis")
    await settled(running, discord)

    said += await play(discord, texts[400:])
    await until(lambda: any(line.message_id == said[-1] for line in store.outbox.results_by(discord.person_id(19))))
    running.kill("bot")
    await running.start_bot(discord)
    await settled(running, discord)
    assert answers(discord, said) == [1] * 600


async def test_every_trouble_loses_and_repeats_nothing(installation, monkeypatch):
    monkeypatch.setattr("khichdi.bot.bench.faults._ROUND", 150)
    figures = await endure(installation, 1_200)
    assert (figures["faults: unanswered"], figures["faults: answered twice"]) == (0, 0)


@pytest.mark.slow
async def test_twenty_thousand_messages_through_every_trouble_in_flat_memory(installation):
    figures = await endure(installation, 20_000)
    assert (figures["faults: unanswered"], figures["faults: answered twice"]) == (0, 0)
    assert figures["faults: Redis, worker and bot, MB grown"] < 20
    assert figures["faults: Redis's data, MB grown"] < 2
    assert figures["faults: Redis, worker and bot, MB"] < 600


async def test_sigterm_drains(running, discord):
    said, store = await play(discord, numbered(40)), running.open_store()
    await until(lambda: any(line.message_id == said[-1] for line in store.outbox.results_by(discord.person_id(19))))
    for role in ("bot", "worker"):
        running.children[role].terminate()
        assert await asyncio.to_thread(running.children[role].wait) == 0
    assert answers(discord, said) == [1] * 40


async def test_discords_faults(running, discord):
    discord.faults.extend([Fault(429), Fault(500, is_delivered=True)])
    said = await play(discord, numbered(1))
    await until(lambda: not discord.faults)
    await settled(running, discord)

    discord.remembers_nonces = False
    discord.faults.extend([Fault(503, is_delivered=True), Fault(503)])
    said += await play(discord, numbered(3))
    await discord.drop_gateway()
    said += await play(discord, numbered(3))
    await until(lambda: not discord.faults)
    await settled(running, discord)
    assert answers(discord, said) == [1] * 7

    discord.faults.extend([Fault(403), Fault(404)])
    refused = await play(discord, numbered(2))
    await until(lambda: not discord.faults)
    await settled(running, discord)
    assert answers(discord, refused) == [0, 0]


async def test_chat_that_went_stale_is_not_posted_late(installation, discord):
    installation.environment["KHICHDI_CHAT_DEADLINE_SECONDS"] = "3"
    await installation.start_service()
    await installation.start_bot(discord)
    worker, store = psutil.Process(installation.children["worker"].pid), installation.open_store()
    worker.suspend()
    said = await play(discord, numbered(2))
    await until(store.outbox.open_lines)
    await until(lambda: not store.outbox.open_lines())
    worker.resume()
    await settled(installation, discord)
    assert answers(discord, said) == [0, 0]


async def test_a_bad_token_and_a_missing_intent_are_one_sentence_each(installation, discord, khichdi):
    await installation.start_service()
    api = {"KHICHDI_DISCORD_API_URL": discord.url}
    refused = await asyncio.to_thread(khichdi, "bot", DISCORD_TOKEN="wrong", **api)
    assert (refused.returncode, refused.err.strip()) == (2, BAD_TOKEN)
    assert (await asyncio.to_thread(khichdi, "doctor", DISCORD_TOKEN=TOKEN, **api)).returncode == 0
    discord.allows_message_content = False
    await installation.start_bot(discord)
    assert NO_INTENT in installation.log
    assert f"FAIL  discord  {NO_INTENT}" in (await asyncio.to_thread(khichdi, "doctor", DISCORD_TOKEN=TOKEN, **api)).out


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
async def test_run_starts_everything_restarts_what_dies_and_leaves_nothing(installation, ending):
    del installation.environment["KHICHDI_REDIS_URL"]
    supervisor = psutil.Process(installation.start("run").pid)
    await until(lambda: "Try it at" in installation.log and "Ready" in installation.log)
    [redis] = [child for child in supervisor.children() if "redis" in child.name()]
    assert not redis.net_connections("inet")
    redis.kill()
    async with aiohttp.ClientSession(installation.url) as session, asyncio.timeout(60):
        while (response := await session.post("/translate", json={"q": "kal milte hain"})).status == 503:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        assert (await response.json())["translatedText"] == "See you tomorrow."
    assert "DISCORD_TOKEN" in installation.log
    children = supervisor.children(recursive=True)
    assert not any("torch" in region.path for child in children for region in child.memory_maps())
    supervisor.send_signal(ending)
    await until(
        lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children), 30
    )
