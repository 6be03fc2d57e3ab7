"""What goes into the translator and what comes out."""

from dataclasses import dataclass
from typing import NamedTuple

from khichdi.errors import KhichdiError
from khichdi.model.glossary import Term

MAX_CHARACTERS = 10_000
LANGUAGE_NAMES = {"en": "English", "hi-Latn": "Hinglish", "hi": "Hindi", "mr": "Marathi"}
IN_DEVANAGARI = {"hi", "mr"}
UNKNOWN_LANGUAGE = "und"


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    target: str = "en"
    is_hindi: bool = False
    """The caller says so, and only plain English sentences are left alone."""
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
