"""The other ways in, at a usual size and at ten times that: the command line, imports, review, start-up."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from itertools import cycle, islice

import aiohttp

from khichdi.bot.bench.installation import Installation
from khichdi.bot.bench.serving import Figures
from khichdi.model.corpora import Pair
from khichdi.settings import Settings
from khichdi.worker.store.corrections import MAX_PENDING
from khichdi.worker.store.tables import Correction, Origin

_SIZES = (10_000, 100_000)
_SERVER = 1
_GREETING = "kal milte hain"


async def ways_in(settings: Settings, pairs: list[Pair]) -> Figures:
    with Installation.temporary(settings) as installation:
        figures = {"translate, one message: seconds": _run(installation, "translate", _GREETING)[0]}
        figures["run, to the first translation: seconds"] = await _start_up(installation)
    for size in _SIZES:
        # No line comes twice in a batch, where it would be translated once.
        numbered = [
            Pair(f"{source} {index}", f"{target} {index}") for index, (source, target) in _repeated(pairs, size)
        ]
        with Installation.temporary(settings) as installation:
            (lines := installation.folder / "lines.txt").write_text(
                "".join(f"{' '.join(pair.source.split())}\n" for pair in numbered), encoding="utf-8"
            )
            (rows := installation.folder / "pairs.jsonl").write_text(
                "".join(f"{json.dumps(pair._asdict())}\n" for pair in numbered)
            )
            for name, measured in (
                (f"translate, {size:,} lines", _run(installation, "translate", stdin=str(lines))),
                (f"pairs import, {size:,}", _run(installation, "pairs", "import", str(rows))),
                (f"pairs export, {size:,}", _run(installation, "pairs", "export")),
            ):
                figures[f"{name}: seconds"], figures[f"{name}: peak MB"] = measured
            figures |= await _reviewing(installation, size)
    return figures


def _repeated(pairs: list[Pair], size: int) -> list[tuple[int, Pair]]:
    return [(index // len(pairs) + 2, pair) for index, pair in enumerate(islice(cycle(pairs), size))]


def _run(installation: Installation, *arguments: str, stdin: str = os.devnull) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    started = time.perf_counter()
    with open(stdin, "rb") as source:  # noqa: PTH123
        command = [sys.executable, "-m", "khichdi", *arguments]
        child = subprocess.Popen(
            command, stdin=source, stdout=subprocess.DEVNULL, env=installation.environment, cwd=installation.folder
        )
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - started, usage.ru_maxrss / 1_000


async def _start_up(installation: Installation) -> float:
    started = time.perf_counter()
    supervisor = installation.start("run", KHICHDI_REDIS_URL="")
    async with aiohttp.ClientSession(installation.url, raise_for_status=True) as session, asyncio.timeout(120):
        while True:
            with suppress(aiohttp.ClientError):
                await session.post("/translate", json={"q": _GREETING})
                supervisor.send_signal(signal.SIGTERM)
                return time.perf_counter() - started
            await asyncio.sleep(0.02)


async def _reviewing(installation: Installation, size: int) -> Figures:
    """With `size` corrections approved, and a server's queue of pending ones full."""
    with closing(installation.open_store()) as store:
        for number in range(MAX_PENDING):
            last = store.corrections.file(
                Correction(server_id=_SERVER, author_id=number, origin=Origin.WEB, source=_GREETING, target="Bye.")
            )
        started = time.perf_counter()
        store.corrections.pending(_SERVER)
        figures = {f"/review's query, {size:,} stored: ms": 1000 * (time.perf_counter() - started)}
    await installation.start_service("web")
    token = {"Authorization": f"Bearer {installation.vault.operator_token}"}
    async with aiohttp.ClientSession(installation.url, headers=token, raise_for_status=True) as session:
        await session.get("/dashboard")
        for name, method, path, form in (
            ("dashboard", "GET", "/dashboard", None),
            ("approving on the dashboard", "POST", f"/dashboard/corrections/{last.id}", {"decision": "approve"}),
        ):
            started = time.perf_counter()
            await (await session.request(method, path, data=form)).read()
            figures[f"{name}, {size:,} stored: ms"] = 1000 * (time.perf_counter() - started)
    return figures
