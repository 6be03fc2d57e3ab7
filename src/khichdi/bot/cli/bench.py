"""`khichdi bench`."""

import asyncio
import json
from enum import StrEnum
from random import Random
from typing import TYPE_CHECKING, Annotated

import typer

from khichdi.bot.cli.modelling import CorporaOption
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
    LEARNING = "learning"
    LARGE_LEARNING = "large-learning"


@app.command()
def bench(
    suites: Annotated[list[Suite] | None, typer.Argument(help="Without any: serving and peers.")] = None,
    set_name: Annotated[str, typer.Option("--set", help="The chat to translate, as SET:SPLIT.")] = "chat-written:train",
    messages: Annotated[int, typer.Option(min=100, help="How many of its messages.")] = 3_000,
    corpora: CorporaOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object at the end.")] = False,
) -> None:
    """Measure speed, delay and learning, on throwaway processes and a stand-in for Discord."""
    settings = Settings.load()
    settings.make_data_dir()
    pairs = Corpora(corpora).pairs(*f"{set_name}:dev".split(":")[:2])
    pairs = Random(0).sample(pairs, min(messages, len(pairs)))
    figures: Figures = {}

    def report(found: "Figures") -> None:
        figures.update(found)
        for name, value in () if as_json else found.items():
            print(f"{value:10,.{1 if value >= 10 else 2}f}  {name}", flush=True)

    report({"threads": settings.threads, "messages": len(pairs)})
    for suite in suites or [Suite.SERVING, Suite.PEERS]:
        if suite is Suite.SERVING:
            report(asyncio.run(_serving(settings, pairs)))
        elif suite is Suite.PEERS:
            from khichdi.bot.bench.peers import peers

            report(peers(pairs, settings.threads))
        else:
            from khichdi.bot.bench.learning import learning

            for found in learning(settings, suite is Suite.LARGE_LEARNING):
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


async def _serving(settings: Settings, pairs: list[Pair]) -> "Figures":
    from khichdi.bot.bench import serving
    from khichdi.bot.bench.installation import Installation
    from khichdi.worker.shelf import Shelf

    translator = Shelf(settings).load(None)
    messages, english = map(list, zip(*pairs, strict=True))
    figures = serving.bare(translator, messages)
    with Installation.temporary(settings) as installation:
        await installation.start_service("web")
        figures |= await serving.through_discord(installation, translator, messages)
        return figures | await serving.through_http(installation, messages, english)
