import asyncio
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import hypothesis
import psycopg
import pytest

from khichdi.bot.bench.installation import Installation, until
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.corpora import Corpora
from khichdi.model.messages import Request
from khichdi.model.translator import Translator
from khichdi.settings import Settings
from khichdi.worker.queue.consumer import Consumer
from khichdi.worker.queue.protocol import Protocol
from khichdi.worker.service import Service
from khichdi.worker.serving import Worker
from khichdi.worker.store import Store

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
CORPORA = Path(os.environ.get("KHICHDI_CORPORA", ROOT.parent / "shared" / "data"))


def pytest_configure():
    """No test may reach the developer's own token, store or Redis."""
    for name in [name for name in os.environ if name.upper().startswith(("KHICHDI_", "DISCORD_"))]:
        del os.environ[name]
    Settings.model_config["env_file"] = None


@pytest.fixture(scope="session")
def base_settings(tmp_path_factory):
    return Settings(data_dir=tmp_path_factory.mktemp("data"), threads=2)


@pytest.fixture(scope="session")
def translator(base_settings):
    return Translator.load(Checkpoint.find(None), base_settings.engine_options)


@pytest.fixture(scope="session")
def translate(translator):
    return lambda text, **options: translator.translate([Request(text, **options)])[0]


@pytest.fixture(scope="session")
def outside_corpora():
    return Corpora(CORPORA) if CORPORA.is_dir() else None


@pytest.fixture
def corpora(outside_corpora):
    return outside_corpora or pytest.skip("KHICHDI_CORPORA names no folder of corpora")


@pytest.fixture(scope="session")
def redis_url(base_settings):
    with Installation.temporary(base_settings) as shared:
        shared.start("redis")
        asyncio.run(until((shared.folder / "redis.sock").exists))
        yield shared.redis_url


@pytest.fixture(scope="session")
def postgresql():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    if not (pg_ctl := debian[-1] if debian else shutil.which("pg_ctl")):
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            subprocess.run([pg_ctl, "-s", "-D", f"{folder}/data", *arguments], user=user, cwd=folder, check=True)

        control("initdb", "-o", "--username=khichdi --auth=trust --no-sync --encoding=UTF8 --locale=C")
        control("start", "-l", f"{folder}/log", "-o", f"-c listen_addresses='' -k {folder} -c fsync=off")
        yield folder
        control("stop", "-m", "immediate")


@pytest.fixture
def postgresql_url(postgresql):
    name = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(host=postgresql, user="khichdi", dbname="postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"postgresql://khichdi@/{name}?host={postgresql}"


@pytest.fixture
def settings(tmp_path, redis_url):
    """With a key of its own, and so with a queue of its own in the shared Redis."""
    return Settings(data_dir=tmp_path / "data", redis_url=redis_url, secret_key=secrets.token_hex(16), threads=2)


@pytest.fixture
def store(settings):
    store = Store.open(settings)
    yield store
    store.close()


class WatchedModel:
    """The real translator, which a test can hold up, and whose batches it can see."""

    def __init__(self, translator):
        self.translator = translator
        self.batches = []
        self.may_go = threading.Event()
        self.may_go.set()
        self.breaks_on = None

    def translate(self, requests):
        self.batches.append([request.text for request in requests])
        self.may_go.wait(20)
        if self.breaks_on in self.batches[-1]:
            raise RuntimeError(f"cannot decode {self.breaks_on}")
        return self.translator.translate(requests)

    def describe(self):
        return {"model": "base", "engine": self.translator.decoder.engine.description}


@pytest.fixture
def model(translator):
    return WatchedModel(translator)


@pytest.fixture
def start_worker(redis_url, store, model):
    stop = threading.Event()

    def start(batch_size=16):
        worker = Worker(Consumer(redis_url, Protocol(store.vault)), model, batch_size)
        threading.Thread(target=worker.run, args=[stop], daemon=True).start()

    yield start
    model.may_go.set()
    stop.set()


@pytest.fixture
async def idle_service(settings):
    """One that no worker serves."""
    async with Service.running(settings) as service:
        yield service


@pytest.fixture
async def service(idle_service, start_worker):
    start_worker()
    await until(lambda: not idle_service.queue.problem)
    return idle_service


@pytest.fixture
def installation(base_settings, translator):
    with Installation.temporary(base_settings) as installation:
        yield installation
        if (installation.folder / "log").exists():
            print(installation.log)


@pytest.fixture
def khichdi(installation):
    """Runs a command to its end, in a process of its own."""

    def run(*arguments, stdin=b"", **environment):
        command = [sys.executable, "-m", "khichdi", *map(str, arguments)]
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            env=installation.environment | environment,
            cwd=installation.folder,
        )
        done.out, done.err = done.stdout.decode(errors="surrogateescape"), done.stderr.decode()
        return done

    return run
