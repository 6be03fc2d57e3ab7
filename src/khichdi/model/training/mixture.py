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
        total = sum(portion.share for portion in recipe.mix.values())
        self._shares = {name: portion.share / total for name, portion in recipe.mix.items()}
        portions = {name: _load(portion, corpora) for name, portion in recipe.mix.items()}
        targets = [pair.target for pairs in portions.values() for pair in pairs]
        truecase = Truecaser(targets)
        self.portions = {
            name: [Pair(source, truecase(target)) for source, target in pairs] for name, pairs in portions.items()
        }
        self.noiser = Noiser(recipe.noise, corpora, recipe.lexicons, targets)

    def draw(self, start: int, stop: int) -> list[Pair]:
        """That stretch of the stream, in the model's notation. It depends on nothing drawn before."""
        random = Random(f"{self._seed} {start}")
        drawn = []
        for name, share in self._shares.items():
            for pair in self._cycle(name, round(start * share), round(stop * share)):
                source, target = self.noiser(pair, random.choice(self.portions[name]), random)
                drawn.append(Pair(write_source(source), write_target(target)))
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
        is_copying = name.startswith("english/")
        for pair in dict.fromkeys(corpora.training_pairs(name)):
            is_untranslated = not is_copying and fingerprint(pair.source) == fingerprint(pair.target)
            if not is_untranslated and len(pair.target.split()) <= portion.max_words and (cleaned := clean(pair)):
                kept.append(cleaned)
    if not kept:
        raise KhichdiError(f"No pair is left to train on in {', '.join(portion.sets)}.")
    return kept
