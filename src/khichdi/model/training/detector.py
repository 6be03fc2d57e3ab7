"""Training the language detector."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from khichdi.model.corpora import Corpora, Pair
from khichdi.model.detection import BUCKETS, Odds, features_of, words_of
from khichdi.model.languages import Direction
from khichdi.model.romanise import romanise
from khichdi.model.sentences import split_sentences
from khichdi.model.spans import PROTECTED
from khichdi.model.training.recipe import Detection
from khichdi.model.training.spelling import respell_by_habit

_WIDTH = 16
_HIDDEN = 48
_BATCH = 256
_MAX_WORDS = 24
_COMMON = 5
_HINDI_ODDS = 30
_KEYBOARD_ROWS = ("asdfghjkl", "qwertyuiop", "sdfjkhb", "abcdefghijklmnopqrstuvwxyz")

Words = list[str]


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.grams = nn.EmbeddingBag(BUCKETS, _WIDTH, sparse=True)
        nn.init.normal_(self.grams.weight, std=0.02)
        self.hidden = nn.Linear(2 * _WIDTH, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, len(Odds._fields))

    def forward(self, sentences: list[Words]) -> Tensor:
        features = [features_of(word) for words in sentences for word in words]
        sizes = torch.tensor([len(word) for word in features])
        flat = torch.from_numpy(np.concatenate(features))
        # Without some of its n-grams, a known word looks like the unknown words that users will bring.
        flat = torch.where(torch.rand(len(flat)) < 0.1, torch.randint(BUCKETS, flat.shape), flat)
        vectors = self.grams(flat, sizes.cumsum(0) - sizes)
        lengths = torch.tensor([len(words) for words in sentences])
        pooled = torch.cat([torch.segment_reduce(vectors, way, lengths=lengths) for way in ("mean", "max")], dim=1)
        logits: Tensor = self.output(self.hidden(pooled).relu())
        return logits


def train_detector(recipe: Detection, corpora: Corpora, path: Path, seed: int) -> None:
    torch.manual_seed(seed)
    random = Random(seed)
    pools = [(label, share, sentences) for label, share, sentences in _pools(recipe, corpora, random) if sentences]
    names = [words_of(row["roman"]) for name in recipe.names for row in corpora.rows(name, "train")]
    english = next(sentences for label, _, sentences in pools if label == "english")

    frequency = Counter(word for words in english for word in words)

    def draw() -> tuple[Words, int]:
        label, _, sentences = random.choices(pools, [share for _, share, _ in pools])[0]
        words = list(random.choice(sentences))
        if random.random() < 0.12:  # chat is often a word or two
            start = random.randrange(len(words))
            cropped = words[start : start + random.randint(1, 2)]
            words = cropped if (label == "english") == all(frequency[word] >= _COMMON for word in cropped) else words
        if label != "english":
            words = [respell_by_habit(word, random) if random.random() < 0.1 else word for word in words]
            if len(words) > 2 and random.random() < 0.1:  # every language here gets mixed with English
                words += random.choice(english)[:8]
        if names and len(words) > 2 and random.random() < 0.1:  # and a name says nothing of the language
            words += random.choice(names)
        return words, Odds._fields.index(label)

    network = _Network()
    dense = [*network.hidden.parameters(), *network.output.parameters()]
    optimisers = [torch.optim.SparseAdam([network.grams.weight], lr=0.01), torch.optim.AdamW(dense, lr=0.003)]
    decays = [torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, recipe.steps) for optimiser in optimisers]
    for _ in range(recipe.steps):
        sentences, labels = zip(*(draw() for _ in range(_BATCH)), strict=True)
        torch.autograd.backward(nn.functional.cross_entropy(network(sentences), torch.tensor(labels)))
        for optimiser, decay in zip(optimisers, decays, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            decay.step()

    weights = {name: weight.half().numpy() for name, weight in network.state_dict().items()}
    np.savez_compressed(
        path,
        grams=weights["grams.weight"],
        hidden=weights["hidden.weight"].T,
        hidden_bias=weights["hidden.bias"],
        output=weights["output.weight"].T,
        bias=weights["output.bias"],
    )


def _pools(recipe: Detection, corpora: Corpora, random: Random) -> Iterator[tuple[str, float, list[Words]]]:
    """Each is a label, its share of the draws, and sentences."""

    def pairs(names: list[str], direction: Direction | None = None) -> list[Pair]:
        return [pair for name in names for pair in corpora.training_pairs(name, direction)]

    hinglish, hindi, marathi = pairs(recipe.hinglish), pairs(recipe.hindi), pairs(recipe.marathi, Direction("mr", "en"))
    english = _sentences([pair.source for pair in pairs(recipe.english)])
    common_english = {word for words in english for word in words}
    mixed = [
        words
        for source, target in hinglish
        for words in _sentences([source])
        # Code-mixed corpora hold English sentences too: a Hindi one has words that its translation lacks.
        if len(lacking := set(words) - set(words_of(target))) >= 0.3 * len(words)
        and (len(lacking) == len(words) > 1 or not lacking <= common_english)
    ]
    others = [row for name in recipe.others for row in corpora.rows(name, "train")]
    marathi_sources = [pair.source for pair in marathi]
    mashed = [["".join(random.choices(random.choice(_KEYBOARD_ROWS), k=random.randint(5, 14)))] for _ in range(3_000)]
    yield "english", 27, english
    yield "english", 9, _sentences([pair.target for pair in hinglish])  # Indian names and subjects
    yield "english", 3, _sentences([pair.source for pair in pairs(recipe.english_chat)])
    yield "hindi", 29, mixed
    yield "hindi", 5, _with_english_heads(mixed, hinglish, english, random)
    yield "hindi", 5, _sentences([pair.source for pair in hindi])
    yield "marathi", 3, _sentences(marathi_sources)
    yield "marathi", 3, _sentences([romanise(text) for text in marathi_sources])
    yield "marathi", 2, _sentences([row["text"] for row in others if row["language"] == "mr"])
    yield "other", 15, _sentences([row["text"] for row in others if row["language"] != "mr"])
    yield "other", 1, mashed


def _with_english_heads(mixed: list[Words], pairs: list[Pair], english: list[Words], random: Random) -> list[Words]:
    """Chat often has no Hindi but its last word or two, as in "file upload kar di". Corpora seldom do."""
    in_hindi, in_english = (Counter(word for words in side for word in words) for side in (mixed, english))
    scale = _HINDI_ODDS * in_hindi.total() / in_english.total()
    shared = [word for source, target in pairs for word in sorted({*words_of(source)} & {*words_of(target)})]
    borrowed = [word for word in shared if in_english[word] >= _COMMON]
    endings = [words[-random.randint(1, 3) :] for words in mixed]
    return [
        [*random.choices(borrowed, k=random.randint(1, 3)), *ending]
        for ending in endings
        if borrowed and any(in_hindi[word] > scale * (in_english[word] + 1) for word in ending)
    ]


def _sentences(texts: list[str]) -> list[Words]:
    split = (words_of(sentence) for text in texts for sentence in split_sentences(PROTECTED.sub(" ", text)))
    return [words[:_MAX_WORDS] for words in split if words]
