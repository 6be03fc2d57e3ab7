"""Turning tokenised pairs into steps of padded batches."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from khichdi.model.codec import Codec
from khichdi.model.corpora import Pair

IGNORED = -100
MAX_TOKENS = 110
# Small enough to stay in a CPU's cache; a step adds up the gradients of several batches.
_BATCH_TOKENS = 1_600


class Example(NamedTuple):
    source: list[int]
    target: list[int]


class Batch(NamedTuple):
    """Both are padded with `IGNORED`."""

    sources: Tensor
    targets: Tensor


Step = list[Batch]


def encode(codec: Codec, pair: Pair, language: str) -> Example:
    return Example(codec.ids(codec.source_tokens(pair.source, language)), codec.ids(codec.target_tokens(pair.target)))


def into_steps(examples: Iterable[Example], steps: int, random: Random) -> list[Step]:
    """Batch pairs of like length, so that little is padding, and deal the batches out over `steps`."""
    fitting = [example for example in examples if max(map(len, example)) <= MAX_TOKENS]
    fitting.sort(key=lambda example: (len(example.source) // 2, len(example.target)))
    budget = min(_BATCH_TOKENS, sum(len(source) + len(target) for source, target in fitting) // (2 * steps))
    batches: list[Batch] = []
    start = tokens = 0
    for end, (source, target) in enumerate(fitting, 1):
        tokens += len(source) + len(target)
        if tokens >= budget or end == len(fitting):
            batches.append(pad(fitting[start:end]))
            start, tokens = end, 0
    # Dealt in order of length, so that every step sees short and long sentences.
    dealt: list[Step] = [[] for _ in range(steps)]
    for offset in range(0, len(batches), steps):
        for step, batch in zip(random.sample(dealt, steps), batches[offset : offset + steps], strict=False):
            step.append(batch)
    return dealt


def pad(examples: Sequence[Example]) -> Batch:
    sides = zip(*examples, strict=True)
    return Batch(*(pad_sequence([torch.tensor(ids) for ids in side], True, IGNORED) for side in sides))
