"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

import os
import sys

import typer

from khichdi.bot.cli import bench, doctor, learning, modelling, papers, roles, translate
from khichdi.errors import EXPLAINED_FAILURE, KhichdiError
from khichdi.logs import start_logging

app = typer.Typer(
    help="Translate code-mixed Hindi and English chat, in Discord, on the web and here.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (roles, translate, learning, modelling, papers, bench, doctor):
    app.add_typer(module.app)


def main() -> None:
    for name, value in (
        ("HF_HUB_DISABLE_PROGRESS_BARS", "1"),
        ("TRANSFORMERS_VERBOSITY", "error"),
        ("OPENBLAS_NUM_THREADS", "1"),
    ):
        os.environ.setdefault(name, value)
    start_logging()
    try:
        app()
    except KhichdiError as error:
        print(error, file=sys.stderr)
        sys.exit(EXPLAINED_FAILURE)
