"""From corrections to what is trained on and what is kept back to test on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from zlib import crc32

from khichdi.model.corpora import Pair, fingerprint
from khichdi.model.learning.expansion import Expander
from khichdi.model.learning.inference import infer_lessons, new_words
from khichdi.model.learning.material import Contribution, Exercise, Lesson, main_meaning, words_in
from khichdi.model.learning.replay import General, Replay
from khichdi.model.learning.screening import fault_of_lesson, screen
from khichdi.model.translator import Translator

_HELD_OUT_PERCENT = 15
_MOST_HELD_OUT = 1_000
_STUDY_SENTENCES = 48
_EXAM_SENTENCES = 8
# A few sentences do not teach a word unless it is expanded, and the longest run has time for this many.
_MOST_INFERRED_LESSONS = 300


@dataclass
class Syllabus:
    study: list[Exercise] = field(default_factory=list)
    exam: list[Exercise] = field(default_factory=list)
    set_aside: dict[int, str] = field(default_factory=dict)
    taught_words: set[str] = field(default_factory=set)
    """Those that the detector should from now on take for Hindi."""


def plan(contributions: list[Contribution], general: General, base: Translator) -> Syllabus:
    whole = Syllabus()
    for language in sorted({contribution.language for contribution in contributions}):
        own = [contribution for contribution in contributions if contribution.language == language]
        if language not in base.targets:
            whole.set_aside |= {each.id: f"The model does not translate into {language}." for each in own}
            continue
        part = _plan(own, Replay(language, general.pairs[language]), partial(base.translate_texts, target=language))
        whole.study += [exercise._replace(language=language) for exercise in part.study]
        whole.exam += [exercise._replace(language=language) for exercise in part.exam]
        whole.set_aside |= part.set_aside
        whole.taught_words |= part.taught_words if language == "en" else set()
    return whole


def _plan(contributions: list[Contribution], replay: Replay, translate: Callable[[list[str]], list[str]]) -> Syllabus:
    sources = list({pair.source for contribution in contributions for pair in contribution.pairs})
    set_aside = screen(contributions, replay, dict(zip(sources, translate(sources), strict=True)))
    sound = [contribution for contribution in contributions if contribution.id not in set_aside]
    study, exam = _split(sound, replay)

    # The latest lesson for a word wins, and one that was given beats one that was inferred.
    inferred = [each for each in infer_lessons(study, replay, translate) if not fault_of_lesson(each[1], replay)]
    given = [(contribution.id, contribution.lesson) for contribution in sound if contribution.lesson]
    lessons = {
        fingerprint(lesson.word): (number, lesson) for number, lesson in inferred[:_MOST_INFERRED_LESSONS] + given
    }

    expander = Expander(replay)
    for number, lesson in lessons.values():
        made = [Exercise(number, pair, lesson) for pair in expander.expand(lesson, _STUDY_SENTENCES + _EXAM_SENTENCES)]
        exam += made[:_EXAM_SENTENCES]
        study += [*made[_EXAM_SENTENCES:], Exercise(number, Pair(lesson.word, main_meaning(lesson.meaning)), lesson)]
    study += _examples_translated([each for each in sound if not each.pairs], translate)
    taught = {word for _, lesson in lessons.values() for word in words_in(lesson.word) if replay.is_new(word)}
    return Syllabus(study, exam, set_aside, taught)


def _split(contributions: list[Contribution], replay: Replay) -> tuple[list[Exercise], list[Exercise]]:
    """By a hash of the sentence, so that a pair stays on its side from run to run."""
    latest = {fingerprint(pair.source): (each, pair) for each in contributions for pair in each.pairs}
    study: list[Exercise] = []
    held: list[Exercise] = []
    for key, (contribution, pair) in latest.items():
        is_held = not contribution.lesson and crc32(key.encode()) % 100 < _HELD_OUT_PERCENT
        (held if is_held else study).append(Exercise(contribution.id, pair))
    studied = {word for exercise in study for word in new_words(exercise.pair, replay)}
    exam: list[Exercise] = []
    for exercise in held:
        # The only sentence with some new word is too precious to keep back.
        words = new_words(exercise.pair, replay)
        (exam if words <= studied and len(exam) < _MOST_HELD_OUT else study).append(exercise)
        studied |= words
    return sorted(study, key=lambda exercise: exercise.contribution), exam


def _examples_translated(
    contributions: list[Contribution], translate: Callable[[list[str]], list[str]]
) -> list[Exercise]:
    """An example that came without its English gets the model's, with the meaning put in for the word."""
    lessons: list[tuple[int, Lesson]] = [
        (each.id, each.lesson)
        for each in contributions
        if each.lesson and each.lesson.word.lower() in each.lesson.example.lower()
    ]
    glossed = [
        lesson.example.lower().replace(lesson.word.lower(), main_meaning(lesson.meaning)) for _, lesson in lessons
    ]
    return [
        Exercise(number, Pair(lesson.example, english), lesson)
        for (number, lesson), english in zip(lessons, translate(glossed), strict=True)
        if main_meaning(lesson.meaning).lower() in english.lower()
    ]
