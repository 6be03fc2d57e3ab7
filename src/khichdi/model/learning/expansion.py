"""Making varied sentences for a taught word, so that the model learns the word and not one sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from khichdi.model.corpora import Pair
from khichdi.model.learning.material import Lesson, main_meaning, words_in
from khichdi.model.learning.replay import Replay

_FRAME_WORDS = range(4, 13)
_BORROWING_PAIRS = 20_000
_LEAST_OVERLAP = 0.12


class _Slot(NamedTuple):
    """A general pair, and a word on each side that mean the same."""

    pair: Pair
    source_word: str
    target_word: str


class Expander:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        # English words that a Hindi sentence borrowed, which any word can replace, by their neighbours.
        self._borrowed: list[_Slot] = []
        self._by_neighbour: defaultdict[tuple[int, str], list[_Slot]] = defaultdict(list)
        for pair in Random(0).sample(replay.pairs, min(_BORROWING_PAIRS, len(replay.pairs))):
            source, target = words_in(pair.source), words_in(pair.target)
            for index, word in enumerate(source):
                if _is_frame(pair, source, word) and target.count(word) == 1 and word not in replay.function_words:
                    self._borrowed.append(slot := _Slot(pair, word, word))
                    for neighbour in _neighbours(source, index, index + 1):
                        self._by_neighbour[neighbour].append(slot)

    def expand(self, lesson: Lesson, count: int) -> list[Pair]:
        """Sentences about the meaning, and sentences shaped like the example, with the word put in."""
        random = Random(lesson.word.lower())
        meaning = main_meaning(lesson.meaning)
        example, word = words_in(lesson.example), words_in(lesson.word)
        alike = [
            slot
            for index in range(len(example))
            if example[index : index + len(word)] == word
            for neighbour in _neighbours(example, index, index + len(word))
            for slot in self._by_neighbour[neighbour]
        ]
        kinds = list(self._slots_meaning(meaning)), alike, self._borrowed
        synonyms, alike, any_other = (random.sample(slots, min(len(slots), count)) for slots in kinds)
        mixed = filter(None, chain.from_iterable(zip_longest(synonyms, alike, any_other[: count // 4])))
        made = (
            Pair(_swap(pair.source, source_word, lesson.word.lower()), _swap(pair.target, target_word, meaning))
            for pair, source_word, target_word in {slot.pair: slot for slot in chain(mixed, any_other)}.values()
        )
        return list(dict.fromkeys(made))[:count]

    def _slots_meaning(self, meaning: str) -> Iterator[_Slot]:
        """The source word that stands for the meaning is the one that most keeps it company."""
        pairs = self._replay.pairs_meaning(meaning)
        together = Counter(word for pair in pairs for word in set(words_in(pair.source)))

        def overlap(word: str) -> float:
            return 2 * (together[word] - 1) / (len(pairs) + self._replay.source_counts[word])

        for pair in pairs:
            source = words_in(pair.source)
            word = max(source, key=overlap, default="")
            if word and overlap(word) >= _LEAST_OVERLAP and _is_frame(pair, source, word):
                yield _Slot(pair, word, meaning)


def _is_frame(pair: Pair, source: list[str], word: str) -> bool:
    return len(source) in _FRAME_WORDS and len(word) > 2 and source.count(word) == 1 and pair.source.isascii()


def _neighbours(words: list[str], start: int, end: int) -> list[tuple[int, str]]:
    return [(side, words[index]) for side, index in ((-1, start - 1), (1, end)) if 0 <= index < len(words)]


def _swap(text: str, old: str, new: str) -> str:
    return re.sub(rf"\b{re.escape(old)}\b", lambda _: new, text, flags=re.IGNORECASE)
