"""Pairs a second in retraining, against transformers' Seq2SeqTrainer at its defaults on the same model."""

import tempfile
import time
from random import Random

import torch
from transformers import AutoTokenizer, DataCollatorForSeq2Seq, PrinterCallback, Seq2SeqTrainer
from transformers import Seq2SeqTrainingArguments as Arguments

from khichdi.bot.bench.serving import Figures
from khichdi.errors import KhichdiError
from khichdi.model.checkpoint import Checkpoint
from khichdi.model.codec import load_codec
from khichdi.model.corpora import Pair
from khichdi.model.learning.finetuning import FineTuning
from khichdi.model.learning.material import Task
from khichdi.model.learning.replay import General
from khichdi.model.loading import load_network
from khichdi.model.training.batching import encode

_TAUGHT = 480
_PEER_PAIRS = 960


def trainers(base: Checkpoint, pairs: list[Pair], threads: int) -> Figures:
    general, tuning = General(base.targets), FineTuning(base, threads)
    started = time.perf_counter()
    seen = tuning.train(list(map(Task, pairs[:_TAUGHT])), general, lambda _: None)
    ours = seen / (time.perf_counter() - started)
    return {"retraining: pairs a second": ours, "Seq2SeqTrainer: pairs a second": _peer(base, general, threads)}


def _peer(base: Checkpoint, general: General, threads: int) -> float:
    """It is given its pairs ready encoded, and saves no checkpoint."""
    torch.set_num_threads(threads)
    codec, network = load_codec(base), load_network(base)
    examples = (encode(codec, pair, "en") for pair in Random(0).sample(general.pairs["en"], _PEER_PAIRS))
    rows = [{"input_ids": source, "labels": target} for source, target in examples]
    collator = DataCollatorForSeq2Seq(AutoTokenizer.from_pretrained(base.folder), network)
    with tempfile.TemporaryDirectory() as folder:
        try:
            arguments = Arguments(
                folder, num_train_epochs=1, save_strategy="no", disable_tqdm=True, dataloader_pin_memory=False
            )
        except ImportError:
            raise KhichdiError("Seq2SeqTrainer needs accelerate: install khichdi with the `dev` extra.") from None
        trainer = Seq2SeqTrainer(network, arguments, collator, rows)
        trainer.remove_callback(PrinterCallback)
        started = time.perf_counter()
        trainer.train()
        return len(rows) / (time.perf_counter() - started)
