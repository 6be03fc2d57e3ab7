"""The many ways in which people spell one Hindi word."""

import re
from collections import Counter, defaultdict
from random import Random

from khichdi.model.corpora import Corpora
from khichdi.model.romanise import romanise_word
from khichdi.model.training.recipe import Lexicons

_HABITS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("aa", "a"),
        ("(?<=[^aeiou])a(?=[^aeiou])", "aa"),
        ("ee", "i"),
        ("(?<=[^aeiou])i(?![aeiou])", "ee"),
        ("oo", "u"),
        ("(?<=[^aeiou])u(?![aeiou])", "oo"),
        ("(?<=[^aeiou])a(?=[^aeiou])", ""),
        ("(?<=[^aeiou])a(?=[^aeiou]+[aeiou])", ""),
        ("(?<=[^aeiou])[aeiu](?=[^aeiou])", ""),
        ("(?<=[kgtdbj])h", ""),
        ("chh|cch", "ch"),
        (r"([^aeiou])\1", r"\1"),
        ("(?<=[aeiou])([lmr])(?=[^aeiouh])", r"\1a"),
        ("(?<=[aeiou][aeiou])n$|(?<=[oe])n$", ""),
        ("(?<=[aeiou])n(?=g[aei]$)", ""),
        ("v", "w"),
        ("w", "v"),
        ("z", "j"),
        ("j(?!h)", "z"),
        ("ph", "f"),
        ("f", "ph"),
        ("q", "k"),
        ("sh", "s"),
        ("ai", "e"),
        ("au", "o"),
        ("(?<=[^aeiou])eh", "ah"),
        ("(?<=[^aeiou])ah", "eh"),
        ("(?<=[aeiou])ye", "e"),
        ("(?<=[aeiou])d(?=[aeiou]|$)", "r"),
        ("(?<=[^aeiou])e$", "ey"),
        ("([aeiou])$", r"\1\1"),
    )
]


class Speller:
    def __init__(self, corpora: Corpora, lexicons: Lexicons) -> None:
        self.romanisations: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for name in lexicons.romanisations:
            for row in corpora.rows(name, "train"):
                if row["roman"].isalpha():
                    self.romanisations[row["native"]][row["roman"].lower()] += row["count"]

        by_standard: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for name in lexicons.chat_spellings:
            for typed, standard in corpora.training_pairs(name):
                if len(typed.split()) == len(standard.split()):
                    for variant, word in zip(typed.lower().split(), standard.lower().split(), strict=True):
                        if variant.isalpha():
                            by_standard[word][variant] += 1
        # A spelling leads to the variants of the word that it most often stands for.
        uses = sorted((count, variant, word) for word, found in by_standard.items() for variant, count in found.items())
        self._variants = {variant: by_standard[word] for count, variant, word in uses if count > 1}

    def romanise(self, word: str, random: Random) -> str:
        """One of the spellings that people gave for a Devanagari word, or else the rule's."""
        return _draw(self.romanisations[word], random) if word in self.romanisations else romanise_word(word)

    def respell(self, word: str, random: Random) -> str:
        if word in self._variants and random.random() < 0.75:
            return _draw(self._variants[word], random)
        return respell_by_habit(word, random) if len(word) > 3 else word


def respell_by_habit(word: str, random: Random) -> str:
    """Apply one habit of chat spelling, such as a dropped vowel or "w" for "v"."""
    places = [(match, replacement) for habit, replacement in _HABITS for match in habit.finditer(word)]
    if not places:
        return word
    match, replacement = random.choice(places)
    return word[: match.start()] + match.expand(replacement) + word[match.end() :]


def _draw(counts: Counter[str], random: Random) -> str:
    # Flattened a little, so that rare spellings are seen too.
    return random.choices(list(counts), [count**0.75 for count in counts.values()])[0]
