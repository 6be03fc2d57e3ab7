"""Fine-tuning the base model on corrections, among replayed general pairs."""

import itertools
import math
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import torch
from transformers import AutoModelForSeq2SeqLM

from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.codec import load_codec
from khichdi.model.corpora import Corpora, Pair
from khichdi.model.training.batching import Example, Step, into_steps
from khichdi.model.training.cleaning import clean
from khichdi.model.training.loop import Trainer
from khichdi.model.training.noise import Noiser
from khichdi.model.training.recipe import Lexicons, Noise, Schedule

_TAUGHT_PER_STEP = 24
_REPLAYED_PER_STEP = 40
_EPOCHS = 3
_FEWEST_STEPS = 60
_MOST_STEPS = 1_200
_STEPS_PER_DRAW = 10
_LEARNING_RATE = 2e-4
# Keeps up the skills that noise gave the base model, such as carrying placeholders.
_NOISE = Noise(respelling=0.3, no_punctuation=0.3, lower_case=0.4, other_number=0.3, placeholder=0.1, run_on=0.08)
_REWRITTEN = ("*.safetensors*", "*.bin", "*.bin.index.json", "config.json", "generation_config.json", ".*")


class DivergedError(KhichdiError):
    pass


class FineTuning:
    def __init__(self, base: Checkpoint, threads: int) -> None:
        self._base = base
        self._threads = threads
        self._codec = load_codec(base)
        self._network = AutoModelForSeq2SeqLM.from_pretrained(base.folder, dtype=torch.float32, trust_remote_code=False)

    def train(self, taught: list[Pair], replay: list[Pair], on_progress: Callable[[float], None]) -> int:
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
        trainer = Trainer(self._network, schedule, self._threads)
        for loss in trainer.run(self._steps(taught, replay)):
            if not math.isfinite(loss):
                raise DivergedError("Training diverged.")
            on_progress(trainer.step / steps)
        return steps * schedule.pairs_per_step

    @torch.no_grad()
    def save(self, folder: Path, strength: float) -> Checkpoint:
        """Write the weights that lie `strength` of the way from the base model to the trained one."""
        blend = AutoModelForSeq2SeqLM.from_pretrained(self._base.folder, dtype=torch.float32, trust_remote_code=False)
        for weight, trained in zip(blend.parameters(), self._network.parameters(), strict=True):
            weight.lerp_(trained.cpu(), strength)
        ignore = shutil.ignore_patterns(*_REWRITTEN)
        shutil.copytree(self._base.folder, folder, ignore=ignore, copy_function=shutil.copyfile)
        folder.chmod(0o700)
        (blend.half() if self._base.is_ours else blend).save_pretrained(folder)
        return Checkpoint(folder)

    def _steps(self, taught: list[Pair], replay: list[Pair]) -> Iterator[Step]:
        random = Random(0)
        noise = Noiser(_NOISE, Corpora(), Lexicons(), (pair.target for pair in replay[::10]))
        shuffled = itertools.chain.from_iterable(random.sample(taught, len(taught)) for _ in itertools.count())
        while True:
            drawn = [
                *itertools.islice(shuffled, _STEPS_PER_DRAW * _TAUGHT_PER_STEP),
                *random.choices(replay, k=_STEPS_PER_DRAW * _REPLAYED_PER_STEP),
            ]
            cleaned = list(filter(None, map(clean, drawn)))
            examples = [self._encode(noise(pair, random.choice(cleaned), random)) for pair in cleaned]
            yield from into_steps(examples, _STEPS_PER_DRAW, random)

    def _encode(self, pair: Pair) -> Example:
        codec = self._codec
        return Example(codec.ids(codec.source_tokens(pair.source, "en")), codec.ids(codec.target_tokens(pair.target)))
