"""`khichdi train`: from a recipe and corpora to a model folder, resumable at any point."""

import itertools
import logging
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch
from tokenizers import Tokenizer

from khichdi.model.checkpoint import Checkpoint
from khichdi.model.confidence import write_calibrations
from khichdi.model.corpora import Corpora, Pair
from khichdi.model.detection import DETECTOR_FILE
from khichdi.model.engines import EngineOptions
from khichdi.model.loading import load_network, save_network
from khichdi.model.notation import write_source, write_target
from khichdi.model.romanise import DEVANAGARI_WORD, romanise_word
from khichdi.model.training.batching import Example, Step, into_steps
from khichdi.model.training.calibration import calibrate
from khichdi.model.training.cleaning import clean
from khichdi.model.training.detector import train_detector
from khichdi.model.training.loop import Trainer
from khichdi.model.training.mixture import Mixture
from khichdi.model.training.network import build_network
from khichdi.model.training.recipe import Recipe
from khichdi.model.training.vocabulary import learn_vocabulary, sampling_copy
from khichdi.model.translator import Translator

log = logging.getLogger(__name__)

_STEPS_PER_DRAW = 25
_STEPS_PER_CHECKPOINT = 100


def train_base(recipe: Recipe, corpora: Corpora, run: Path, start: Path | None = None, threads: int = 1) -> Path:
    """Train in the folder `run`, from the model at `start` if given, and return the model's folder."""
    torch.manual_seed(recipe.seed)
    mixture = Mixture(recipe, corpora)
    log.info("Pairs: %s", ", ".join(f"{name} {len(pairs):,}" for name, pairs in mixture.portions.items()))
    if start is None:
        start = run / "untrained"
        if not (start / "model.safetensors").exists():
            _create(recipe, corpora, mixture, start)

    tokenizer = Tokenizer.from_file(str(start / "tokenizer.json"))
    network = load_network(Checkpoint(start), dropout=recipe.shape.dropout)
    network.config.khichdi_targets = recipe.targets
    network.config.dropout = 0.0  # only for what is saved: retraining is too brief to need it
    trainer = Trainer(network, recipe.schedule, threads)
    checkpoint, output = run / "checkpoint.pt", run / "model"
    if checkpoint.exists():
        trainer.resume(checkpoint)
    dev = {name: _dev_batches(corpora.pairs(name, "dev"), tokenizer) for name in recipe.dev_sets}

    losses, started = [], time.monotonic()
    for loss in trainer.run(_steps(recipe, mixture, tokenizer, trainer.step)):
        losses.append(loss)
        if trainer.step % _STEPS_PER_CHECKPOINT == 0 or trainer.step == recipe.schedule.steps:
            save_network(trainer.network, Checkpoint(start), output)
            trainer.save(checkpoint)
            log.info(
                "Step %d of %d, %.0f pairs a second, loss %.3f; on dev: %s",
                trainer.step,
                recipe.schedule.steps,
                len(losses) * recipe.schedule.pairs_per_step / (time.monotonic() - started),
                sum(losses) / len(losses),
                ", ".join(f"{name} {trainer.fit_on(batches).loss:.3f}" for name, batches in dev.items()),
            )
            losses, started = [], time.monotonic()
    if recipe.detection:
        log.info("Training the language detector.")
        train_detector(recipe.detection, corpora, output / DETECTOR_FILE, recipe.seed)
    log.info("Calibrating confidence.")
    translator = Translator.load(Checkpoint(output), EngineOptions(run / "converted", threads=threads))
    dev_pairs = [pair for name in recipe.dev_sets for pair in corpora.pairs(name, "dev")]
    write_calibrations(calibrate(translator, dev_pairs), output)
    return output


def _create(recipe: Recipe, corpora: Corpora, mixture: Mixture, folder: Path) -> None:
    sample = mixture.draw(0, recipe.vocabulary.sample_pairs)
    tokenizer = learn_vocabulary(itertools.chain(*sample), recipe.vocabulary.pieces)

    native = Counter(
        word for pairs in mixture.portions.values() for pair in pairs for word in DEVANAGARI_WORD.findall(pair.source)
    )
    # The commonest Devanagari word comes last, and so wins a spelling that several share.
    native_forms = {
        spelling: word
        for word, _ in reversed(native.most_common())
        for spelling in (romanise_word(word), *mixture.noiser.speller.romanisations.get(word, ()))
    }
    sources, targets = (Counter(" ".join(side).split()) for side in zip(*sample, strict=True))
    hindi_forms = {word: form for word, form in native_forms.items() if sources[word] > 3 * targets[word]}
    tokenizer.save_pretrained(folder)
    network = build_network(recipe.shape, tokenizer, hindi_forms)
    network.config.khichdi_targets = recipe.targets
    network.save_pretrained(folder)


def _steps(recipe: Recipe, mixture: Mixture, tokenizer: Tokenizer, first_step: int) -> Iterator[Step]:
    sampler = sampling_copy(tokenizer)
    size = _STEPS_PER_DRAW * recipe.schedule.pairs_per_step
    for draw in itertools.count(first_step // _STEPS_PER_DRAW):
        random = Random(f"{recipe.seed} {draw}")
        examples = [
            Example(
                (sampler if random.random() < recipe.noise.subword_sampling else tokenizer).encode(source).ids,
                tokenizer.encode(target).ids,
            )
            for source, target in mixture.draw(draw * size, (draw + 1) * size)
        ]
        yield from into_steps(examples, _STEPS_PER_DRAW, random)


def _dev_batches(pairs: list[Pair], tokenizer: Tokenizer) -> Step:
    examples = [
        Example(tokenizer.encode(write_source(source)).ids, tokenizer.encode(write_target(target)).ids)
        for source, target in filter(None, map(clean, pairs))
    ]
    return into_steps(examples, 1, Random(0))[0]
