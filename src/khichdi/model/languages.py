"""The languages that khichdi translates between. Hinglish is Hindi in Latin letters."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from khichdi.errors import KhichdiError
from khichdi.model.romanise import DEVANAGARI_WORD

Language = Literal["en", "hi-Latn", "hi", "mr"]

LANGUAGE_NAMES = {"en": "English", "hi-Latn": "Hinglish", "hi": "Hindi", "mr": "Marathi"}
UNKNOWN_LANGUAGE = "und"
IN_DEVANAGARI = {"hi", "mr"}

_LATIN_LETTER = re.compile("[a-zA-Z]")
_CODES = {spelling.lower(): code for code, name in LANGUAGE_NAMES.items() for spelling in (code, name)}


class Direction(NamedTuple):
    source: str
    target: str


def code_of(language: str) -> str:
    """From a code or a name, in any case. One that is not ours comes back as it is."""
    return _CODES.get(language.strip().lower(), language)


def require_target(target: str, targets: Collection[str]) -> None:
    if target not in targets:
        raise KhichdiError(f"This model translates into {', '.join(targets)}, and not into {target[:20]!r}.")


def has_devanagari(text: str) -> bool:
    return not text.isascii() and bool(DEVANAGARI_WORD.search(text))


def may_be_in(language: str, text: str) -> bool:
    """False if all its words are in the other script."""
    has_latin = bool(_LATIN_LETTER.search(text))
    return has_latin == has_devanagari(text) or has_latin != (language in IN_DEVANAGARI)


def hindi_code(text: str) -> str:
    return "hi" if has_devanagari(text) else "hi-Latn"
