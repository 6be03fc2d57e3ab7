"""Finding the word that a corrected sentence teaches, when nobody has named it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from difflib import SequenceMatcher

from khichdi.model.corpora import Pair
from khichdi.model.learning.material import Exercise, Lesson, words_in
from khichdi.model.learning.replay import Replay
from khichdi.model.romanise import romanise

_MOST_MEANING_WORDS = 3
# A protected span, which the model carries to its place in the English.
_STAND_IN = "@taughtword"


def new_words(pair: Pair, replay: Replay) -> set[str]:
    return {word for word in set(words_in(pair.source)) - set(words_in(pair.target)) if replay.is_new(word)}


def infer_lessons(
    exercises: list[Exercise], replay: Replay, translate: Callable[[list[str]], list[str]]
) -> list[tuple[int, Lesson]]:
    """Lessons with the contribution that each came from, the best attested first.

    A sentence with one new word is translated with a gap for it. What the correction has in the
    gap is the word's meaning.
    """
    found = [(exercise, words.pop()) for exercise in exercises if len(words := new_words(exercise.pair, replay)) == 1]
    gapped = [re.sub(rf"\b{word}\b", _STAND_IN, romanise(each.pair.source), flags=re.I) for each, word in found]
    uses: defaultdict[str, list[Exercise]] = defaultdict(list)
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (exercise, word), draft in zip(found, translate(gapped), strict=True):
        uses[word].append(exercise)
        if meaning := _fill_gap(words_in(draft), words_in(exercise.pair.target), replay):
            votes[word][meaning] += 1

    lessons = []
    for word in sorted(votes, key=lambda word: -len(uses[word])):
        meaning = votes[word].most_common(1)[0][0]
        agreeing = [each for each in uses[word] if meaning in " ".join(words_in(each.pair.target))]
        if 2 * len(agreeing) > len(uses[word]):
            lessons.append((agreeing[0].contribution, Lesson(word, meaning, agreeing[0].pair.source)))
    return lessons


def _fill_gap(draft: list[str], target: list[str], replay: Replay) -> str | None:
    matcher = SequenceMatcher(None, draft, target, autojunk=False)
    missing = [
        (_STAND_IN[1:] in draft[start:end], stretch)
        for change, start, end, first, after in matcher.get_opcodes()
        if change != "equal"
        and (
            stretch := [word for word in target[first:after] if word not in replay.function_words and word not in draft]
        )
    ]
    # Where the model put the gap in the wrong place, a single missing stretch is still the meaning.
    stretches = [stretch for is_at_gap, stretch in missing if is_at_gap] or [stretch for _, stretch in missing]
    if len(stretches) != 1 or len(stretches[0]) > _MOST_MEANING_WORDS:
        return None
    phrase = " ".join(stretches[0])
    is_whole = phrase in " ".join(target) and len(set(draft) - set(target) - replay.function_words) <= 1
    return phrase if is_whole else min(stretches[0], key=replay.target_counts.__getitem__)
