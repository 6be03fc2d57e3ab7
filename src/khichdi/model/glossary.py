"""A server's names to leave alone and terms to render one way, found under any usual spelling."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from khichdi.model.romanise import romanise

MAX_TERM_WORDS = 5

_WORD = re.compile(r"[a-zA-Z0-9\u0900-\u0963]+")
_BETWEEN_WORDS = re.compile(r"[ '-]+")
_SAME_SOUND = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("ee|ie$|(?<=[^aeiou])y$", "i"),
        ("oo", "u"),
        ("w", "v"),
        ("z", "j"),
        ("ph", "f"),
        ("q|ck", "k"),
        (r"([a-z])\1+", r"\1"),
        ("chh", "ch"),
    )
]
_INNER_A = re.compile("(?<=[^aeiou])a(?=[^aeiou])")
_SHORTEST_SKELETON = 5


class Term(NamedTuple):
    text: str
    rendering: str | None = None
    """None leaves the term as it was written."""


@lru_cache(maxsize=20_000)
def sound_of(word: str) -> str:
    """One form for "jugaad", "Jugad" and "जुगाड़". Long words also match without their inner a's."""
    sound = romanise(word).lower()
    if len(sound) <= 3:  # "pal" is not "paal", nor "bee" "bi"
        return sound
    for spelling, replacement in _SAME_SOUND:
        sound = spelling.sub(replacement, sound)
    skeleton = _INNER_A.sub("", sound)
    return skeleton if len(skeleton) >= _SHORTEST_SKELETON else sound


def term_key(text: str) -> tuple[str, ...]:
    return tuple(sound_of(word) for word in _WORD.findall(text))


class Glossary:
    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self._terms = {term_key(term.text): term for term in terms}

    def __bool__(self) -> bool:
        return bool(self._terms)

    def terms_in(self, text: str) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(term for _, _, term in self._find(text))) if self else ()

    def substitute(self, text: str, replace: Callable[[str, str], str]) -> str:
        """Put `replace(as written, as it should be rendered)` in the place of each term."""
        for start, end, term in reversed(list(self._find(text))):
            text = text[:start] + replace(text[start:end], term.rendering or text[start:end]) + text[end:]
        return text

    def _find(self, text: str) -> Iterator[tuple[int, int, Term]]:
        """Leftmost first, and the longest term at each place."""
        words = list(_WORD.finditer(text))
        sounds = tuple(sound_of(word[0]) for word in words)
        first = 0
        while first < len(words):
            for after in range(min(first + MAX_TERM_WORDS, len(words)), first, -1):
                start, end = words[first].start(), words[after - 1].end()
                term = self._terms.get(sounds[first:after])
                if term and all(map(_BETWEEN_WORDS.fullmatch, _WORD.split(text[start:end])[1:-1])):
                    yield start, end, term
                    first = after - 1
                    break
            first += 1
