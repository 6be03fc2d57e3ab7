"""The pairs that a trial trains on, and those that it is scored on."""

from functools import cached_property
from random import Random

import regex

from khichdi.errors import KhichdiError
from khichdi.model.corpora import Corpora, Pair, fingerprint
from khichdi.model.experiments.design import Data
from khichdi.model.languages import Direction
from khichdi.model.mixing import Meanings, Mix, align, is_unmixed, mix

_PUNCTUATION = regex.compile(r"\p{P}")


class Material:
    def __init__(self, data: Data, corpora: Corpora, direction: Direction, max_words: int, seed: int) -> None:
        self._data, self._seed = data, seed

        def sift(pairs: list[Pair]) -> list[Pair]:
            if not data.punctuation:
                pairs = [Pair(*(" ".join(_PUNCTUATION.sub("", side).split()) for side in pair)) for pair in pairs]
            kept = [
                pair
                for pair in dict.fromkeys(pairs)
                if all(0 < len(side.split()) <= max_words for side in pair) and (is_unmixed(pair) or not data.unmixed)
            ]
            return Random(seed).sample(kept, len(kept))

        corpus = sift([pair for name in data.sets for pair in corpora.training_pairs(name, direction)])
        self._held_out = sift([pair for name in data.test_sets for pair in corpora.pairs(name, "test", direction)])
        self._held_out = self._held_out or corpus[: round(data.held_out_share * len(corpus))]
        if not self._held_out:
            raise KhichdiError(f"No pair of {', '.join(data.sets)} is left to test on.")
        taken = {fingerprint(side) for pair in self._held_out for side in pair}
        self._training = [pair for pair in corpus if taken.isdisjoint(map(fingerprint, pair))]

    def training(self, kind: Mix, count: int | None) -> list[Pair]:
        """A smaller count gives the first pairs of a larger."""
        mixed = self._mixed(kind, self._training)
        if len(mixed) < (1 if count is None else count):
            raise KhichdiError(f"A trial wants {count or 'some'} pairs, and its corpus gives {len(mixed):,}.")
        return mixed[:count]

    def test(self, kind: Mix) -> list[Pair]:
        return self._mixed(kind, self._held_out)[: self._data.scored_rows]

    def _mixed(self, kind: Mix, pairs: list[Pair]) -> list[Pair]:
        return mix(kind, pairs, self._meanings if kind.needs_meanings else {}, self._seed)

    @cached_property
    def _meanings(self) -> Meanings:
        return align(self._training)
