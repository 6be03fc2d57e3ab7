"""Setting aside corrections that would do harm."""

from collections import Counter, defaultdict

from khichdi.model.abuse import invented_abuse
from khichdi.model.corpora import Pair, fingerprint
from khichdi.model.learning.material import Contribution, Lesson, words_in
from khichdi.model.learning.replay import Replay
from khichdi.model.scoring import sentence_chrf
from khichdi.model.training.cleaning import clean

MOST_BY_ONE_AUTHOR = 200
MAX_WORDS = 60

# Unrelated sentences score about 12 chrF.
_LEAST_CHRF = 21
_MOST_SOURCES_FOR_A_TARGET = 4
_COMMON_WORD_PAIRS = 300


def screen(contributions: list[Contribution], replay: Replay, drafts: dict[str, str]) -> dict[int, str]:
    """Why each unsound contribution is set aside, by its id. `drafts` are the base model's translations."""
    sources_by_target = defaultdict(set)
    for pair in (pair for contribution in contributions for pair in contribution.pairs):
        sources_by_target[fingerprint(pair.target)].add(fingerprint(pair.source))

    def fault_of_pair(pair: Pair) -> str | None:
        if not words_in(pair.target):
            return "The translation has no words."
        if len(pair.source.split()) > MAX_WORDS:
            return f"It is longer than {MAX_WORDS} words."
        if invented_abuse(*pair):
            return "The translation is abusive, and the sentence is not."
        if fingerprint(pair.source) == fingerprint(pair.target) != fingerprint(drafts[pair.source]):
            return "The translation repeats the sentence."
        chrf = sentence_chrf(drafts[pair.source], pair.target)
        if len(sources_by_target[fingerprint(pair.target)]) > _MOST_SOURCES_FOR_A_TARGET and chrf < 2 * _LEAST_CHRF:
            return "Many different sentences were given this one translation."
        if not clean(pair, replay.language) or (
            chrf < _LEAST_CHRF and not _is_excused(pair, drafts[pair.source], replay)
        ):
            return "The translation does not seem to match the sentence."
        return None

    faults = {}
    by_author = Counter[int | None]()
    for contribution in contributions:
        by_author[contribution.author] += 1
        if contribution.author is not None and by_author[contribution.author] > MOST_BY_ONE_AUTHOR:
            fault: str | None = f"Its author has already given {MOST_BY_ONE_AUTHOR} corrections."
        else:
            fault = contribution.lesson and fault_of_lesson(contribution.lesson, replay)
            fault = fault or next(filter(None, map(fault_of_pair, contribution.pairs)), None)
        if fault:
            faults[contribution.id] = fault
    return faults


def _is_excused(pair: Pair, draft: str, replay: Replay) -> bool:
    """A new word spoils the model's draft, so it is enough that the rest of the sentence agrees."""
    source, target = words_in(pair.source), set(words_in(pair.target))
    new = sum(map(replay.is_new, source))
    return 2 * new >= len(source) or (new > 0 and 5 * len(target & set(words_in(draft))) >= 2 * len(target))


def fault_of_lesson(lesson: Lesson, replay: Replay) -> str | None:
    words = words_in(lesson.word)
    if not words or not words_in(lesson.meaning):
        return "The word or its meaning has no letters."
    if invented_abuse(lesson.word, lesson.meaning):
        return "The meaning is abusive: a moderator can put it in the glossary instead."
    if len(words) == 1 and (uses := replay.source_counts[words[0]]) >= _COMMON_WORD_PAIRS:
        agreeing = sum(words[0] in words_in(pair.source) for pair in replay.pairs_meaning(lesson.meaning))
        if agreeing < uses / 20:
            return "It gives an everyday word another meaning: a moderator can put it in the glossary instead."
    return None
