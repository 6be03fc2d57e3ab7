"""Cutting a line into sentences that are short enough for the model."""

import re
from collections.abc import Iterator

MAX_WORDS = 36
MAX_WORDS_INTO_OTHERS = 14  # into other languages than English, it trains on short pairs only
MAX_CHARACTERS = 240

_ABBREVIATION = "".join(rf"(?<!\b{word})" for word in ["mr", "mrs", "ms", "dr", "rs", "vs", "st", "no", "[a-gi-z]"])
_SENTENCE_END = re.compile(
    rf"""(?:(?:(?<![?!])[?!]+|(?<![. ]){_ABBREVIATION}\.)["')”]*\s+|[।॥]+\s*)(?=[^\s.?!])""", re.I
)
_INNER_STOP = re.compile(r"[.?!।॥].")  # far quicker to look for
# Where to cut a run-on message, best place first.
_PAUSES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<=[.;:…])\s+|(?<=\.\.)(?=\w)",
        r"\s+(?=(?:lekin|magar|kyunki|kyuki|isliye|but|because|लेकिन|मगर|क्योंकि|इसलिए)\s)",
        r"(?<=,)\s+",
        r"(?:\b(?:hai|hain|h|tha|thi|hoon|hu|gaya|diya)|है|हैं|था|थी)\s+",
        r"\s+",
        r"(?s).",
    )
]


def split_sentences(line: str, max_words: int = MAX_WORDS) -> Iterator[str]:
    """The pieces, joined, are the line."""
    start = 0
    for end in _SENTENCE_END.finditer(line) if _INNER_STOP.search(line) else ():
        yield from _shorten(line[start : end.end()], max_words)
        start = end.end()
    yield from _shorten(line[start:], max_words)


def _shorten(sentence: str, max_words: int) -> Iterator[str]:
    if len(sentence) <= MAX_CHARACTERS and len(sentence.split()) <= max_words:
        yield sentence
        return
    middle, quarter = len(sentence) // 2, len(sentence) // 4
    for pause in _PAUSES:
        if cuts := [match.end() for match in pause.finditer(sentence, quarter, len(sentence) - quarter)]:
            cut = min(cuts, key=lambda position: abs(position - middle))
            yield from _shorten(sentence[:cut], max_words)
            yield from _shorten(sentence[cut:], max_words)
            return
