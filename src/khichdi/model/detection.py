"""Which language a sentence is in. General detectors do not know romanised Hindi, so this is our own.

A word is the mean of its hashed character n-grams. A sentence is the mean and the maximum of its
words, so that two Hindi words at the end of an English sentence still show, read by one hidden layer.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from khichdi.model.glossary import sound_of

DETECTOR_FILE = "detector.npz"
BUCKETS = 2**17

_WORD = re.compile(r"[a-z\u0900-\u0963]+(?:'[a-z]+)?")
_STRETCHED = re.compile(r"(.)\1{2,}")


class Odds(NamedTuple):
    english: float
    hindi: float
    marathi: float
    other: float


def words_of(text: str) -> list[str]:
    return _WORD.findall(_STRETCHED.sub(r"\1\1", text.lower().replace("’", "'")))


def features_of(word: str) -> list[int]:
    marked = f"<{word}>"
    grams = [marked[start : start + size] for size in (2, 3, 4) for start in range(len(marked) - size + 1)]
    # The whole word counts for about a third, however long it is.
    grams += [f" {word}"] * (len(grams) // 2)
    return [crc32(gram.encode()) % BUCKETS for gram in grams]


class Detector:
    def __init__(self, path: Path) -> None:
        with np.load(path) as weights:
            self._grams, *layers = (weights[name] for name in ("grams", "hidden", "hidden_bias", "output", "bias"))
        self._hidden, self._hidden_bias, self._output, self._bias = (layer.astype(np.float32) for layer in layers)
        self._taught: frozenset[str] = frozenset()
        self._embed = lru_cache(maxsize=30_000)(self._embed_word)

    def teach(self, words: Iterable[str]) -> None:
        """The words that corrections have taught the model: a sentence with one is Hindi."""
        self._taught = frozenset(map(sound_of, words))

    def __call__(self, sentences: Sequence[str]) -> list[Odds]:
        if not sentences:
            return []
        worded = [words_of(sentence) or [""] for sentence in sentences]
        lengths = np.array([len(words) for words in worded])
        starts = lengths.cumsum() - lengths
        vectors = np.array([self._embed(word) for words in worded for word in words])
        pooled = np.hstack([np.add.reduceat(vectors, starts) / lengths[:, None], np.maximum.reduceat(vectors, starts)])
        logits = np.maximum(pooled @ self._hidden + self._hidden_bias, 0) @ self._output + self._bias
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return [self._overrule(words) or Odds(*row) for words, row in zip(worded, odds.tolist(), strict=True)]

    def _overrule(self, words: list[str]) -> Odds | None:
        if words == [""]:
            return Odds(0, 0, 0, 1)
        return Odds(0, 1, 0, 0) if self._taught and not self._taught.isdisjoint(map(sound_of, words)) else None

    def _embed_word(self, word: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._grams[features_of(word)].mean(axis=0, dtype=np.float32)
        return vector
