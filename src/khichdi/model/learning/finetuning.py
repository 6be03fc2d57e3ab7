"""Fine-tuning the base model on corrections, among replayed general pairs."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import torch
from torch import nn
from transformers import PreTrainedModel

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.codec import load_codec
from khichdi.model.corpora import Corpora, Pair
from khichdi.model.languages import Direction
from khichdi.model.learning.material import Task
from khichdi.model.learning.replay import General
from khichdi.model.loading import load_network, save_network
from khichdi.model.training.batching import Step, encode, into_steps
from khichdi.model.training.cleaning import clean
from khichdi.model.training.loop import Paces, Trainer
from khichdi.model.training.noise import Noiser
from khichdi.model.training.recipe import Lexicons, Noise, Schedule

_TAUGHT_PER_STEP = 24
_REPLAYED_PER_STEP = 40
_EPOCHS = 3
_FEWEST_STEPS = 60
_MOST_STEPS = 2_400
_STEPS_PER_DRAW = 10
_LEARNING_RATE = 8e-5
_SLOW_PACE = 0.25
# Keeps up the skills that noise gave the base model, such as carrying placeholders.
_NOISE = Noise(respelling=0.3, no_punctuation=0.3, lower_case=0.4, other_number=0.3, placeholder=0.1, run_on=0.08)


class DivergedError(KhichdiError):
    pass


class FineTuning:
    def __init__(self, base: Checkpoint, threads: int) -> None:
        self._base = base
        self._threads = threads
        self._codec = load_codec(base)
        self._network = load_network(base)

    def train(self, taught: list[Task], general: General, on_progress: Callable[[float], None]) -> int:
        """Returns the number of pairs seen."""
        steps = min(max(math.ceil(_EPOCHS * len(taught) / _TAUGHT_PER_STEP), _FEWEST_STEPS), _MOST_STEPS)
        schedule = Schedule(
            steps=steps,
            pairs_per_step=_TAUGHT_PER_STEP + _REPLAYED_PER_STEP,
            learning_rate=_LEARNING_RATE,
            warmup_steps=10,
            decay_share=0.7,
            optimiser="adamw",
            weight_decay=0,
        )
        torch.manual_seed(0)
        trainer = Trainer(self._network, schedule, self._threads, _paces(self._network))
        for loss in trainer.run(self._steps(taught, general)):
            if not math.isfinite(loss):
                raise DivergedError("Training diverged.")
            on_progress(trainer.step / steps)
        return steps * schedule.pairs_per_step

    @torch.no_grad()
    def save(self, folder: Path, strength: float) -> Checkpoint:
        """Write the weights that lie `strength` of the way from the base model to the trained one."""
        blend = load_network(self._base)
        for weight, trained in zip(blend.parameters(), self._network.parameters(), strict=True):
            weight.lerp_(trained.cpu(), strength)
        return save_network(blend, self._base, folder)

    def _steps(self, taught: list[Task], general: General) -> Iterator[Step]:
        random = Random(0)
        noise = Noiser(_NOISE, Corpora(), Lexicons(), (pair.target for pair in general.pairs["en"][::10]))
        shuffled = itertools.chain.from_iterable(random.sample(taught, len(taught)) for _ in itertools.count())
        languages, counts = list(general.pairs), Counter(task.language for task in taught)
        # A language is replayed about as the base model saw it, and more the more of it is taught.
        shares = [(9 if each == "en" else 1) + 4 * counts[each] / len(taught) for each in languages]
        while True:
            drawn = list(itertools.islice(shuffled, _STEPS_PER_DRAW * _TAUGHT_PER_STEP))
            for language in random.choices(languages, shares, k=_STEPS_PER_DRAW * _REPLAYED_PER_STEP):
                drawn.append(Task(random.choice(general.pairs[language]), language))
            cleaned: defaultdict[str, list[Pair]] = defaultdict(list)
            for task in drawn:
                cleaned[task.language] += filter(None, [clean(*task)])
            examples = [
                encode(self._codec, noise(pair, random.choice(pairs), random, Direction("hi", language)), language)
                for language, pairs in cleaned.items()
                for pair in pairs
            ]
            yield from into_steps(examples, _STEPS_PER_DRAW, random)


def _paces(network: PreTrainedModel) -> Paces:
    """The lower encoder layers learn a word, and the decoder need only learn to write its meaning.

    At the full rate in every layer, a brief run costs general quality.
    """
    layers = next(module for module in network.get_encoder().modules() if isinstance(module, nn.ModuleList))
    lower = set(layers[: len(layers) // 2].parameters())
    return {weight: 1 if weight in lower or not lower else _SLOW_PACE for weight in network.parameters()}
