import asyncio
import time

import pytest
from redis import Redis

from khichdi.bot.bench.installation import until
from khichdi.errors import KhichdiError
from khichdi.logs import DiscreetFormatter
from khichdi.model.messages import Request
from khichdi.worker.queue import client
from khichdi.worker.queue.client import NO_WORKER, TOO_BUSY, UnavailableError
from khichdi.worker.queue.consumer import Consumer
from khichdi.worker.queue.protocol import FIELD, Lane
from khichdi.worker.serving import MAX_ATTEMPTS, UNTRANSLATABLE


def submit(service, text, lane=Lane.CHAT, seconds=60, server=None):
    return service.queue.submit(Request(text), lane, time.time() + seconds, server)


@pytest.fixture
def redis(redis_url):
    with Redis.from_url(redis_url) as redis:
        yield redis


@pytest.fixture
async def busy(service, model):
    """The worker is in the middle of a batch until `model.may_go` is set."""
    model.may_go.clear()
    first = submit(service, "ruko zara")
    await until(lambda: model.batches)
    yield service
    model.may_go.set()
    await first


def queued(service, redis):
    return sum(map(redis.xlen, service.queue.protocol.streams.values()))


async def test_batches_grow_with_the_backlog_and_commands_go_first(busy, model, redis):
    bulk = submit(busy, "sabse aakhir me", Lane.BULK)
    chat = [submit(busy, f"{number} baje aana") for number in range(40)]
    command = submit(busy, "pehle mera karo", Lane.INTERACTIVE)
    await until(lambda: queued(busy, redis) == 43)
    model.may_go.set()
    results = await asyncio.gather(*chat, command, bulk)
    assert [len(batch) for batch in model.batches] == [1, 1, 16, 16, 8, 1]
    assert (model.batches[1], model.batches[-1]) == (["pehle mera karo"], ["sabse aakhir me"])
    assert all(str(number) in result.text for number, result in enumerate(results[:40]))
    assert queued(busy, redis) == 0


async def test_long_messages_make_short_batches(busy, model, redis):
    long = [submit(busy, "mujhe bhookh lagi hai. " * 60) for _ in range(3)]
    await until(lambda: queued(busy, redis) == 4)
    model.may_go.set()
    await asyncio.gather(*long)
    assert [len(batch) for batch in model.batches] == [1, 1, 1, 1]


async def test_a_message_that_breaks_the_engine_fails_alone_and_is_not_logged(busy, model, redis, caplog):
    model.breaks_on = "3 baje aana"
    jobs = [submit(busy, f"{number} baje aana") for number in range(8)]
    await until(lambda: queued(busy, redis) == 9)
    model.may_go.set()
    results = await asyncio.gather(*jobs, return_exceptions=True)
    assert [number for number, result in enumerate(results) if isinstance(result, KhichdiError)] == [3]
    logged = "".join(
        map(DiscreetFormatter().format, (setattr(record, "exc_text", None) or record for record in caplog.records))
    )
    assert "RuntimeError" in logged
    assert "baje" not in logged


async def test_stale_chat_is_dropped_unread(busy, model, redis):
    with pytest.raises(UnavailableError):
        await submit(busy, "bahut der ho gayi", seconds=0.05)
    model.may_go.set()
    await until(lambda: not queued(busy, redis))
    assert model.batches == [["ruko zara"]]
    assert (await busy.snapshot()).total.outcomes["stale"] == 1


async def test_no_text_is_in_clear_in_redis_and_a_job_delivered_twice_is_answered_once(busy, model, redis):
    job, stream = submit(busy, "mujhe bhookh lagi hai"), busy.queue.protocol.streams[Lane.CHAT]
    await until(lambda: queued(busy, redis) == 2)
    packed = redis.xrange(stream)[-1][1][FIELD]
    redis.xadd(stream, {FIELD: packed})
    redis.xadd(stream, {"not": "a job"})
    model.may_go.set()
    assert b"bhookh" not in packed
    assert (await job).text == "I'm hungry."
    assert (await submit(busy, "kal milte hain")).text == "See you tomorrow."
    assert queued(busy, redis) == 0


@pytest.fixture
def dying(idle_service, redis_url):
    consumer = Consumer(redis_url, idle_service.queue.protocol)
    consumer.join()
    consumer.beat({})
    return consumer


async def test_jobs_of_a_dead_worker_are_retried_singly(idle_service, dying, start_worker, model):
    jobs = [submit(idle_service, text) for text in ("mujhe bhookh lagi hai", "kal milte hain")]
    await until(lambda: dying.take([Lane.CHAT], 2))
    dying.leave()
    start_worker()
    assert [result.text for result in await asyncio.gather(*jobs)] == ["I'm hungry.", "See you tomorrow."]
    assert [len(batch) for batch in model.batches] == [1, 1]


async def test_a_job_that_keeps_killing_workers_is_given_up(idle_service, dying, start_worker, model):
    job = submit(idle_service, "kal milte hain")
    await until(lambda: dying.take([Lane.CHAT], 1))
    for _ in range(MAX_ATTEMPTS - 1):
        dying.leave()
        dying.join()
        assert len(dying.reclaim()) == 1
    start_worker()
    with pytest.raises(KhichdiError, match=UNTRANSLATABLE):
        await job
    assert model.batches == []


async def test_past_capacity_the_busiest_server_is_shed_and_commands_still_enter(idle_service, monkeypatch):
    monkeypatch.setattr(client, "LANE_CAPACITY", 100)
    jobs = [submit(idle_service, "x", server=1) for _ in range(50)]
    with pytest.raises(UnavailableError, match=TOO_BUSY):
        submit(idle_service, "x", server=1)
    jobs += [submit(idle_service, "x", server=2), submit(idle_service, "x", Lane.INTERACTIVE, server=1)]
    assert sum(job.cancel() for job in jobs) == 52
    await until(lambda: idle_service.queue.is_idle)


async def test_without_a_worker_english_is_still_answered_and_hindi_says_why_not(idle_service):
    assert (await idle_service.translate([Request("see you later")]))[0].language == "en"
    with pytest.raises(UnavailableError, match=NO_WORKER):
        await idle_service.translate([Request("kal milte hain")])


async def test_a_client_stopped_at_any_moment_ends_quietly(service, redis_url, caplog):
    async def stop_after(turns):
        running = asyncio.create_task(client.QueueClient(redis_url, service.queue.protocol).run())
        for _ in range(turns):
            await asyncio.sleep(0)
        running.cancel()
        await asyncio.wait([running], timeout=10)
        return running.cancelled()

    assert all(await asyncio.gather(*map(stop_after, range(60))))
    assert not caplog.messages
