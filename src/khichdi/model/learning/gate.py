"""Whether a candidate may replace the serving model: a gain on corrections, no real loss in general."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from khichdi.model.corpora import Pair
from khichdi.model.learning.material import Exercise, Lesson, main_meaning, words_in
from khichdi.model.messages import Request
from khichdi.model.scoring import Scores, score, significance
from khichdi.model.translator import Translator

MOST_GENERAL_LOSS_CHRF = 0.5
_MOST_EXAM_LOSS_CHRF = 2
_SIGNIFICANT = 0.05


class Sitting(NamedTuple):
    """One model's translations."""

    exam: list[str]
    general: list[str]


@dataclass(frozen=True)
class Comparison:
    sentences: int
    before: Scores
    after: Scores
    p_value: float

    @property
    def gain(self) -> float:
        return self.after.chrf - self.before.chrf


def translate_all(translator: Translator, texts: Sequence[str]) -> list[str]:
    return [translation.text for translation in translator.translate_all(map(Request, texts))]


class Gate:
    def __init__(self, exam: list[Exercise], general: list[Pair], known: Collection[int]) -> None:
        """`known` are the contributions that the serving model was built with."""
        self.exam = exam
        self.general = general
        self.fresh = [index for index, exercise in enumerate(exam) if exercise.contribution not in known]

    def sit(self, translator: Translator) -> Sitting:
        exam, general = [each.pair.source for each in self.exam], [pair.source for pair in self.general]
        return Sitting(translate_all(translator, exam), translate_all(translator, general))


@dataclass(frozen=True)
class Verdict:
    gate: Gate
    before: Sitting
    after: Sitting

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """On the general set, on all held-out corrections, and on those new to the serving model."""
        exam = list(zip(self.before.exam, self.after.exam, (each.pair.target for each in self.gate.exam), strict=True))
        references = (pair.target for pair in self.gate.general)
        rows = {
            "general": list(zip(self.before.general, self.after.general, references, strict=True)),
            "corrections": exam,
            "new corrections": [exam[index] for index in self.gate.fresh],
        }
        return {name: _compare(*zip(*triples, strict=True)) for name, triples in rows.items() if triples}

    @property
    def harm(self) -> str | None:
        if (loss := -self.comparisons["general"].gain) > MOST_GENERAL_LOSS_CHRF:
            return f"It lost {loss:.1f} chrF on general chat, and {MOST_GENERAL_LOSS_CHRF} is the most allowed."
        if "corrections" in self.comparisons and (loss := -self.comparisons["corrections"].gain) > _MOST_EXAM_LOSS_CHRF:
            return f"It lost {loss:.1f} chrF on held-out corrections."
        return None

    @property
    def has_gained(self) -> bool:
        """Judged on what is new, or one more word would be lost among a hundred old ones."""
        new = self.comparisons.get("new corrections")
        return new is not None and new.gain > 0 and new.p_value < _SIGNIFICANT

    @property
    def learnt(self) -> list[tuple[int, Lesson]]:
        """Lessons whose meaning now shows in most of their test sentences, and did not before."""
        marks: defaultdict[tuple[int, Lesson], list[tuple[bool, bool]]] = defaultdict(list)
        for exercise, before, after in zip(self.gate.exam, self.before.exam, self.after.exam, strict=True):
            if lesson := exercise.lesson:
                marks[exercise.contribution, lesson].append((_says(before, lesson), _says(after, lesson)))
        return [
            key
            for key, pairs in marks.items()
            if 2 * sum(before for before, _ in pairs) <= len(pairs) < 2 * sum(after for _, after in pairs)
        ]


def _says(translation: str, lesson: Lesson) -> bool:
    return " ".join(words_in(main_meaning(lesson.meaning))) in " ".join(words_in(translation))


def _compare(before: Sequence[str], after: Sequence[str], references: Sequence[str]) -> Comparison:
    p_value = significance(before, after, references)
    return Comparison(len(references), score(before, references), score(after, references), p_value)
