"""Fresh noise for each drawn pair, so that tidy corpora teach the untidy chat that users type."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from random import Random

from khichdi.model.corpora import Corpora, Pair
from khichdi.model.languages import Direction
from khichdi.model.mixing import LATIN_WORD, in_english, replace_phrases
from khichdi.model.romanise import DEVANAGARI_WORD, romanise
from khichdi.model.spans import Kind, free_placeholder, placeholders_in
from khichdi.model.training.recipe import Lexicons, Noise
from khichdi.model.training.spelling import Speller

_NUMBER = re.compile(r"(?<![\w.,:])\d+(?![\w]|[.,:]\d)")
_PUNCTUATION = re.compile(r"[.,!?;]+(?= |$)")
_UNIT = r"(?: (?:rupa?[a-z]+|rs|baje|bje|o'clock)\b)?"
_COMMON_WORDS = 200
_INTO_ENGLISH = Direction("hi", "en")


class Noiser:
    def __init__(self, chances: Noise, corpora: Corpora, lexicons: Lexicons, targets: Iterable[str]) -> None:
        self._chances = chances
        self.speller = Speller(corpora, lexicons)
        in_lower_case = Counter(word for text in targets for word in LATIN_WORD.findall(text) if word.islower())
        self._english = {word for word, count in in_lower_case.items() if count > 2}
        self._common = {word for word, _ in in_lower_case.most_common(_COMMON_WORDS)}
        self._names = [row["roman"].title() for name in lexicons.names for row in corpora.rows(name, "train")]
        english = _count_words(pair.target for name in lexicons.rare_words for pair in corpora.training_pairs(name))
        self._rare_words = [word for word, count in english.items() if 1 < count < 100 and len(word) > 4]
        self._meanings: defaultdict[str, list[str]] = defaultdict(list)
        for name in lexicons.dictionaries:
            for hindi, meaning in corpora.pairs(name, "train"):
                self._meanings[hindi].append(meaning.lower())

    def __call__(self, pair: Pair, neighbour: Pair, random: Random, direction: Direction = _INTO_ENGLISH) -> Pair:
        """`neighbour` is another pair of the same kind, which may be joined to this one."""
        chances = self._chances

        def happens(chance: float) -> bool:
            return random.random() < chance

        if happens(chances.run_on) and len(pair.source) + len(neighbour.source) < 140:
            if direction.target == "en" and happens(chances.english_half):
                pair, neighbour = random.sample([pair, in_english(neighbour)], 2)
            pair = _join(pair, neighbour, random)
        if happens(chances.english_words):
            pair = replace_phrases(pair, self._meanings, random)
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
        is_respelt = direction.source.startswith("hi") and happens(chances.respelling)
        source = self._respell(pair, random) if is_respelt else pair.source
        if happens(chances.no_punctuation):
            source = _PUNCTUATION.sub("", source)
        if happens(chances.lower_case):
            source = source.lower()
        return _shuffle_placeholders(Pair(source, pair.target), random)

    def _shared_words(self, pair: Pair) -> list[str]:
        """Uncommon words that each side has once, as the target spells them."""
        in_source, in_target = _count_words([pair.source]), _count_words([pair.target])
        return [
            word
            for word in LATIN_WORD.findall(pair.target)
            if in_source[word.lower()] == in_target[word.lower()] == 1
            and len(word) > 2
            and word.lower() not in self._common
        ]

    def _swap_rare_word(self, pair: Pair, random: Random) -> Pair:
        """A word that cannot be guessed teaches the model to copy."""
        if not (shared := self._shared_words(pair)):
            return pair
        word = random.choice(shared)
        choices = self._names if self._is_name(word, pair) or random.random() < 0.15 else self._rare_words
        return _replace(pair, word, random.choice(choices)) if choices else pair

    def _add_placeholders(self, pair: Pair, random: Random) -> Pair:
        shared = self._shared_words(pair)
        names = [word for word in shared if self._is_name(word, pair)]
        for word in names or random.sample(shared, min(len(shared), random.choice((1, 1, 1, 2, 2, 4)))):
            kind = Kind.NAME if names else Kind.THING
            pair = _replace(pair, word, free_placeholder(kind, pair.source) or word)
        # A message that opens with a mention or a link.
        opening = free_placeholder(random.choice((Kind.NAME, Kind.NAME, Kind.THING)), pair.source)
        if opening and random.random() < 0.15:
            pair = Pair(f"{opening} {pair.source}", f"{opening} {pair.target[0].lower()}{pair.target[1:]}")
        return pair

    def _is_name(self, word: str, pair: Pair) -> bool:
        return word.istitle() and (not pair.target.startswith(word) or word.lower() not in self._english)

    def _respell(self, pair: Pair, random: Random) -> str:
        """Words that the target repeats are left alone, or the model would learn to alter names."""
        copied = _count_words([pair.target]).keys() - self._common
        rate = random.choice((0.15, 0.3, 0.6))

        def respell(match: re.Match[str]) -> str:
            word = match[0].lower()
            return self.speller.respell(word, random) if word not in copied and random.random() < rate else match[0]

        return LATIN_WORD.sub(respell, pair.source)


def _count_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in LATIN_WORD.findall(text.lower()))


def _replace(pair: Pair, word: str, replacement: str) -> Pair:
    pattern = re.compile(rf"(?<![\w']){word}(?![\w'])", re.IGNORECASE)
    return Pair(*(pattern.sub(lambda _: replacement, side) for side in pair))


def _shared_numbers(pair: Pair) -> list[str]:
    ours, theirs = (_NUMBER.findall(side) for side in pair)
    return [number for number in ours if number != "1" and ours.count(number) == theirs.count(number) == 1]


def _swap_numbers(pair: Pair, random: Random) -> Pair:
    """For another number or, with its unit, for the placeholder that "₹450" and "19:30" get."""
    for number in _shared_numbers(pair):
        if random.random() < 0.45 and (placeholder := free_placeholder(Kind.NUMBER, pair.source)):
            pair = _replace(pair, number + _UNIT * (random.random() < 0.7), placeholder)
        else:
            pair = _replace(pair, number, str(random.randrange(2, 10 ** min(len(number), 4) + 3)))
    return pair


def _join(first: Pair, second: Pair, random: Random) -> Pair:
    """Two messages typed as one, with nothing, a comma or (as for an emoji) a placeholder between."""
    if placeholders_in(second.source):
        return first
    source = first.source.rstrip(".।") if random.random() < 0.7 else first.source
    target = first.target if first.target[-1] in ".?!।" else f"{first.target}."
    opening = second.source[0].lower() + second.source[1:]
    continued = second.target[0].upper() + second.target[1:]
    if random.random() < 0.2 and (emoji := free_placeholder(Kind.DECORATION, first.source)):
        continued = second.target[0].lower() + second.target[1:]
        return Pair(f"{source} {emoji} {opening}", f"{target.rstrip('.।')} {emoji} {continued}")
    comma = "," if source[-1:].isalpha() and random.random() < 0.2 else ""
    return Pair(f"{source}{comma} {opening}", f"{target} {continued}")


def _shuffle_placeholders(pair: Pair, random: Random) -> Pair:
    """So that a kind's second placeholder is learnt as well as the first."""
    if pair.target.isascii():
        return pair
    shuffled = str.maketrans("".join(Kind), "".join(random.choice((kind, kind[::-1])) for kind in Kind))
    return Pair(*(side.translate(shuffled) for side in pair))
