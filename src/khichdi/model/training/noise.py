"""Fresh noise for each drawn pair, so that tidy corpora teach the untidy chat that users type."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from random import Random

from khichdi.model.corpora import Corpora, Pair
from khichdi.model.romanise import DEVANAGARI_WORD, romanise
from khichdi.model.spans import PLACEHOLDERS
from khichdi.model.training.recipe import Lexicons, Noise
from khichdi.model.training.spelling import Speller

_WORD = re.compile(r"(?<![\w'])[A-Za-z]+(?![\w'])")
_NUMBER = re.compile(r"(?<![\w.,:])\d+(?![\w]|[.,:]\d)")
_PUNCTUATION = re.compile(r"[.,!?;]+(?= |$)")
_VERB_ENDING = re.compile("(?:ना|ने|नी|ता|ते|ती|या|कर|गा|गी|गे)$")
_COMMON_WORDS = 200


class Noiser:
    def __init__(self, chances: Noise, corpora: Corpora, lexicons: Lexicons, targets: Iterable[str]) -> None:
        self._chances = chances
        self.speller = Speller(corpora, lexicons)
        self._common = {word for word, _ in _count_words(targets).most_common(_COMMON_WORDS)}
        self._names = [row["roman"].title() for name in lexicons.names for row in corpora.rows(name, "train")]
        english = _count_words(pair.target for name in lexicons.rare_words for pair in corpora.training_pairs(name))
        self._rare_words = [word for word, count in english.items() if 1 < count < 100 and len(word) > 4]
        self._meanings: defaultdict[str, set[str]] = defaultdict(set)
        for name in lexicons.dictionaries:
            for hindi, meaning in corpora.pairs(name, "train"):
                if not _VERB_ENDING.search(hindi) and meaning.lower() not in self._common:
                    self._meanings[hindi].add(meaning.lower())

    def __call__(self, pair: Pair, neighbour: Pair, random: Random) -> Pair:
        """`neighbour` is another pair of the same kind, which may be joined to this one."""
        chances = self._chances

        def happens(chance: float) -> bool:
            return random.random() < chance

        if happens(chances.run_on) and len(pair.source) + len(neighbour.source) < 140:
            pair = _join(pair, neighbour, random)
        if happens(chances.english_words):
            pair = self._mix_in_english(pair, random)
        if happens(chances.human_romanisation):
            spelt = DEVANAGARI_WORD.sub(lambda match: self.speller.romanise(match[0], random), pair.source)
            pair = Pair(spelt, pair.target)
        pair = Pair(romanise(pair.source), pair.target)
        if happens(chances.rare_word):
            pair = self._swap_rare_word(pair, random)
        if happens(chances.other_number):
            pair = _swap_numbers(pair, random)
        if happens(chances.placeholder):
            pair = self._add_placeholders(pair, random)
        source = self._respell(pair, random) if happens(chances.respelling) else pair.source
        if happens(chances.no_punctuation):
            source = _PUNCTUATION.sub("", source)
        if happens(chances.lower_case):
            source = source.lower()
        return _shuffle_placeholders(Pair(source, pair.target), random)

    def _mix_in_english(self, pair: Pair, random: Random) -> Pair:
        english = {word.lower(): word for word in _WORD.findall(pair.target)}

        def swap(match: re.Match[str]) -> str:
            meanings = english.keys() & self._meanings.get(match[0], ())
            return english[min(meanings)] if meanings and random.random() < 0.6 else match[0]

        return Pair(DEVANAGARI_WORD.sub(swap, pair.source), pair.target)

    def _shared_words(self, pair: Pair) -> list[str]:
        """Uncommon words that each side has once, as the target spells them."""
        in_source, in_target = _count_words([pair.source]), _count_words([pair.target])
        return [
            word
            for word in _WORD.findall(pair.target)
            if in_source[word.lower()] == in_target[word.lower()] == 1
            and len(word) > 2
            and word.lower() not in self._common
        ]

    def _swap_rare_word(self, pair: Pair, random: Random) -> Pair:
        """A word that cannot be guessed teaches the model to copy."""
        if not (shared := self._shared_words(pair)):
            return pair
        word = random.choice(shared)
        is_name = word[0].isupper() and not pair.target.startswith(word)
        choices = self._names if is_name or random.random() < 0.15 else self._rare_words
        return _replace(pair, word, random.choice(choices)) if choices else pair

    def _add_placeholders(self, pair: Pair, random: Random) -> Pair:
        free = _free_placeholders(pair)
        shared = self._shared_words(pair) + _shared_numbers(pair)
        for word in random.sample(shared, min(len(shared), len(free), random.choice((1, 1, 1, 2, 2, 5)))):
            pair = _replace(pair, word, free.pop())
        if free and random.random() < 0.15:  # a message that opens with a mention or a link
            pair = Pair(f"{free[0]} {pair.source}", f"{free[0]} {_decapitalise(pair.target, self._common)}")
        return pair

    def _respell(self, pair: Pair, random: Random) -> str:
        """Words that the target repeats are left alone, or the model would learn to alter names."""
        copied = _count_words([pair.target]).keys() - self._common
        rate = random.choice((0.15, 0.3, 0.6))

        def respell(match: re.Match[str]) -> str:
            word = match[0].lower()
            return self.speller.respell(word, random) if word not in copied and random.random() < rate else match[0]

        return _WORD.sub(respell, pair.source)


def _count_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in _WORD.findall(text.lower()))


def _decapitalise(text: str, common: set[str]) -> str:
    first = re.split(r"\W", text, maxsplit=1)[0].lower()
    return text[0].lower() + text[1:] if first in common else text


def _replace(pair: Pair, word: str, replacement: str) -> Pair:
    pattern = re.compile(rf"(?<![\w']){word}(?![\w'])", re.IGNORECASE)
    return Pair(*(pattern.sub(lambda _: replacement, side) for side in pair))


def _shared_numbers(pair: Pair) -> list[str]:
    ours, theirs = (_NUMBER.findall(side) for side in pair)
    return [number for number in ours if number != "1" and ours.count(number) == theirs.count(number) == 1]


def _swap_numbers(pair: Pair, random: Random) -> Pair:
    for number in _shared_numbers(pair):
        pair = _replace(pair, number, str(random.randrange(2, 10 ** min(len(number), 4) + 3)))
    return pair


def _free_placeholders(pair: Pair) -> list[str]:
    return [placeholder for placeholder in PLACEHOLDERS if placeholder not in pair.source]


def _join(first: Pair, second: Pair, random: Random) -> Pair:
    """Two messages typed as one, with nothing, a comma or (as for an emoji) a placeholder between."""
    if len(_free_placeholders(second)) < len(PLACEHOLDERS):
        return first
    source = first.source.rstrip(".।") if random.random() < 0.7 else first.source
    target = first.target if first.target[-1] in ".?!" else f"{first.target}."
    opening = second.source[0].lower() + second.source[1:]
    continued = second.target[0].upper() + second.target[1:]
    if random.random() < 0.2 and (free := _free_placeholders(first)):
        continued = second.target[0].lower() + second.target[1:]
        return Pair(f"{source} {free[0]} {opening}", f"{target.removesuffix('.')} {free[0]} {continued}")
    comma = "," if source[-1:].isalpha() and random.random() < 0.2 else ""
    return Pair(f"{source}{comma} {opening}", f"{target} {continued}")


def _shuffle_placeholders(pair: Pair, random: Random) -> Pair:
    """So that the eighth placeholder is learnt as well as the first."""
    if pair.target.isascii():
        return pair
    shuffled = str.maketrans(PLACEHOLDERS, "".join(random.sample(PLACEHOLDERS, len(PLACEHOLDERS))))
    return Pair(*(side.translate(shuffled) for side in pair))
