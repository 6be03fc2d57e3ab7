"""`khichdi run`, and each of its roles alone."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from threading import Event, Thread

import typer

from khichdi.errors import KhichdiError
from khichdi.logs import start_logging
from khichdi.settings import Settings
from khichdi.worker.pulse import Pulse

log = logging.getLogger(__name__)
app = typer.Typer()

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
NO_TOKEN = (
    "To put khichdi in Discord, make an application at https://discord.com/developers/applications,"
    " copy the token under Bot, and set DISCORD_TOKEN in the environment or in .env."
)


@app.command()
def run() -> None:
    """Run everything: Redis, a worker, the web page, the scheduler and, given a token, the bot."""
    from khichdi.worker.supervisor import supervise

    settings, stop = _start("khichdi")
    if not settings.discord_token:
        log.info(NO_TOKEN)
    supervise(settings, ["worker", "web", *(["bot"] if settings.discord_token else []), "scheduler"], stop)


@app.command()
def worker() -> None:
    """Run one worker, which translates what is queued."""
    from khichdi.worker.queue.consumer import Consumer
    from khichdi.worker.queue.protocol import Protocol
    from khichdi.worker.queue.server import check_redis, redis_url
    from khichdi.worker.serving import BATCH_ON_CUDA, BATCH_PER_THREAD, Worker
    from khichdi.worker.shelf import Shelf
    from khichdi.worker.store import Store
    from khichdi.worker.swapping import ServingModel

    settings, stop = _start("worker")
    check_redis(url := redis_url(settings))
    store = Store.open(settings)
    model = ServingModel(store, Shelf(settings))
    Thread(target=model.follow, args=[stop], daemon=True).start()
    described = model.describe()
    log.info("Ready: the %s model, with %s.", described["model"], described["engine"])
    batch_size = BATCH_ON_CUDA if "cuda" in described["engine"] else BATCH_PER_THREAD * settings.threads
    Worker(Consumer(url, Protocol(store.vault)), model, batch_size).run(stop, Pulse(settings.data_dir, "worker"))


@app.command()
def bot() -> None:
    """Run the Discord bot alone."""
    from khichdi.bot.discord.launch import serve

    start_logging("bot")
    settings = Settings.load()
    if not settings.discord_token:
        raise KhichdiError(NO_TOKEN)
    asyncio.run(_serve(serve, settings))


@app.command()
def web() -> None:
    """Run the web page, the API and the dashboard alone."""
    from khichdi.bot.web import serve

    start_logging("web")
    asyncio.run(_serve(serve, Settings.load()))


@app.command()
def scheduler() -> None:
    """Run the scheduler alone, which retrains and deletes expired data."""
    from khichdi.worker.scheduling import Scheduler
    from khichdi.worker.store import Store

    settings, stop = _start("scheduler")
    Scheduler(settings, Store.open(settings)).run(stop)


@app.command()
def token() -> None:
    """Print the operator's token, for the dashboard and the API."""
    from khichdi.worker.vault import Vault

    print(Vault.open(Settings.load()).operator_token)


def _start(role: str) -> tuple[Settings, Event]:
    start_logging(role)
    stop = Event()
    for number in _STOP_SIGNALS:
        # From a thread, because the handler may interrupt a wait that holds the event's lock.
        signal.signal(number, lambda *_: Thread(target=stop.set).start())
    return Settings.load(), stop


async def _serve(serve: Callable[[Settings, asyncio.Event], Awaitable[None]], settings: Settings) -> None:
    stop = asyncio.Event()
    for number in _STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await serve(settings, stop)
