"""Reading corpora: `GROUP/SET/SPLIT*.jsonl.gz`, in the package or in a folder that the user names."""

import gzip
import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from khichdi.errors import KhichdiError

PACKAGED = Path(__file__).parent / "data"
_NOT_A_LETTER = re.compile(r"[^\w\u0900-\u0963]+")

Row = dict[str, Any]


class Pair(NamedTuple):
    source: str
    target: str


def fingerprint(text: str) -> str:
    """What is left of a text without its case, spaces and punctuation."""
    return _NOT_A_LETTER.sub("", text.lower())


class Corpora:
    """The project's own sets, and those in `folder`."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder and not folder.is_dir():
            raise KhichdiError(f"There is no folder of corpora at {folder}.")
        self._roots = [PACKAGED, folder] if folder else [PACKAGED]

    def rows(self, name: str, split: str) -> list[Row]:
        """`name` is `GROUP/SET`. The group may be left out; Hinglish-English is then tried first."""
        names = [name] if "/" in name else [f"hinglish-english/{name}", f"hindi-english/{name}"]
        for candidate in names:
            for root in self._roots:
                if paths := sorted((root / candidate).glob(f"{split}*.jsonl.gz")):
                    return [row for path in paths for row in _read(path)]
        known = ", ".join(sorted({f"{path.parts[-3]}/{path.parts[-2]}" for path in self._files(split)}))
        raise KhichdiError(f"No set {name} has a {split} split; is --corpora right? These do: {known or 'none'}.")

    def pairs(self, name: str, split: str) -> list[Pair]:
        """`SET:english>source` pairs those two fields. A set in one language pairs each text with itself."""
        name, _, direction = name.partition(":")
        rows = self.rows(name, split)
        source, _, target = direction.partition(">")
        try:
            return [Pair(row[source], row[target]) if direction else _pair(row) for row in rows]
        except KeyError as error:
            raise KhichdiError(f"A row of {name} has no field {error}; the first has {', '.join(rows[0])}.") from error

    def training_pairs(self, name: str) -> list[Pair]:
        """The train split, less every row whose source or target stands in any dev or test file."""
        return [pair for pair in self.pairs(name, "train") if self._held_out.isdisjoint(map(fingerprint, pair))]

    @cached_property
    def _held_out(self) -> set[str]:
        paths = [*self._files("dev"), *self._files("test")]
        rows = (row for path in paths for row in _read(path))
        return {fingerprint(text) for row in rows for text in (*_pair(row), row.get("english", ""))}

    def _files(self, split: str) -> list[Path]:
        return [path for root in self._roots for path in root.glob(f"*/*/{split}*.jsonl.gz")]


def _pair(row: Row) -> Pair:
    if "source" in row:
        return Pair(row["source"], row["target"])
    text = row["text"] if "text" in row else " ".join(row["tokens"])
    return Pair(text, text)


def _read(path: Path) -> Iterator[Row]:
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
            yield from (json.loads(line) for line in lines if line.strip())
    except (OSError, EOFError, ValueError) as error:
        raise KhichdiError(f"{path} is not gzipped JSON Lines: {error}") from error
