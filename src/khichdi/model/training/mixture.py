"""The recipe's mix of corpora, as an endless and repeatable stream of noised pairs."""

from collections.abc import Iterator
from random import Random

from khichdi.errors import KhichdiError
from khichdi.model.corpora import Corpora, Pair, fingerprint
from khichdi.model.mixing import is_unmixed
from khichdi.model.notation import write_source, write_target
from khichdi.model.training.cleaning import Truecaser, answers_in_shorthand, clean
from khichdi.model.training.noise import Noiser
from khichdi.model.training.recipe import Portion, Recipe


class Mixture:
    def __init__(self, recipe: Recipe, corpora: Corpora) -> None:
        self._seed = recipe.seed
        self._mix = recipe.mix
        self.portions = {name: _load(portion, corpora) for name, portion in recipe.mix.items()}
        into_english = [pairs for name, pairs in self.portions.items() if recipe.mix[name].target == "en"]
        english = [pair.target for pairs in into_english for pair in pairs]
        truecase = Truecaser(english)
        for pairs in into_english:
            pairs[:] = [Pair(source, truecase(target)) for source, target in pairs]
        self.noiser = Noiser(recipe.noise, corpora, recipe.lexicons, english)

    def draw(self, start: int, stop: int) -> list[Pair]:
        """That stretch of the stream, in the model's notation. It depends on nothing drawn before."""
        random = Random(f"{self._seed} {start}")
        total = sum(portion.share for portion in self._mix.values())
        drawn = []
        for name, portion in self._mix.items():
            for pair in self._cycle(name, round(start * portion.share / total), round(stop * portion.share / total)):
                source, target = self.noiser(pair, random.choice(self.portions[name]), random, portion.direction)
                drawn.append(Pair(write_source(source, portion.target), write_target(target)))
        return drawn

    def _cycle(self, name: str, start: int, stop: int) -> Iterator[Pair]:
        """Each pair once an epoch, in a new order each time."""
        pairs = self.portions[name]
        for epoch in range(start // len(pairs), stop // len(pairs) + 1):
            order = Random(f"{self._seed} {name} {epoch}").sample(pairs, len(pairs))
            offset = epoch * len(pairs)
            yield from order[max(start - offset, 0) : stop - offset]


def _load(portion: Portion, corpora: Corpora) -> list[Pair]:
    kept = []
    for name in portion.sets:
        is_copying = portion.direction in (("hi", "hi"), ("hi", "hi-Latn")) or name.startswith("english/")
        for pair in dict.fromkeys(corpora.training_pairs(name, portion.direction)):
            is_unwanted = (
                len(pair.target.split()) > portion.max_words
                or (not is_copying and fingerprint(pair.source) == fingerprint(pair.target))
                or (portion.unmixed and not is_unmixed(pair))
                or answers_in_shorthand(pair, portion.target)
            )
            if not is_unwanted and (cleaned := clean(pair, portion.target)):
                kept.append(cleaned)
    if not kept:
        raise KhichdiError(f"No pair is left to train on in {', '.join(portion.sets)}.")
    return kept
