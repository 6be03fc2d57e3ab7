"""`khichdi train` and `evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from khichdi.logs import start_logging
from khichdi.model.corpora import Corpora
from khichdi.model.languages import Direction, code_of
from khichdi.settings import Settings

app = typer.Typer()

CorporaOption = Annotated[
    Path | None, typer.Option("--corpora", envvar="KHICHDI_CORPORA", help="A folder of GROUP/SET/SPLIT.jsonl.gz files.")
]


@app.command()
def train(
    recipe: Annotated[Path | None, typer.Argument(help="Without it, the shipped model's.")] = None,
    corpora: CorporaOption = None,
    run: Annotated[Path, typer.Option(help="The run's folder. A run that was stopped goes on from there.")] = Path(
        "runs/base"
    ),
    start: Annotated[Path | None, typer.Option(help="A model to go on training, rather than a new one.")] = None,
) -> None:
    """Train a base model, its language detector and its confidence from a recipe."""
    from khichdi.model.training.base import train_base
    from khichdi.model.training.recipe import SHIPPED_RECIPE, Recipe

    start_logging("train")
    folder = train_base(Recipe.read(recipe or SHIPPED_RECIPE), Corpora(corpora), run, start, Settings.load().threads)
    print(f"The model is in {folder}. Try it with KHICHDI_MODEL={folder}.")


@app.command()
def evaluate(
    sets: Annotated[
        list[str] | None, typer.Argument(help="Each as SET, GROUP/SET or SET:SPLIT. Without any, chat-written.")
    ] = None,
    split: Annotated[str, typer.Option(help="For sets that name none.")] = "dev",
    source: Annotated[str, typer.Option("--from", help="Which of the set's languages to translate.")] = "hi",
    to: Annotated[str, typer.Option(help="Which of them to translate into.")] = "en",
    corpora: CorporaOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Score the base model as it is served, lower-cased, beside the score of copying the input."""
    from khichdi.model import evaluation
    from khichdi.model.checkpoint import Checkpoint
    from khichdi.model.translator import Translator

    named = [f"{each}:{split}".split(":")[:2] for each in sets or ["chat-written"]]
    direction = Direction(code_of(source), code_of(to))
    loaded = {f"{name}:{part}": evaluation.rows_of(Corpora(corpora), name, part, direction) for name, part in named}
    settings = Settings.load()
    settings.make_data_dir()
    translator = Translator.load(Checkpoint.find(settings.model), settings.engine_options)
    signatures = {}
    for name, rows in loaded.items():
        report = evaluation.evaluate(translator, rows, direction.target)
        if as_json:
            print(json.dumps({"set": name, **report}), flush=True)
            continue
        print(f"{name}, {report['rows']:,} rows")
        if "bleu" in report:
            for label, scores in (("khichdi", report), ("copying", report["copying"])):
                print(f"  {label}  BLEU {scores['bleu']:5.1f}  chrF {scores['chrf']:5.1f}  TER {scores['ter']:5.1f}")
            signatures = report["signatures"]
        print("  " + ", ".join(f"{share} {report[share]}%" for share in ("translated", "withheld", "posted")))
        for breakdown in ("posted_by_language", "passed_by_kind"):
            if breakdown in report:
                print(
                    f"  {breakdown.replace('_', ' ')}: "
                    + ", ".join(f"{key} {share}%" for key, share in report[breakdown].items())
                )
    for metric, signature in signatures.items():
        print(f"{metric}|{signature}")
