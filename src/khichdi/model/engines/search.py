"""What every engine is asked, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from khichdi.model.codec import Tokens

MAX_TOKENS = 250


class Search(NamedTuple):
    beams: int
    hypotheses: int = 1
    no_repeated_ngrams: int = 0


class Hypothesis(NamedTuple):
    tokens: Tokens
    mean_log_probability: float


class Engine(Protocol):
    description: str

    def generate(self, sources: Sequence[Tokens], search: Search) -> list[list[Hypothesis]]:
        """For each source, its hypotheses, best first."""
        ...


def longest_output(sources: Sequence[Tokens]) -> int:
    return min(2 * max(map(len, sources)) + 10, MAX_TOKENS)
