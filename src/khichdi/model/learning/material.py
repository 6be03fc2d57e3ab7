"""What there is to learn from."""

import re
from typing import NamedTuple

from khichdi.model.corpora import Pair
from khichdi.model.romanise import romanise

_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
_LEADING_PARTICLE = re.compile(r"^(?:to|an?|the) +", re.IGNORECASE)
_ALTERNATIVES = re.compile(r"[,;/(]| or ")


class Lesson(NamedTuple):
    """A word or short phrase, and its meaning."""

    word: str
    meaning: str
    example: str = ""


class Contribution(NamedTuple):
    """What one correction offers."""

    id: int
    author: int | None
    """None for the operator, who may give any number."""
    pairs: tuple[Pair, ...]
    lesson: Lesson | None = None
    language: str = "en"
    """What it translates into."""


class Task(NamedTuple):
    pair: Pair
    language: str = "en"
    """Of the target."""


class Exercise(NamedTuple):
    """A pair to train or test on, and where it came from."""

    contribution: int
    pair: Pair
    lesson: Lesson | None = None
    """Set if the pair was made up for this lesson."""
    language: str = "en"

    @property
    def task(self) -> Task:
        return Task(self.pair, self.language)


def words_in(text: str) -> list[str]:
    return _WORD.findall(romanise(text).lower().replace("’", "'"))


def main_meaning(meaning: str) -> str:
    """Of "a mess, chaos", "mess"."""
    first = next((part.strip(" .") for part in _ALTERNATIVES.split(meaning) if words_in(part)), meaning)
    return _LEADING_PARTICLE.sub("", first)
