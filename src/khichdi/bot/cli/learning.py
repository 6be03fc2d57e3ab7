"""`khichdi pairs`, `retrain` and `models`."""

import json
import os
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from khichdi.errors import KhichdiError
from khichdi.logs import start_logging
from khichdi.model.languages import code_of
from khichdi.settings import Settings

if TYPE_CHECKING:
    from khichdi.worker.store import Store

app = typer.Typer()
app.add_typer(pairs := typer.Typer(help="Import and export corrections.", no_args_is_help=True), name="pairs")
app.add_typer(models := typer.Typer(help="List and roll back retrained models.", no_args_is_help=True), name="models")

_FormatOption = Annotated[
    Literal["csv", "tsv", "jsonl", "tmx"] | None, typer.Option(help="If the file's name does not say.")
]
_BACKGROUND_NICENESS = 15


@pairs.command("import")
def import_pairs(
    file: Path,
    format: _FormatOption = None,
    encoding: str = "utf-8-sig",
    to: Annotated[str, typer.Option(help="The language of the translations, for rows that name none.")] = "en",
    server: Annotated[
        int, typer.Option(min=0, max=2**63 - 1, help="The id of a Discord server where they should apply.")
    ] = 0,
) -> None:
    """Add the pairs or words in FILE as approved corrections: all of them, or none."""
    from khichdi.model.checkpoint import Checkpoint
    from khichdi.worker.pairfiles import Format, read_rows

    settings, store = _open()
    rows = read_rows(
        file,
        Format(format) if format else Format.of(file),
        encoding,
        Checkpoint.find(settings.model).targets,
        code_of(to),
    )
    added = store.corrections.import_all(rows, server)
    print(f"Imported {added:,}." + (f" {len(rows) - added:,} were there already." if added < len(rows) else ""))


@pairs.command("export")
def export_pairs(
    file: Annotated[Path | None, typer.Argument(help="Without it, standard output.")] = None,
    format: _FormatOption = None,
    server: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="Only this Discord server's; 0 for the operator's.")
    ] = None,
) -> None:
    """Write the approved corrections, as CSV unless told otherwise."""
    from khichdi.worker.pairfiles import Format, write_rows
    from khichdi.worker.pairfiles.rows import row_of

    chosen = Format(format) if format else Format.of(file) if file else Format.CSV
    rows = map(row_of, _open()[1].corrections.approved(server))
    if not file:
        write_rows(rows, chosen, sys.stdout.buffer)
        return
    try:
        with open(file, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
            write_rows(rows, chosen, output)
    except OSError as error:
        raise KhichdiError(f"{file} cannot be written: {error.strerror}.") from None


@app.command()
def retrain(
    as_json: Annotated[bool, typer.Option("--json", help="Print the run as JSON.")] = False,
    background: Annotated[bool, typer.Option(help="At low priority, logging as a service does.")] = False,
) -> None:
    """Fine-tune on the corrections now, and promote the result if it passes the gate."""
    from khichdi.worker import retraining
    from khichdi.worker.store.tables import Decision

    if background:
        os.nice(_BACKGROUND_NICENESS)
        start_logging("retrain")
    try:
        run = retraining.retrain(*_open())
    except retraining.Skipped as skipped:
        summary = {"promoted": False, "decision": "skipped", "reason": str(skipped), "scores": {}}
        print(json.dumps(summary) if as_json else f"Skipped. {skipped}")
        return
    if as_json:
        fields = {name: getattr(run, name) for name in ("decision", "reason", "version", "counts", "scores")}
        print(json.dumps({"promoted": run.decision is Decision.PROMOTED, **fields}))
    else:
        print(f"Run {run.id} {run.decision}. {run.reason}")
        print(", ".join(f"{name} {count:,}" for name, count in run.counts.items()))
        for name, compared in run.scores.items():
            before, after = compared["before"], compared["after"]
            changes = ", ".join(
                f"{metric} {before[metric]:.1f} → {after[metric]:.1f}" for metric in ("bleu", "chrf", "ter")
            )
            print(f"{name} ({compared['sentences']:,}): {changes}, p = {compared['p_value']:.3f}")
    if run.decision is Decision.FAILED:
        raise typer.Exit(1)


@models.command("list")
def list_models() -> None:
    """Show the versions, newest first. A star marks the one that serves."""
    from khichdi.worker.shelf import Shelf

    settings, store = _open()
    serving = Shelf(settings).usable(store.versions.serving())
    for version in store.versions.all(with_corrections=True):
        made = datetime.fromtimestamp(version.created_at, settings.timezone)
        mark = "*" if serving and serving.name == version.name else " "
        note = ", rolled back" if version.is_rolled_back else ""
        print(f"{mark} {version.name:5} {made:%Y-%m-%d %H:%M}, {len(version.correction_ids):,} corrections{note}")
    print(f"{' ' if serving else '*'} base  {settings.model or 'the shipped model'}")


@models.command()
def rollback() -> None:
    """Serve the version before the present one. Running workers follow by themselves."""
    print(f"Now serving {_open()[1].versions.roll_back()}.")


def _open() -> tuple[Settings, "Store"]:
    from khichdi.worker.store import Store

    settings = Settings.load()
    return settings, Store.open(settings)
