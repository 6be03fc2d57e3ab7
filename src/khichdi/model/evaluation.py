"""`khichdi evaluate`: a set through the translator that users get, and the figures that suit the set."""

import re
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from khichdi.model.corpora import Corpora, Row, fingerprint
from khichdi.model.filler import is_filler
from khichdi.model.languages import Direction
from khichdi.model.messages import Request, Translation
from khichdi.model.scoring import score
from khichdi.model.translator import Translator


def rows_of(corpora: Corpora, name: str, split: str, direction: Direction) -> list[Row]:
    """Each row of pairs gets the source and target of that direction."""
    return [
        row | pair._asdict() if "source" in row else row
        for row, pair in zip(corpora.rows(name, split), corpora.pairs(name, split, direction), strict=True)
    ]


def evaluate(translator: Translator, rows: list[Row], target: str = "en") -> dict[str, Any]:
    """Pairs get scores beside those of copying. Every set gets the share that would be posted unasked."""
    sources = [row.get("source") or row["text"] for row in rows]
    results = list(translator.translate_all(Request(source, target) for source in sources))
    report: dict[str, Any] = {"rows": len(rows), **_shares(sources, results)}
    if "target" in rows[0]:
        references = [row["target"] for row in rows]
        report |= asdict(score([result.text for result in results], references))
        report["copying"] = {
            name: value for name, value in asdict(score(sources, references)).items() if name != "signatures"
        }
    if "language" in rows[0]:
        report["posted_by_language"] = _share_by("language", rows, [result.is_sure for result in results])
    if "kind" in rows[0]:
        report["passed_by_kind"] = _share_by("kind", rows, list(map(_passes, rows, results)))
    return report


def _shares(sources: list[str], results: list[Translation]) -> dict[str, float]:
    posted = sum(result.is_sure and not is_filler(text) for text, result in zip(sources, results, strict=True))
    translated = sum(result.is_translated for result in results)
    withheld = sum(result.is_translated and not result.is_sure for result in results)
    counts = {"translated": translated, "withheld": withheld, "posted": posted}
    return {name: round(100 * count / len(results), 2) for name, count in counts.items()}


def _passes(row: Row, result: Translation) -> bool:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, result.text, re.IGNORECASE))

    is_changed = fingerprint(result.text) != fingerprint(row["source"])
    return is_changed and all(map(says, row["say"])) and not any(map(says, row["avoid"]))


def _share_by(field: str, rows: list[Row], marks: list[bool]) -> dict[str, float]:
    groups = defaultdict(list)
    for row, mark in zip(rows, marks, strict=True):
        groups[row[field]].append(mark)
    return {name: round(100 * sum(group) / len(group), 1) for name, group in groups.items()}
