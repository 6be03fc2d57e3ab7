"""`khichdi doctor`: each part of the set-up, and the fix for what is wrong."""

import asyncio
from collections.abc import Callable

import typer

from khichdi.errors import EXPLAINED_FAILURE, KhichdiError
from khichdi.settings import Settings

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Check the store, Redis, the model, the device, the schedule and Discord."""
    settings = Settings.load()
    checks: dict[str, Callable[[Settings], str]] = {
        "store": _store,
        "redis": _redis,
        "model": _model,
        "schedule": _schedule,
        "discord": _discord,
    }
    is_well = True
    for name, check in checks.items():
        try:
            print(f"ok    {name:9}{check(settings)}", flush=True)
        except KhichdiError as error:
            print(f"FAIL  {name:9}{error}", flush=True)
            is_well = False
    if not is_well:
        raise typer.Exit(EXPLAINED_FAILURE)


def _store(settings: Settings) -> str:
    from khichdi.worker.store import Store

    return f"{Store.open(settings).engine.dialect.name} opens with this key; the data folder is {settings.data_dir}."


def _redis(settings: Settings) -> str:
    from khichdi.worker.queue.server import check_redis, find_server

    if settings.redis_url:
        return f"Version {check_redis(settings.redis_url.get_secret_value())} answers."
    return f"`khichdi run` will start {find_server()}."


def _model(settings: Settings) -> str:
    from khichdi.model.messages import Request
    from khichdi.worker.shelf import Shelf
    from khichdi.worker.store import Store

    shelf, version = Shelf(settings), Store.open(settings).versions.serving()
    translator = shelf.load(version if version and version.base_digest == shelf.base.digest else None)
    [result] = translator.translate([Request("sab theek chal raha hai")])
    return f'{translator.decoder.engine.description} says "{result.text}"'


def _schedule(settings: Settings) -> str:
    from datetime import datetime

    from khichdi.worker.scheduling import cron_trigger

    due = cron_trigger(settings.retrain_cron, settings.timezone).get_next_fire_time(
        None, datetime.now(settings.timezone)
    )
    return f"The next retraining is at {due:%Y-%m-%d %H:%M %Z}." if due else "No retraining is ever due."


def _discord(settings: Settings) -> str:
    from khichdi.bot.discord.checkup import check_discord

    return (
        asyncio.run(check_discord(settings))
        if settings.discord_token
        else "There is no DISCORD_TOKEN, so only the web page is served."
    )
