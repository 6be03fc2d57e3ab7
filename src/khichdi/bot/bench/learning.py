"""How well, how fast and in how much memory `khichdi retrain` learns invented slang."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from khichdi.bot.bench.installation import Installation
from khichdi.bot.bench.serving import Figures
from khichdi.bot.bench.slang import Slang, invent
from khichdi.model.corpora import Corpora
from khichdi.settings import Settings
from khichdi.worker.shelf import Shelf
from khichdi.worker.store.corrections import TEXT_LIMITS
from khichdi.worker.store.tables import OPERATOR, Decision, Origin

_NOUN = re.compile(r"\b(?:the|my|a) ([a-z]{4,})[.?]")


def learning(settings: Settings, is_large: bool) -> Iterator[Figures]:
    nouns = Counter(noun for pair in Corpora().pairs("chat-written", "train") for noun in _NOUN.findall(pair.target))
    common = [noun for noun, _ in nouns.most_common(500)]
    if not is_large:
        week = invent(10, common)
        lessons = [{"word": each.word, "meaning": each.meaning, "example": each.teaching[0].source} for each in week]
        yield _measure("10 taught words", settings, week, lessons)
        yield _measure("10 pairs", settings, week, [each.teaching[0]._asdict() for each in week])
    for count in (200, 2_000) if is_large else (20,):
        slang = invent(count, common, seed=1)
        rows = [pair._asdict() for each in slang for pair in each.teaching]
        yield _measure(f"{len(rows):,} pairs", settings, slang, rows)


def _measure(name: str, settings: Settings, slang: list[Slang], rows: list[dict[str, str]]) -> Figures:
    with Installation.temporary(settings) as installation, closing(installation.open_store()) as store:
        blank = dict.fromkeys(TEXT_LIMITS, "") | {"language": "en", "origin": Origin.IMPORT}
        store.corrections.import_all([blank | row for row in rows], OPERATOR)
        started = time.perf_counter()
        *_, usage = os.wait4(installation.start("retrain").pid, 0)
        seconds = time.perf_counter() - started
        [run] = store.runs.recent(1)
        shelf = Shelf(settings.model_copy(update={"data_dir": installation.folder, "models_url": None}))
        tests = [(pair.source, each.meaning) for each in slang for pair in each.testing]
        results = shelf.load(store.versions.serving()).translate_texts(source for source, _ in tests)
    # "dancing" counts for "dance".
    right = sum(
        meaning.removesuffix("e") in result.lower() for result, (_, meaning) in zip(results, tests, strict=True)
    )
    general = run.scores["general"]
    return {
        f"{name}: promoted": run.decision is Decision.PROMOTED,
        f"{name}: % of new sentences with the meaning": 100 * right / len(tests),
        f"{name}: change in general chrF": general["after"]["chrf"] - general["before"]["chrf"],
        f"{name}: set aside": run.counts["set aside"],
        f"{name}: seconds": seconds,
        f"{name}: peak MB": usage.ru_maxrss / 1_000,
    }
