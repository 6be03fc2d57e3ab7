"""What goes into the translator and what comes out."""

from dataclasses import dataclass
from typing import NamedTuple

from khichdi.errors import KhichdiError
from khichdi.model.glossary import Term

MAX_CHARACTERS = 10_000


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    target: str = "en"
    source: str | None = None
    """Where the caller knows it. Plain English sentences in it are still taken for English."""
    terms: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        if len(self.text) > MAX_CHARACTERS:
            raise KhichdiError(f"That text has {len(self.text):,} characters; the limit is {MAX_CHARACTERS:,}.")


class Translation(NamedTuple):
    text: str
    language: str
    """Of the source."""
    confidence: float
    """That the translation is right or, where the text was left alone, that the language is."""
    is_translated: bool = False
    is_sure: bool = False
    """It was translated and passed every check, so it may be posted unasked."""
