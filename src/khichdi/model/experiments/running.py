"""Running an experiment's trials. Each has a folder, and goes on from its last finished epoch."""

import hashlib
import json
import math
import shutil
import time
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch

from khichdi.model.checkpoint import Checkpoint
from khichdi.model.codec import Codec, load_codec
from khichdi.model.confidence import CALIBRATION_FILE
from khichdi.model.corpora import Corpora, Pair
from khichdi.model.engines import EngineOptions, load_engine
from khichdi.model.engines.search import Search
from khichdi.model.experiments.design import Experiment, Trial
from khichdi.model.experiments.material import Material
from khichdi.model.experiments.networks import PaperConfig, PaperNetwork
from khichdi.model.loading import load_network, save_network
from khichdi.model.notation import write_source, write_target
from khichdi.model.scoring import score
from khichdi.model.training.base import train_base
from khichdi.model.training.batching import MAX_TOKENS, Example, Step, encode, pad
from khichdi.model.training.loop import Trainer
from khichdi.model.training.recipe import Recipe, Schedule
from khichdi.model.training.vocabulary import learn_words

Epoch = dict[str, float]
"""Its number and seconds; loss, accuracy and scores on the held-out rows; and "bleu on" any other mix of them."""

_SEARCH = Search(beams=2)
_WARMUP_SHARE = 0.1
_EPOCHS_FILE = "epochs.json"


class Outcome(NamedTuple):
    trial: Trial
    model: Path
    epochs: list[Epoch]


class Laboratory:
    def __init__(self, path: Path, corpora: Corpora, runs: Path, threads: int) -> None:
        self.experiment = Experiment.read(path)
        self.folder = runs / path.stem
        self._path, self._corpora, self._runs, self._threads = path, corpora, runs, threads
        self._material = cache(partial(Material, self.experiment.data, corpora, seed=self.experiment.seed))

    def run(self, trial: Trial, on_progress: Callable[[float], None]) -> Outcome:
        settings = self.experiment.model_dump_json(include={"seed", "data", "base"}) + trial.model_dump_json()
        folder = self.folder / hashlib.sha256(settings.encode()).hexdigest()[:8]
        record = folder / _EPOCHS_FILE
        epochs: list[Epoch] = json.loads(record.read_bytes()) if record.exists() else []
        if len(epochs) < (trial.epochs if trial.pairs != 0 else 1):
            folder.mkdir(parents=True, exist_ok=True)
            self._train(trial, folder, epochs, on_progress)
        return Outcome(trial, folder / "model", epochs)

    def _train(self, trial: Trial, folder: Path, epochs: list[Epoch], on_progress: Callable[[float], None]) -> None:
        material, language = self._material(trial.languages, trial.max_words), trial.languages.target
        pairs = material.training(trial.mix, trial.pairs)
        start = self._base if trial.network == "base" else self._create(trial, pairs, folder / "untrained")
        codec = load_codec(start)
        examples, held_out = (_encoded(codec, each, language) for each in (pairs, material.test(trial.mix)))
        steps = max(1, trial.epochs * math.ceil(len(examples) / trial.batch_size))
        trainer = Trainer(load_network(start, dropout=trial.dropout), _schedule(trial, steps))
        if epochs:
            trainer.resume(folder / f"{len(epochs)}.pt")

        for number in range(len(epochs) + 1, (trial.epochs if pairs else 1) + 1):
            random = Random(f"{self.experiment.seed} {number}")
            torch.manual_seed(random.getrandbits(32))
            started = time.perf_counter()
            for _ in trainer.run(_in_steps(random.sample(examples, len(examples)), trial.batch_size)):
                on_progress(trainer.step / steps)
            epoch = {"epoch": number if pairs else 0, "seconds": time.perf_counter() - started}
            epoch |= trainer.fit_on([batch for [batch] in _in_steps(held_out, 64)])._asdict()
            epochs.append(epoch | self._score(save_network(trainer.network, start, folder / "model"), trial, material))
            if number < trial.epochs:
                trainer.save(folder / f"{number}.pt")
            (unfinished := folder / "epochs.partial").write_text(json.dumps(epochs, indent=1))
            unfinished.replace(folder / _EPOCHS_FILE)
            (folder / f"{number - 1}.pt").unlink(missing_ok=True)

    def _score(self, model: Checkpoint, trial: Trial, material: Material) -> Epoch:
        """Whole rows go to the network: the product's detector would hide what mixing does to it."""
        codec, converted = load_codec(model), model.folder.parent / "converted"
        engine = load_engine(model, codec, EngineOptions(converted, threads=self._threads))
        found: Epoch = {}
        for kind in dict.fromkeys([trial.mix, *self.experiment.data.also_scored_on]):
            sources, references = zip(*material.test(kind), strict=True)
            results = engine.generate([codec.source_tokens(text, trial.languages.target) for text in sources], _SEARCH)
            texts = [codec.read(best.tokens, source) for (best, *_), source in zip(results, sources, strict=True)]
            if model.is_ours:  # whose notation leaves the last full stop out
                references = tuple(reference.rstrip(".।") for reference in references)
            scores = score(texts, references)
            found = found or {"bleu": scores.bleu, "chrf": scores.chrf, "ter": scores.ter}
            found[f"bleu on {kind}"] = scores.bleu
        shutil.rmtree(converted, ignore_errors=True)
        return found

    @cached_property
    def _base(self) -> Checkpoint:
        base = self.experiment.base
        assert base
        if not base.recipe:
            return Checkpoint.find(base.model)
        run = self._runs / base.recipe.stem
        if not (run / "model" / CALIBRATION_FILE).exists():
            train_base(Recipe.read(self._path.parent / base.recipe), self._corpora, run, threads=self._threads)
        return Checkpoint(run / "model")

    def _create(self, trial: Trial, pairs: list[Pair], folder: Path) -> Checkpoint:
        language = trial.languages.target
        lines = (side for source, target in pairs for side in (write_source(source, language), write_target(target)))
        tokenizer = learn_words(lines, trial.vocabulary)
        shape = {"architecture": trial.network, "width": trial.width, "vocab_size": len(tokenizer)}
        torch.manual_seed(self.experiment.seed)
        PaperNetwork(PaperConfig.from_dict(shape | {"khichdi_targets": [language]})).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return Checkpoint(folder)


def _schedule(trial: Trial, steps: int) -> Schedule:
    return Schedule(
        steps=steps,
        pairs_per_step=trial.batch_size,
        learning_rate=trial.learning_rate,
        warmup_steps=math.ceil(_WARMUP_SHARE * steps),
        decay_share=1 - _WARMUP_SHARE,
        optimiser="adamw",
        weight_decay=trial.weight_decay,
        label_smoothing=0,
    )


def _encoded(codec: Codec, pairs: list[Pair], language: str) -> list[Example]:
    return [example for pair in pairs if max(map(len, example := encode(codec, pair, language))) <= MAX_TOKENS]


def _in_steps(examples: list[Example], size: int) -> list[Step]:
    """One plain batch a step, as in the papers."""
    return [[pad(examples[start : start + size])] for start in range(0, len(examples), size)]
