"""Making code-mixed pairs from plain parallel ones: the thesis's two ways, and two that keep context."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import pairwise
from random import Random

import numpy as np

from khichdi.model.corpora import Pair
from khichdi.model.glossary import sound_of
from khichdi.model.romanise import DEVANAGARI_WORD

Meanings = Mapping[str, Sequence[str]]
"""For a Devanagari word, English ones in lower case, the likeliest first."""

LATIN_WORD = re.compile(r"(?<![\w'])[A-Za-z]+(?![\w'])")

_VERB_ENDING = re.compile("(?:ना|ने|नी|ता|ते|ती|या|कर|गा|गी|गे|णे|तो|ला|ले|ली|[^ं]ून)$")
_INSIDE_A_PHRASE = re.compile(r" (?:(?:का|की|के|और|आणि) )?")
_ENGLISH_LINK = re.compile(r"(?: (?:of|the|and))* ")
_FUNCTION_WORDS = frozenset(
    """
    a about all also am an and any are as at be because been but by can could did do does for from had has have he her
    here him his how i if in into is it its just me more must my no not now of on one only or our out she should so some
    that the their them then there these they this those to too up us very was we were what when where which who why
    will with would you your
    """.split()  # noqa: SIM905
)
_PHRASE_CHANCE = 0.6
_ALIGNMENT_ROUNDS = 5
_MEANINGS_OF_A_WORD = 3
_LEAST_LIKELIHOOD = 0.1


class Mix(StrEnum):
    NONE = "none"
    DATA_1 = "data-1"
    DATA_2 = "data-2"
    PHRASES = "phrases"

    @property
    def needs_meanings(self) -> bool:
        return self in (Mix.DATA_2, Mix.PHRASES)


def mix(kind: Mix, pairs: Sequence[Pair], meanings: Meanings, seed: int) -> list[Pair]:
    random = Random(seed)
    if kind is Mix.DATA_1:
        return list(_alternate_sentences(pairs, random))
    if kind is Mix.DATA_2:
        return [replace_words(pair, meanings, random) for pair in pairs]
    return [replace_phrases(pair, meanings, random) for pair in pairs] if kind is Mix.PHRASES else list(pairs)


def is_unmixed(pair: Pair) -> bool:
    return not LATIN_WORD.search(pair.source)


def in_english(pair: Pair) -> Pair:
    return Pair(pair.target, pair.target)


def replace_words(pair: Pair, meanings: Meanings, random: Random) -> Pair:
    """Data-2: from one word to half of them, each replaced by its likeliest English, whatever the context."""
    words = list(DEVANAGARI_WORD.finditer(pair.source))
    known = [word for word in words if meanings.get(word[0])]
    count = min(random.randint(1, max(1, len(words) // 2)), len(known))
    return _splice(pair, [(*word.span(), meanings[word[0]][0]) for word in random.sample(known, count)])


def replace_phrases(pair: Pair, meanings: Meanings, random: Random) -> Pair:
    """As people mix: nouns and adjectives, in the translation's own words, and neighbours as one phrase."""
    english = {word[0].lower(): word.span() for word in LATIN_WORD.finditer(pair.target)}
    phrases: list[tuple[int, int, int, int]] = []  # where each starts and ends, in the source and in the target
    for word in DEVANAGARI_WORD.finditer(pair.source):
        usable = (each for each in meanings.get(word[0], ()) if each in english and each not in _FUNCTION_WORDS)
        if not (meaning := next(usable, None)) or _VERB_ENDING.search(word[0]):
            continue
        start, (first, after) = word.start(), english.pop(meaning)
        if phrases and _INSIDE_A_PHRASE.fullmatch(pair.source, phrases[-1][1], start):
            left, right = sorted([(first, after), phrases[-1][2:]])
            if _ENGLISH_LINK.fullmatch(pair.target, left[1], right[0]):
                start, first, after = phrases.pop()[0], left[0], right[1]
        phrases.append((start, word.end(), first, after))
    chosen = [phrase for phrase in phrases if random.random() < _PHRASE_CHANCE]
    return _splice(pair, [(start, end, pair.target[first:after]) for start, end, first, after in chosen])


def respell_in_devanagari(pairs: Iterable[Pair], hindi: Iterable[str]) -> Iterator[Pair]:
    """Hinglish with its Hindi words as the texts in `hindi` spell them. A word that the English repeats stays."""
    counts = Counter(word for text in hindi for word in DEVANAGARI_WORD.findall(text))
    spellings = {sound_of(word): word for word, _ in reversed(counts.most_common())}
    for pair in pairs:
        english = set(LATIN_WORD.findall(pair.target.lower()))
        words = (word for word in LATIN_WORD.finditer(pair.source) if word[0].lower() not in english)
        yield _splice(pair, [(*word.span(), spellings.get(sound_of(word[0]), word[0])) for word in words])


def align(pairs: Iterable[Pair]) -> Meanings:
    """Learn words' meanings from the pairs themselves, with IBM Model 1."""
    sources: dict[str, int] = {"": 0}  # the empty word accounts for English that nothing else does
    targets: dict[str, int] = {}
    links, candidates = [], []
    for pair in pairs:
        ours = [0, *(sources.setdefault(word, len(sources)) for word in DEVANAGARI_WORD.findall(pair.source))]
        theirs = [targets.setdefault(word, len(targets)) for word in LATIN_WORD.findall(pair.target.lower())]
        links.append(np.add.outer(np.array(theirs, np.int64) << 32, ours).ravel())
        candidates += [len(ours)] * len(theirs)
    if not candidates:
        return {}
    distinct, link_at = np.unique(np.concatenate(links), return_inverse=True)
    target_of, source_of = divmod(distinct, 1 << 32)
    occurrence_at = np.repeat(np.arange(len(candidates)), candidates)
    likelihood = np.ones(len(distinct))
    for _ in range(_ALIGNMENT_ROUNDS):
        weights = likelihood[link_at]
        expected = np.bincount(link_at, weights / np.bincount(occurrence_at, weights)[occurrence_at])
        likelihood = expected / np.bincount(source_of, expected)[source_of]

    words, english, meanings = list(sources), list(targets), defaultdict(list)
    for link in np.argsort(-likelihood, kind="stable")[: np.count_nonzero(likelihood >= _LEAST_LIKELIHOOD)]:
        meanings[words[source_of[link]]].append(english[target_of[link]])
    return {word: found[:_MEANINGS_OF_A_WORD] for word, found in meanings.items() if word}


def _alternate_sentences(pairs: Sequence[Pair], random: Random) -> Iterator[Pair]:
    """Data-1: a pair alone, or two in a row with one of them in English. No pair is used twice."""
    remaining = iter(pairs)
    for first in remaining:
        shape = random.choice(("alone", "English last", "English first"))
        if shape == "alone" or not (second := next(remaining, None)):
            yield first
            continue
        halves = (first, in_english(second)) if shape == "English last" else (in_english(first), second)
        yield Pair(*map(" ".join, zip(*halves, strict=True)))


def _splice(pair: Pair, replacements: list[tuple[int, int, str]]) -> Pair:
    """Each replacement is a stretch of the source, and its new text."""
    ordered = [(0, 0, ""), *sorted(replacements), (len(pair.source), 0, "")]
    pieces = (pair.source[end:start] + text for (_, end, _), (start, _, text) in pairwise(ordered))
    return Pair("".join(pieces), pair.target)
