"""A throwaway khichdi, with Redis and each role as a process of its own."""

import asyncio
import os
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

import psutil
from redis import Redis

from khichdi.bot.bench.stand_in import TOKEN, StandIn
from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.settings import Settings
from khichdi.worker.children import Child, start_child, stop_child
from khichdi.worker.queue.protocol import Protocol
from khichdi.worker.queue.server import private_redis_command
from khichdi.worker.store import Store
from khichdi.worker.vault import Vault

_SECRET = "a key for a throwaway installation"


class Installation:
    def __init__(self, folder: Path, like: Settings) -> None:
        self.folder = folder
        self.children: dict[str, Child] = {}
        self.redis_url = f"unix://{folder / 'redis.sock'}"
        self.vault = Vault(_SECRET)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        # Nothing of the user's real installation may be reached: not its token, store or Redis.
        self.environment = {
            name: value for name, value in os.environ.items() if not name.upper().startswith(("KHICHDI_", "DISCORD_"))
        }
        self.environment |= {
            "KHICHDI_DATA_DIR": str(folder),
            "KHICHDI_REDIS_URL": self.redis_url,
            "KHICHDI_SECRET_KEY": _SECRET,
            "KHICHDI_PORT": str(port),
            "KHICHDI_MODEL": str(Checkpoint.find(like.model).folder),
            "KHICHDI_ENGINE": like.engine,
            "KHICHDI_DEVICE": like.device,
            "KHICHDI_THREADS": str(like.threads),
        }

    @classmethod
    @contextmanager
    def temporary(cls, like: Settings) -> Iterator[Self]:
        """It serves the same base model as `like`, in the same way, and starts with its conversion."""
        with tempfile.TemporaryDirectory(prefix="khichdi-") as folder:
            if (converted := like.engine_options.cache / Checkpoint.find(like.model).digest).exists():
                shutil.copytree(converted, Path(folder) / converted.relative_to(like.data_dir))
            self = cls(Path(folder), like)
            try:
                yield self
            finally:
                for child in reversed(self.children.values()):
                    stop_child(child)

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text()

    def megabytes(self, *names: str) -> float:
        return sum(psutil.Process(self.children[name].pid).memory_info().rss for name in names) / 1e6

    def open_store(self) -> Store:
        return Store(
            self.environment.get("KHICHDI_DATABASE_URL", f"sqlite:///{self.folder / 'khichdi.db'}"), self.vault
        )

    def start(self, role: str, name: str | None = None, **settings: str) -> Child:
        command = (
            private_redis_command(self.folder / "redis.sock")
            if role == "redis"
            else [sys.executable, "-m", "khichdi", *role.split()]
        )
        with (self.folder / "log").open("ab") as log:
            self.children[name or role] = child = start_child(command, self.environment | settings, self.folder, log)
        return child

    def kill(self, name: str) -> None:
        self.children[name].kill()
        self.children[name].wait()

    async def start_service(self, *roles: str) -> None:
        self.start("redis")
        await until((self.folder / "redis.sock").exists)
        for role in ("worker", *roles):
            self.start(role)
        with Redis.from_url(self.redis_url) as redis:
            await until(lambda: redis.exists(Protocol(self.vault).any_worker))
        if "web" in roles:
            await until(lambda: "Try it at" in self.log)

    async def start_worker(self) -> None:
        earlier = self.log.count("Ready: the")
        self.start("worker")
        await until(lambda: self.log.count("Ready: the") > earlier)

    async def start_bot(self, discord: StandIn, name: str = "bot", **settings: str) -> None:
        """With every channel automatic."""
        with closing(self.open_store()) as store:
            for channel_id, server_id in discord.server_of.items():
                store.servers.change_channel(server_id, channel_id, is_automatic=True)
        earlier = self.log.count("is ready, in")
        self.start("bot", name, DISCORD_TOKEN=TOKEN, KHICHDI_DISCORD_API_URL=discord.url, **settings)
        await until(lambda: self.log.count("is ready, in") > earlier)


async def until(condition: Callable[[], object], seconds: float = 120, interval: float = 0.02) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise KhichdiError(f"What was awaited did not happen within {seconds:g} seconds.")
        await asyncio.sleep(interval)
