"""`khichdi translate`: no server needed."""

import json
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from khichdi.errors import EXPLAINED_FAILURE, KhichdiError
from khichdi.model.languages import UNKNOWN_LANGUAGE, code_of
from khichdi.model.messages import Request, Translation
from khichdi.settings import Settings

app = typer.Typer()

_CHUNK_BYTES = 64 * 1024


@app.command(context_settings={"ignore_unknown_options": True})
def translate(
    text: Annotated[
        str | None, typer.Argument(help="One message. Without it, each line of standard input is one.")
    ] = None,
    to: Annotated[str, typer.Option(help="The language to translate into: en, hi-Latn, hi or mr.")] = "en",
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON Lines: translation, language, confidence, auto.")
    ] = False,
) -> None:
    """Translate a message, or lines from standard input."""
    from khichdi.worker.local import LocalTranslator

    to = code_of(to)
    translator = LocalTranslator(Settings.load(), to)
    if text is not None:
        _print([_format(translator.translate([Request(text, to)])[0], as_json)])
        return
    number, has_failed = 0, False
    for lines in _arriving_lines():
        parsed: list[Request | Translation] = []
        for line in lines:
            number += 1
            try:
                parsed.append(Request(line.decode("utf-8-sig"), to))
            except (KhichdiError, UnicodeDecodeError) as error:
                fault = str(error) if isinstance(error, KhichdiError) else "It is not UTF-8 text."
                print(f"Line {number} is left as it is. {fault}", file=sys.stderr)
                parsed.append(Translation(line.decode(errors="surrogateescape"), UNKNOWN_LANGUAGE, 0))
                has_failed = True
        _print([_format(result, as_json).replace("\n", " ") for result in translator.translate(parsed)])
    if has_failed:
        raise typer.Exit(EXPLAINED_FAILURE)


def _format(result: Translation, as_json: bool) -> str:
    if not as_json:
        return result.text
    fields = {
        "translation": result.text,
        "language": result.language,
        "confidence": round(result.confidence, 3),
        "auto": result.is_sure,
    }
    return json.dumps(fields, ensure_ascii=False).encode(errors="backslashreplace").decode()


def _print(lines: list[str]) -> None:
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode(errors="surrogateescape"))
    sys.stdout.buffer.flush()


def _arriving_lines() -> Iterator[list[bytes]]:
    """Whatever lines have come: many from a file, and one at a time from a person or a slow pipe."""
    while chunk := sys.stdin.buffer.read1(_CHUNK_BYTES):  # type: ignore[union-attr]
        if not chunk.endswith(b"\n"):
            chunk += sys.stdin.buffer.readline()
        yield chunk.splitlines()
