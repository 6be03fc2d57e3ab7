"""Messages a second and delay: through Discord, through HTTP, and on the bare translator."""

import asyncio
import statistics
import time
from collections.abc import Callable
from itertools import cycle, islice
from typing import TypeVar

import aiohttp

from khichdi.bot.bench.installation import Installation, until
from khichdi.bot.bench.stand_in import StandIn
from khichdi.model.corpora import Pair
from khichdi.model.filler import is_filler
from khichdi.model.messages import Request
from khichdi.model.translator import Translator
from khichdi.settings import Settings
from khichdi.worker.serving import BATCH_PER_THREAD
from khichdi.worker.shelf import Shelf

Figures = dict[str, float]
_Item = TypeVar("_Item")

_CHANNELS = 40
_PEOPLE = 100
_SINGLE_MESSAGES = 120
_LIST_LENGTH = 500
_TIMED_BATCHES = 12
_BATCH_SIZES = (1, 8, 64, 512)
_BACKLOG = 10_000
# Slow enough for the bot's own pacing of requests to play no part.
_SINGLE_GAP_SECONDS = 0.08


async def serving(settings: Settings, pairs: list[Pair]) -> Figures:
    translator = Shelf(settings).load(None)
    messages, english = map(list, zip(*pairs, strict=True))
    figures = bare(translator, messages, settings.threads)
    with Installation.temporary(settings) as installation:
        await installation.start_service("web")
        figures |= await through_discord(installation, translator, messages)
        return figures | await through_http(installation, messages, english)


def bare(translator: Translator, messages: list[str], threads: int) -> Figures:
    def translate_one(text: str) -> None:
        translator.translate([Request(text)])

    started = time.perf_counter()
    list(translator.translate_all(map(Request, messages)))
    rate = len(messages) / (time.perf_counter() - started)
    batches = _in_batches(messages, BATCH_PER_THREAD * threads)
    return {
        "bare: messages a second": rate,
        **percentiles("bare: one full batch", time_each(translator.translate, batches[:_TIMED_BATCHES])),
        **percentiles("bare: one message", time_each(translate_one, messages[:_SINGLE_MESSAGES])),
    }


def by_batch_size(settings: Settings, pairs: list[Pair]) -> Figures:
    """On the bare translator, which uses a GPU where there is one."""
    translator, messages = Shelf(settings).load(None), [pair.source for pair in pairs]
    seconds = {size: sum(time_each(translator.translate, _in_batches(messages, size))) for size in _BATCH_SIZES}
    return {f"batches of {size}: messages a second": len(messages) / seconds[size] for size in _BATCH_SIZES}


def _in_batches(messages: list[str], size: int) -> list[list[Request]]:
    return [list(map(Request, messages[start : start + size])) for start in range(0, len(messages), size)]


async def through_discord(installation: Installation, translator: Translator, messages: list[str]) -> Figures:
    """From the gateway event to the request that posts the translation."""
    results = translator.translate_all(map(Request, messages))
    postable = [text for text, result in zip(messages, results, strict=True) if result.is_sure and not is_filler(text)]
    async with StandIn.running(_CHANNELS) as discord:
        await installation.start_bot(discord)

        async def play(texts: list[str], gap: float) -> tuple[float, list[float]]:
            started, said = time.monotonic(), []
            for index, text in enumerate(texts):
                said.append(await discord.say(text, discord.channel_ids[index % _CHANNELS], index % _PEOPLE))
                await asyncio.sleep(gap)
            # In another batch, a message at the edge of the threshold may be withheld.
            await until(lambda: sum(each in discord.answered_at for each in said) >= 0.99 * len(said))
            answered = {each: discord.answered_at[each][0] for each in said if each in discord.answered_at}
            return len(answered) / (max(answered.values()) - started), [
                at - discord.said_at[each] for each, at in answered.items()
            ]

        _, single = await play(postable[:_SINGLE_MESSAGES], _SINGLE_GAP_SECONDS)
        rate, burst = await play(postable[:900], 0)
        memory = installation.megabytes("redis", "worker", "bot")
        installation.kill("bot")
    return {
        **percentiles("Discord: one message", single),
        "Discord: messages a second in a burst": rate,
        **percentiles("Discord: a message in the burst", burst),
        "Redis, worker and bot: MB": memory,
    }


async def through_http(installation: Installation, messages: list[str], english: list[str]) -> Figures:
    async with aiohttp.ClientSession(installation.url, raise_for_status=True) as session:

        async def post(texts: str | list[str]) -> float:
            started = time.perf_counter()
            async with session.post("/translate", json={"q": texts}) as response:
                await response.read()
            return time.perf_counter() - started

        async def rate(texts: list[str]) -> float:
            started = time.perf_counter()
            await asyncio.gather(
                *(post(texts[start : start + _LIST_LENGTH]) for start in range(0, len(texts), _LIST_LENGTH))
            )
            return len(texts) / (time.perf_counter() - started)

        figures = percentiles("HTTP: one message", [await post(text) for text in messages[:_SINGLE_MESSAGES]])
        figures["HTTP: messages a second"] = await rate(messages)
        figures["HTTP: English messages a second"] = await rate(english)
        backlog, delays = asyncio.create_task(rate(list(islice(cycle(messages), _BACKLOG)))), []
        await asyncio.sleep(3)
        for text in cycle(messages):
            delays.append(await post(text))
            if backlog.done():
                break
        return figures | percentiles(f"HTTP: one message behind {_BACKLOG:,}", delays)


def time_each(action: Callable[[_Item], object], items: list[_Item]) -> list[float]:
    seconds = []
    for item in items:
        started = time.perf_counter()
        action(item)
        seconds.append(time.perf_counter() - started)
    return seconds


def percentiles(name: str, seconds: list[float]) -> Figures:
    cuts = statistics.quantiles(seconds * 2, n=100, method="inclusive")
    return {f"{name}, p50 ms": 1000 * cuts[49], f"{name}, p99 ms": 1000 * cuts[98]}
