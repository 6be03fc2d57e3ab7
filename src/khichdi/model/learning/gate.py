"""Whether a candidate may replace the serving model: a gain on corrections, no real loss in general."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from khichdi.model.learning.material import Exercise, Lesson, Task, main_meaning, words_in
from khichdi.model.messages import Request
from khichdi.model.scoring import Scores, score, significance
from khichdi.model.translator import Translator

# The smaller sets are noisier.
_MOST_LOSS_CHRF = {"general": 0.5, "other directions": 1.5, "corrections": 2}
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


class Gate:
    def __init__(self, exam: list[Exercise], general: list[Task], known: Collection[int]) -> None:
        """`known` are the contributions that the serving model was built with."""
        self.exam = exam
        self.general = general
        self.fresh = [index for index, exercise in enumerate(exam) if exercise.contribution not in known]

    def sit(self, translator: Translator) -> Sitting:
        def answer(tasks: Sequence[Task | Exercise]) -> list[str]:
            requests = (Request(task.pair.source, task.language) for task in tasks)
            return [translation.text for translation in translator.translate_all(requests)]

        return Sitting(answer(self.exam), answer(self.general))


@dataclass(frozen=True)
class Verdict:
    gate: Gate
    before: Sitting
    after: Sitting

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """On the general sets, on all held-out corrections, and on those new to the serving model."""
        exam = list(zip(self.before.exam, self.after.exam, (each.pair.target for each in self.gate.exam), strict=True))
        general = list(zip(self.before.general, self.after.general, self.gate.general, strict=True))
        rows = {
            "general": [(old, new, task.pair.target) for old, new, task in general if task.language == "en"],
            "other directions": [(old, new, task.pair.target) for old, new, task in general if task.language != "en"],
            "corrections": exam,
            "new corrections": [exam[index] for index in self.gate.fresh],
        }
        return {name: _compare(*zip(*triples, strict=True)) for name, triples in rows.items() if triples}

    @property
    def harm(self) -> str | None:
        for name, allowed in _MOST_LOSS_CHRF.items():
            if name in self.comparisons and (loss := -self.comparisons[name].gain) > allowed:
                return f"It lost {loss:.1f} chrF on the held-out set “{name}”, and {allowed} is the most allowed."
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
