"""A long stream of chat through real processes, while one thing after another breaks."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing

import psutil
from redis import Redis

from khichdi.bot.bench.installation import Installation, until
from khichdi.bot.bench.serving import Figures
from khichdi.bot.bench.stand_in import Fault, StandIn

# Enough of each to stay within the limits on one person, one server and one channel.
CHANNELS = 40
_PEOPLE = 2_000
_ROUND = 500
_OUTAGE_SECONDS = 2
_PATIENCE_SECONDS = 30

Trouble = Callable[[Installation, StandIn], Awaitable[None]]


async def kill_the_worker(installation: Installation, discord: StandIn) -> None:
    installation.kill("worker")
    await installation.start_worker()


async def kill_redis(installation: Installation, discord: StandIn) -> None:
    installation.kill("redis")
    await asyncio.sleep(_OUTAGE_SECONDS)
    installation.start("redis")


async def kill_the_bot(installation: Installation, discord: StandIn) -> None:
    """Once it has accepted all that was said: Discord does not repeat messages to a new session."""
    last = max(discord.said_at)
    with closing(installation.open_store()) as store:
        author = int(discord.messages[last]["author"]["id"])
        await until(lambda: any(line.message_id == last for line in store.outbox.results_by(author)))
    installation.kill("bot")
    await installation.start_bot(discord)


async def fill_the_disk(installation: Installation, discord: StandIn) -> None:
    """To the bot alone, by a limit on the size of its files."""
    bot = psutil.Process(installation.children["bot"].pid)
    limits = bot.rlimit(psutil.RLIMIT_FSIZE)
    bot.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    await asyncio.sleep(_OUTAGE_SECONDS)
    bot.rlimit(psutil.RLIMIT_FSIZE, limits)


async def damage_the_model(installation: Installation, discord: StandIn) -> None:
    installation.kill("worker")
    for path in installation.folder.glob("converted/*/*/model.bin"):
        path.write_bytes(b"damaged")
    await installation.start_worker()


async def upset_discord(installation: Installation, discord: StandIn) -> None:
    discord.faults.extend([Fault(429), Fault(503), Fault(503, is_delivered=True), Fault(500, is_delivered=True)])
    await discord.drop_gateway()


TROUBLES = (kill_the_worker, kill_redis, kill_the_bot, fill_the_disk, damage_the_model, upset_discord)


async def endure(installation: Installation, messages: int, troubles: Sequence[Trouble] = TROUBLES) -> Figures:
    """The troubles come first, a round of messages apart. Memory is watched over the last three quarters."""
    async with StandIn.running(CHANNELS) as discord:
        await installation.start_service()
        await installation.start_bot(discord)
        started, used = time.monotonic(), []
        for turn, start in enumerate(range(0, messages, _ROUND)):
            for number in range(start, min(start + _ROUND, messages)):
                await discord.say(
                    f"mujhe {number + 2} chahiye", discord.channel_ids[number % CHANNELS], number % _PEOPLE
                )
            if 0 < turn <= len(troubles):
                await troubles[turn - 1](installation, discord)
            if not await _answered(discord, start - _ROUND):
                break
            if turn > len(troubles) and 4 * start >= messages:
                used.append(_megabytes(installation))
        await _answered(discord, messages)
        seconds = time.monotonic() - started
        await asyncio.sleep(_OUTAGE_SECONDS)  # for any second answer
        installation.kill("bot")
    figures = {
        "faults: messages a second": messages / seconds,
        "faults: unanswered": messages - len(discord.answered_at),
        "faults: answered twice": sum(len(times) > 1 for times in discord.answered_at.values()),
    }
    for name in used[0] if used else ():
        figures |= {f"faults: {name}, MB": used[-1][name], f"faults: {name}, MB grown": used[-1][name] - used[0][name]}
    return figures


async def _answered(discord: StandIn, count: int) -> bool:
    """Wait for that many. False if answers stop coming first."""
    seen, seen_at = 0, time.monotonic()
    while len(discord.answered_at) < count and time.monotonic() - seen_at < _PATIENCE_SECONDS:
        if len(discord.answered_at) > seen:
            seen, seen_at = len(discord.answered_at), time.monotonic()
        await asyncio.sleep(0.02)
    return len(discord.answered_at) >= count


def _megabytes(installation: Installation) -> Figures:
    with Redis.from_url(installation.redis_url) as redis:
        held = redis.info("memory")["used_memory"]
    return {"Redis's data": held / 1e6, "Redis, worker and bot": installation.megabytes("redis", "worker", "bot")}
