"""The recipe's mix of corpora, as an endless and repeatable stream of noised pairs."""

from collections.abc import Iterator
from random import Random

from khichdi.errors import KhichdiError
from khichdi.model.corpora import Corpora, Pair, fingerprint
from khichdi.model.notation import write_source, write_target
from khichdi.model.training.cleaning import Truecaser, clean
from khichdi.model.training.noise import Noiser
from khichdi.model.training.recipe import Portion, Recipe


class Mixture:
    def __init__(self, recipe: Recipe, corpora: Corpora) -> None:
        self._seed = recipe.seed
        self._mix = recipe.mix
        self.portions = {name: _load(portion, corpora) for name, portion in recipe.mix.items()}
        into_english = [pairs for name, pairs in self.portions.items() if recipe.mix[name].into == "en"]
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
                source, target = self.noiser(pair, random.choice(self.portions[name]), random, portion.respelt)
                drawn.append(Pair(write_source(source, portion.into), write_target(target)))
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
        is_copying = name.startswith("english/") or name.endswith(":source>source")
        for pair in dict.fromkeys(corpora.training_pairs(name)):
            is_untranslated = not is_copying and fingerprint(pair.source) == fingerprint(pair.target)
            is_short = len(pair.target.split()) <= portion.max_words
            if is_short and not is_untranslated and (cleaned := clean(pair, portion.into)):
                kept.append(cleaned)
    if not kept:
        raise KhichdiError(f"No pair is left to train on in {', '.join(portion.sets)}.")
    return kept
