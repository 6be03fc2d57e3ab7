"""CSV and TSV, as spreadsheets save and open them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.detection import Detector
from khichdi.worker.pairfiles.rows import COLUMNS, BadLineError, Records, Row, columns_of

_DELIMITERS = "\t,;|"
_HEADER_WITHIN_ROWS = 30
# What a spreadsheet would take for a formula, a number or a date.
_NOT_READ_AS_TEXT = re.compile(r"'*(?:[=+@\t\r-]|[\d\s.,:/%eE]*\d[\d\s.,:/%]*$|(?i:true|false)$)")
_NO_HEADER = "No header was found: the first row should name the columns, such as source,target or word,meaning."


def read(text: str) -> Records:
    delimiter, header_line, header = _find_header(text)
    try:
        columns = columns_of(header)
    except KhichdiError as error:
        raise BadLineError(header_line, str(error)) from None
    for line, cells in _all_rows(text, delimiter):
        if line <= header_line or cells == header:
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            raise BadLineError(
                line, f"It has more cells than the header: put quotes around text that holds {delimiter!r}."
            )
        yield line, {column: _unescape(cells[index]) for column, index in columns.items() if index < len(cells)}


def write(rows: Iterable[Row], file: BinaryIO, delimiter: str) -> None:
    # Without the byte order mark, Excel garbles Devanagari.
    text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL if delimiter == "," else csv.QUOTE_MINIMAL)
    writer.writerow(COLUMNS)
    writer.writerows([f"'{cell}" if _NOT_READ_AS_TEXT.match(cell) else cell for cell in row.values()] for row in rows)
    text.detach()


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_READ_AS_TEXT.match(cell) else cell


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter is the one that makes some early row a header, whatever titles stand above it."""
    openings = {delimiter: _opening_rows(text, delimiter) for delimiter in _DELIMITERS}
    for delimiter, rows in openings.items():
        for line, cells in rows:
            named = {column for cell in cells for column in columns_of([cell])}
            if named >= {"source", "target"} or named >= {"word", "meaning"}:
                return delimiter, line, cells
    # Two bare columns will do where they are plainly Hindi and then English, from the first row on.
    for delimiter, rows in openings.items():
        if rows and all(len(cells) == 2 for _, cells in rows):
            detector = Detector(Checkpoint.find(None).detector_path)
            left, right = (
                [odds.hindi > 0.5 for odds in detector([cells[side] for _, cells in rows])] for side in (0, 1)
            )
            if left[0] and not right[0] and sum(left) > 2 * sum(right):
                return delimiter, 0, ["source", "target"]
    raise BadLineError(1, _NO_HEADER)


def _opening_rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    try:
        return list(islice(_rows(text[:100_000], delimiter, strict=False), _HEADER_WITHIN_ROWS))
    except BadLineError:
        return []


def _all_rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    try:
        return list(_rows(text, delimiter, strict=True))
    except BadLineError:
        if delimiter != "\t":
            raise
        # A spreadsheet quotes its TSV, but a corpus has quotation marks that are just text.
        return list(_rows(text, delimiter, strict=True, has_quotes=False))


def _rows(text: str, delimiter: str, strict: bool, has_quotes: bool = True) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=delimiter,
        strict=strict,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadLineError(line, f"Its quotes do not pair up ({error}).") from None
