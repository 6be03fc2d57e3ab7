"""`khichdi mix` and `experiment`."""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from khichdi.bot.cli.modelling import CorporaOption
from khichdi.errors import KhichdiError
from khichdi.model.corpora import Corpora, Pair
from khichdi.model.languages import Direction, code_of
from khichdi.settings import Settings

app = typer.Typer()


@app.command()
def mix(
    kind: Literal["data-1", "data-2", "phrases", "devanagari"],
    corpus: Annotated[str, typer.Argument(help="A file as `pairs import` takes it, or SET or SET:SPLIT.")],
    source: Annotated[str, typer.Option("--from", help="Which of a set's languages to mix with its English.")] = "hi",
    seed: int = 1,
    corpora: CorporaOption = None,
) -> None:
    """Make code-mixed pairs from a parallel corpus, and print them as JSON Lines.

    data-1 joins consecutive pairs, one of them in English. data-2 puts English for 1 to half of the words.

    phrases puts English for aligned phrases. devanagari respells the Hindi words of Hinglish.
    """
    from khichdi.model import mixing

    pairs = _read(corpus, Corpora(corpora), Direction(code_of(source), "en"))
    if kind == "devanagari":
        hindi = (pair.source for pair in Corpora().pairs("hindi-marathi/chat-*", "train"))
        mixed = list(mixing.respell_in_devanagari(pairs, hindi))
    else:
        meanings = mixing.align(pairs) if mixing.Mix(kind).needs_meanings else {}
        if mixing.Mix(kind).needs_meanings and not meanings:
            raise KhichdiError(f"{kind} needs sources in Devanagari, and {corpus} has none.")
        mixed = mixing.mix(mixing.Mix(kind), pairs, meanings, seed)
    lines = (json.dumps(pair._asdict(), ensure_ascii=False) + "\n" for pair in mixed)
    sys.stdout.buffer.writelines(line.encode(errors="replace") for line in lines)


@app.command()
def experiment(
    file: Annotated[Path, typer.Argument(help="Such as those in the repository's experiments folder.")],
    corpora: CorporaOption = None,
    runs: Annotated[Path, typer.Option(help="Where results go. A stopped experiment goes on from there.")] = Path(
        "runs/experiments"
    ),
) -> None:
    """Train and score an experiment's trials, and write a table and a plot for each sweep."""
    from rich.console import Console
    from rich.progress import Progress

    from khichdi.model.engines import conversion
    from khichdi.model.experiments.reporting import plot, table
    from khichdi.model.experiments.running import Laboratory

    logging.getLogger(conversion.__name__).setLevel(logging.WARNING)  # it happens after every epoch
    laboratory, sections = Laboratory(file, Corpora(corpora), runs, Settings.load().threads), []
    with Progress(console=Console(stderr=True)) as bars:
        for number, sweep in enumerate(laboratory.experiment.sweeps, 1):
            trials, outcomes = laboratory.experiment.trials(sweep), []
            bar = bars.add_task(sweep.title, total=len(trials))
            for index, trial in enumerate(trials):
                outcomes.append(laboratory.run(trial, lambda done: bars.update(bar, completed=index + done)))  # noqa: B023
            bars.update(bar, completed=len(trials))
            plot(sweep, outcomes, laboratory.folder / f"{number}.png")
            sections.append(f"## {sweep.title}\n\n{table(sweep, outcomes)}\n\n![{sweep.title}]({number}.png)\n")
    (results := laboratory.folder / "results.md").write_text("\n".join(sections), encoding="utf-8")
    print(*sections, f"This is in {results}, beside the plots and the models.", sep="\n")


def _read(corpus: str, corpora: Corpora, direction: Direction) -> list[Pair]:
    from khichdi.worker.pairfiles import Format, read_rows

    if (path := Path(corpus)).suffix:
        rows = read_rows(path, Format.of(path), "utf-8-sig", ["en"])
        return [Pair(row["source"], row["target"]) for row in rows if row["source"]]
    name, _, split = corpus.partition(":")
    return corpora.pairs(name, split or "train", direction)
