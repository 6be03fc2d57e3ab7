"""Each role with a data folder of its own, sharing only Redis, PostgreSQL and an S3 server."""

import asyncio
import shutil
from contextlib import closing

import aiohttp
import psutil
import pytest
import s3fs
from moto.server import ThreadedMotoServer

from khichdi.bot.bench.installation import until
from khichdi.bot.bench.stand_in import StandIn
from khichdi.worker.store.tables import OPERATOR, Correction, Origin, State

pytestmark = pytest.mark.slow

SENTENCE = "kisi ne uska zorbak chura liya"


@pytest.fixture
def bucket(installation):
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    installation.environment |= {
        "KHICHDI_MODELS_URL": "s3://models/khichdi",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    files = s3fs.S3FileSystem(key="test", secret="test", endpoint_url=endpoint, use_listings_cache=False)
    files.mkdir("models")
    yield files
    server.stop()


async def test_a_model_promoted_on_one_machine_reaches_the_others(installation, postgresql_url, bucket):
    def start(role, machine):
        if not (folder := installation.folder / machine).exists():
            shutil.copytree(installation.folder / "converted", folder / "converted")
        return installation.start(role, machine, KHICHDI_DATA_DIR=str(folder))

    def count(text):
        return installation.log.count(text)

    installation.environment["KHICHDI_DATABASE_URL"] = postgresql_url
    await installation.start_service()
    for role in ("worker", "web", "scheduler"):
        start(role, f"{role} machine")
    async with StandIn.running() as discord, aiohttp.ClientSession(installation.url) as session:
        installation.environment["KHICHDI_DATA_DIR"] = str(installation.folder / "bot machine")
        await installation.start_bot(discord)
        with closing(installation.open_store()) as store:
            lesson = {"word": "zorbak", "meaning": "umbrella"}
            store.corrections.file(
                Correction(server_id=OPERATOR, author_id=7, origin=Origin.WEB, state=State.APPROVED, **lesson)
            )
            store.facts.request_retraining()

            # The scheduler is killed in mid-run, and the one that replaces it makes the run up.
            await until(lambda: count("Screening"))
            installation.kill("scheduler machine")
            start("scheduler", "second scheduler machine")
            await until(lambda: count("Now serving v2") == 2, 400)
            assert store.runs.get(1).reason == "It was interrupted."
            assert await asyncio.to_thread(bucket.exists, "models/khichdi/v2/model.safetensors")

            await discord.say(SENTENCE, discord.channel_ids[0])
            await until(lambda: discord.posts)
            assert "umbrella" in discord.posts[0]["content"]
            assert "khichdi_workers 2" in await (await session.get("/metrics")).text()
            assert {path.parent.name for path in installation.folder.glob("*/*.alive")} >= {
                "bot machine",
                "worker machine",
            }

            store.versions.roll_back()
            await until(lambda: count("Now serving base") == 2)
        installation.kill("bot")


async def test_each_shard_answers_its_own_servers_once_though_the_other_dies(installation, postgresql_url):
    async def start_shard(shard):
        folder = str(installation.folder / f"shard {shard}")
        shards = {"KHICHDI_SHARD_COUNT": "2", "KHICHDI_SHARD_IDS": str(shard)}
        await installation.start_bot(discord, f"shard {shard}", KHICHDI_DATA_DIR=folder, **shards)

    async def say_everywhere(text):
        return [await discord.say(text, channel_id) for channel_id in discord.channel_ids]

    installation.environment["KHICHDI_DATABASE_URL"] = postgresql_url
    await installation.start_service()
    worker = psutil.Process(installation.children["worker"].pid)
    async with StandIn.running(channels=8) as discord:
        for shard in (0, 1):
            await start_shard(shard)
        assert installation.log.count("is ready, in 2 servers") == 2
        with closing(installation.open_store()) as store:
            worker.suspend()
            said = await say_everywhere("mujhe bhookh lagi hai")
            await until(lambda: len(store.outbox.open_lines()) == 8)
            installation.kill("shard 1")
            worker.resume()
            await until(lambda: len(discord.answered_at) == 4)

            await start_shard(1)
            said += await say_everywhere("kal milte hain")
            await until(lambda: len(discord.answered_at) == 16 and not store.outbox.unsettled_destinations())
            assert [len(discord.answered_at[each]) for each in said] == [1] * 16
            assert not [server.id for server in store.servers.all() if server.left_at]
        for shard in (0, 1):
            installation.kill(f"shard {shard}")
