"""A row of a pairs file, whatever the format."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from khichdi.errors import KhichdiError
from khichdi.model.languages import code_of, require_target
from khichdi.worker.store.corrections import TEXT_LIMITS, check_texts
from khichdi.worker.store.tables import Correction, Origin

Row = dict[str, str]
Records = Iterator[tuple[int, Mapping[str, object]]]
"""Each with the line that it starts on."""

COLUMNS = (*TEXT_LIMITS, "language", "origin")
_OTHER_NAMES = {
    "source": "src sourcetext sourcesentence original sentence message text input q"
    " hinglish hindi marathi hi mr hilatn hien",
    "target": "tgt targettext targetsentence english en translation corrected correction output reference s",
    "word": "term",
}
_COLUMNS_BY_NAME = {
    name: column for column in COLUMNS for name in (column.replace("_", ""), *_OTHER_NAMES.get(column, "").split())
}


class BadLineError(KhichdiError):
    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"Line {line}: {fault}")


@lru_cache(maxsize=1_000)
def column_named(heading: str) -> str | None:
    """Case, spacing and a note in brackets do not matter: "Source Text (Hinglish)" is the source."""
    return _COLUMNS_BY_NAME.get(re.sub(r"\(.*|[^a-z]", "", heading.lower()))


def columns_of(headings: list[str]) -> dict[str, int]:
    """Where each known column is. Its own name beats another; two others are ambiguous."""
    found: dict[str, list[int]] = {}
    for index, heading in enumerate(headings):
        if column := column_named(heading):
            found.setdefault(column, []).append(index)
    for column, indices in found.items():
        found[column] = [index for index in indices if headings[index].strip().lower() == column] or indices
        if len(found[column]) > 1:
            first, second, *_ = (headings[index] for index in found[column])
            raise KhichdiError(f"Both {first!r} and {second!r} could be the {column}: call only one of them {column}.")
    return {column: index for column, [index] in found.items()}


def checked(record: Mapping[str, object], languages: list[str], language: str = "en") -> Row:
    """`language` is for a row that names none."""
    row = {}
    for column in COLUMNS:
        if not isinstance(value := record.get(column, ""), str | None):
            raise KhichdiError(f"The {column} is not text.")
        row[column] = (value or "").strip()
    if not any(row[column] for column in TEXT_LIMITS):
        raise KhichdiError("It has neither a source and a target, nor a word and a meaning.")
    row["language"] = code_of(row["language"] or language)
    require_target(row["language"], languages)
    check_texts(row, row["language"])
    # Chat text stays chat text, so that an export and an import do not make it fit to train on.
    row["origin"] = Origin.CHAT if row["origin"].lower() == Origin.CHAT else Origin.IMPORT
    return row


def row_of(correction: Correction) -> Row:
    return {column: str(getattr(correction, column)) for column in COLUMNS}
