"""Files of corrections: CSV, TSV, JSON Lines and TMX."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO

from khichdi.errors import KhichdiError
from khichdi.worker.pairfiles import delimited, jsonl, tmx
from khichdi.worker.pairfiles.rows import BadLineError, Row, checked

MAX_FILE_BYTES = 200 * 2**20
_MOST_FAULTS_SHOWN = 10


class Format(StrEnum):
    CSV = "csv"
    TSV = "tsv"
    JSONL = "jsonl"
    TMX = "tmx"

    @classmethod
    def of(cls, path: Path) -> "Format":
        suffix = path.suffix.lower().lstrip(".")
        try:
            return cls(
                {"txt": "tsv", "tab": "tsv", "json": "jsonl", "ndjson": "jsonl", "xml": "tmx"}.get(suffix, suffix)
            )
        except ValueError:
            raise KhichdiError(
                f"Save {path.name} as one of {', '.join(cls)}, or say which it is with --format."
            ) from None


def read_rows(path: Path, format: Format, encoding: str, languages: list[str], language: str = "en") -> list[Row]:
    """Every row, or an error that names the bad lines. A row is into `language` unless it names another."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise KhichdiError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise KhichdiError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MiB: import it in parts.")
    rows, faults = [], []
    try:
        if format is Format.TMX:
            records = tmx.read(content, language)
        else:
            records = (jsonl if format is Format.JSONL else delimited).read(_decode(content, encoding))
        for line, record in records:
            try:
                rows.append(checked(record, languages, language))
            except KhichdiError as error:
                faults.append(BadLineError(line, str(error)))
    except BadLineError as error:
        faults.append(error)
    if faults:
        more = [f"And {len(faults) - _MOST_FAULTS_SHOWN:,} more."] if len(faults) > _MOST_FAULTS_SHOWN else []
        raise KhichdiError(
            "\n".join([f"Nothing was imported from {path}.", *map(str, faults[:_MOST_FAULTS_SHOWN]), *more])
        )
    if not rows:
        raise KhichdiError(f"{path} holds no pairs.")
    return rows


def write_rows(rows: Iterable[Row], format: Format, file: BinaryIO) -> None:
    if format in (Format.CSV, Format.TSV):
        delimited.write(rows, file, "," if format is Format.CSV else "\t")
    else:
        (jsonl if format is Format.JSONL else tmx).write(rows, file)


def _decode(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        advice = "save the file as UTF-8, or name its encoding with --encoding"
        raise BadLineError(
            content.count(b"\n", 0, error.start) + 1, f"It is not {error.encoding} text: {advice}."
        ) from None
    except LookupError:
        raise KhichdiError(f"There is no encoding called {encoding}.") from None
