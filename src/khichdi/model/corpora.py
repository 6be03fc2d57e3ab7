"""Reading corpora: `GROUP/SET/SPLIT*.jsonl.gz`, in the package or in a folder that the user names."""

import gzip
import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from khichdi.errors import KhichdiError
from khichdi.model.languages import Direction
from khichdi.model.romanise import romanise

PACKAGED = Path(__file__).parent / "data"
_NOT_A_LETTER = re.compile(r"[^\w\u0900-\u0963]+")
_HINDI_ENGLISH = {"hi": "source", "en": "target"}
_FIELDS = {
    "hindi-marathi": {"hi": "source", "mr": "target", "en": "english"},
    "marathi-english": {"mr": "source", "en": "target"},
}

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
        """`name` is `GROUP/SET`, where `*` matches several sets. Hinglish or Hindi with English needs no group."""
        names = [name] if "/" in name else [f"hinglish-english/{name}", f"hindi-english/{name}"]
        for candidate in names:
            for root in self._roots:
                if paths := [path for path in _files(root, split) if path.parent.match(candidate)]:
                    return [row for path in paths for row in _read(path)]
        known = sorted({f"{path.parts[-3]}/{path.parts[-2]}" for root in self._roots for path in _files(root, split)})
        raise KhichdiError(
            f"No set {name} has a {split} split; is --corpora right? These do: {', '.join(known) or 'none'}."
        )

    def pairs(self, name: str, split: str, direction: Direction | None = None) -> list[Pair]:
        """As stored, unless `direction` says otherwise. A set in one language pairs each text with itself."""
        rows = self.rows(name, split)
        if not direction or not any("source" in row for row in rows):
            return list(map(_pair, rows))
        fields = _FIELDS.get(name.partition("/")[0], _HINDI_ENGLISH)
        try:
            sides = [[row[fields[language.removesuffix("-Latn")]] for row in rows] for language in direction]
        except KeyError:
            raise KhichdiError(
                f"The set {name} has no pairs from {direction.source} into {direction.target}."
            ) from None
        spelt = (
            map(romanise, side) if language == "hi-Latn" else side
            for side, language in zip(sides, direction, strict=True)
        )
        return list(map(Pair, *spelt))

    def training_pairs(self, name: str, direction: Direction | None = None) -> list[Pair]:
        """The train split, less every row whose source or target stands in any dev or test file."""
        pairs = self.pairs(name, "train", direction)
        return [pair for pair in pairs if self._held_out.isdisjoint(map(fingerprint, pair))]

    @cached_property
    def _held_out(self) -> set[str]:
        paths = [path for root in self._roots for split in ("dev", "test") for path in _files(root, split)]
        texts = (text for path in paths for row in _read(path) for text in (*_pair(row), row.get("english", "")))
        return {fingerprint(spelling) for text in texts for spelling in {text, romanise(text)}}


def _files(root: Path, split: str) -> list[Path]:
    return sorted(root.glob(f"*/*/{split}*.jsonl.gz"))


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
