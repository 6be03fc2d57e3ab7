"""Finding Redis, and the private one that `khichdi run` starts when it is given no URL."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from redis import Redis
from redis.exceptions import AuthenticationError, RedisError

from khichdi.errors import KhichdiError
from khichdi.settings import Settings

OLDEST_VERSION = 7
URL_FILE = "redis.url"
REDIS_DOWN = "Redis cannot be reached: the operator should start it, or check KHICHDI_REDIS_URL."


def redis_url(settings: Settings) -> str:
    """The configured Redis, or the private one of a `khichdi run` with the same data folder."""
    if settings.redis_url:
        return settings.redis_url.get_secret_value()
    if (path := settings.data_dir / URL_FILE).exists():
        return path.read_text()
    raise KhichdiError("No Redis is running: set KHICHDI_REDIS_URL, or use `khichdi run`, which starts one.")


def check_redis(url: str) -> str:
    """Its version, if it answers and is new enough."""
    try:
        with Redis.from_url(url, socket_connect_timeout=3, retry=None) as redis:
            version = str(redis.info("server")["redis_version"])
    except ValueError:
        raise KhichdiError("KHICHDI_REDIS_URL must start with redis://, rediss:// or unix://.") from None
    except AuthenticationError:
        raise KhichdiError("Redis refused the password: check KHICHDI_REDIS_URL.") from None
    except RedisError:
        raise KhichdiError(REDIS_DOWN) from None
    if int(version.partition(".")[0]) < OLDEST_VERSION:
        raise KhichdiError(f"That Redis is version {version}: point KHICHDI_REDIS_URL at {OLDEST_VERSION} or later.")
    return version


def private_redis_command(socket: Path) -> list[str]:
    """No port and no disk. The socket is for its owner alone."""
    options = {"port": 0, "unixsocket": socket, "unixsocketperm": 600, "save": "", "dir": socket.parent}
    flags = [part for name, value in options.items() for part in (f"--{name}", str(value))]
    return [find_server(), *flags, "--logfile", str(socket.with_suffix(".log"))]


def find_server() -> str:
    # `make setup` puts one beside Python where the system's is too old.
    for folder in (Path(sys.executable).parent, None):
        for name in ("redis-server", "valkey-server"):
            if program := shutil.which(name, path=folder):
                banner = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
                if (major := re.search(r"v=(\d+)", banner)) and int(major[1]) >= OLDEST_VERSION:
                    return program
    raise KhichdiError(
        f"No redis-server {OLDEST_VERSION} or later is installed: run `make setup`, or set KHICHDI_REDIS_URL."
    )
