"""`khichdi bench`."""

import asyncio
import json
from collections.abc import Iterator
from enum import StrEnum
from random import Random
from typing import TYPE_CHECKING, Annotated

import typer

from khichdi.bot.cli.modelling import CorporaOption
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.corpora import Corpora, Pair
from khichdi.settings import Settings

if TYPE_CHECKING:
    from khichdi.bot.bench.serving import Figures

app = typer.Typer()

_RATIOS = {
    "HTTP against the transformers peer": ("HTTP: messages a second", "transformers peer: messages a second"),
    "HTTP against the CTranslate2 peer": ("HTTP: messages a second", "CTranslate2 peer: messages a second"),
    "HTTP against the bare translator": ("HTTP: messages a second", "bare: messages a second"),
    "English against translated": ("HTTP: English messages a second", "HTTP: messages a second"),
    "retraining against Seq2SeqTrainer": ("retraining: pairs a second", "Seq2SeqTrainer: pairs a second"),
    "one Discord message against the transformers peer": (
        "transformers peer: one message, p50 ms",
        "Discord: one message, p50 ms",
    ),
    "one Discord message against the CTranslate2 peer": (
        "CTranslate2 peer: one message, p50 ms",
        "Discord: one message, p50 ms",
    ),
}


class Suite(StrEnum):
    SERVING = "serving"
    PEERS = "peers"
    BATCHES = "batches"
    WAYS_IN = "ways-in"
    FAULTS = "faults"
    TRAINERS = "trainers"
    LEARNING = "learning"
    LARGE_LEARNING = "large-learning"


@app.command()
def bench(
    suites: Annotated[list[Suite] | None, typer.Argument(help="Without any: serving and peers.")] = None,
    set_name: Annotated[str, typer.Option("--set", help="The chat to translate, as SET:SPLIT.")] = "chat-written:train",
    messages: Annotated[int, typer.Option(min=100, help="How many messages; faults makes up its own.")] = 3_000,
    corpora: CorporaOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object at the end.")] = False,
) -> None:
    """Measure speed, delay and learning, on throwaway processes and a stand-in for Discord."""
    settings = Settings.load()
    settings.make_data_dir()
    name, _, split = set_name.partition(":")
    pairs = Corpora(corpora).pairs(name, split or "dev")
    pairs = Random(0).sample(pairs, min(messages, len(pairs)))
    figures: Figures = {}

    def report(found: "Figures") -> None:
        figures.update(found)
        for name, value in () if as_json else found.items():
            print(f"{value:10,.{1 if value >= 10 else 2}f}  {name}", flush=True)

    report({"threads": settings.threads})
    for suite in suites or [Suite.SERVING, Suite.PEERS]:
        for found in _measure(suite, settings, pairs, messages):
            report(found)
    report(
        {
            f"ratio: {name}": figures[ours] / figures[theirs]
            for name, (ours, theirs) in _RATIOS.items()
            if {ours, theirs} <= figures.keys()
        }
    )
    if as_json:
        print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


def _measure(suite: Suite, settings: Settings, pairs: list[Pair], messages: int) -> Iterator["Figures"]:
    from khichdi.bot.bench import faults, learning, serving, ways_in
    from khichdi.bot.bench.installation import Installation

    match suite:
        case Suite.SERVING:
            yield asyncio.run(serving.serving(settings, pairs))
        case Suite.BATCHES:
            yield serving.by_batch_size(settings, pairs)
        case Suite.WAYS_IN:
            yield asyncio.run(ways_in.ways_in(settings, pairs))
        case Suite.FAULTS:
            with Installation.temporary(settings) as installation:
                yield asyncio.run(faults.endure(installation, messages))
        case Suite.LEARNING | Suite.LARGE_LEARNING:
            yield from learning.learning(settings, suite is Suite.LARGE_LEARNING)
        case Suite.PEERS:
            from khichdi.bot.bench.peers import peers

            yield peers(pairs, settings.threads)
        case Suite.TRAINERS:
            from khichdi.bot.bench.trainers import trainers

            yield trainers(Checkpoint.find(settings.model), pairs, settings.threads)
