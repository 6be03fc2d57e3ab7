"""JSON Lines: one object on each line."""

import io
import json
from collections.abc import Iterable
from typing import BinaryIO

from khichdi.errors import KhichdiError
from khichdi.worker.pairfiles.rows import BadLineError, Records, Row, columns_of


def read(text: str) -> Records:
    for line, content in enumerate(io.StringIO(text, newline=None), 1):
        if not content.strip():
            continue
        try:
            record = json.loads(content)
            if not isinstance(record, dict):
                raise BadLineError(line, "It is not a JSON object: JSON Lines has one on each line.")
        except (ValueError, RecursionError) as error:
            raise BadLineError(
                line, f"It is not one whole JSON object ({getattr(error, 'msg', 'too deep')})."
            ) from None
        try:
            values, columns = list(record.values()), columns_of(list(record))
        except KhichdiError as error:
            raise BadLineError(line, str(error)) from None
        yield line, {column: values[index] for column, index in columns.items()}


def write(rows: Iterable[Row], file: BinaryIO) -> None:
    for row in rows:
        filled = {column: text for column, text in row.items() if text}
        file.write(json.dumps(filled, ensure_ascii=False).encode(errors="replace") + b"\n")
