"""How text is written for our model: one script, lower case, and a mark after a capitalised word.

Capitals that follow a rule (a sentence's first word, "I") carry no mark, so most sentences have
none, and every word has one spelling in the vocabulary.
"""

import re
import unicodedata

from khichdi.model.languages import LANGUAGE_NAMES
from khichdi.model.romanise import romanise
from khichdi.model.spans import PLACEHOLDERS

CAPITALISED = "\ue010"
UPPER_CASE = "\ue011"
LANGUAGE_TAGS = {language: f"<2{language}>" for language in LANGUAGE_NAMES}

_WORD = re.compile(r"[A-Za-z]+")
_MARKED_WORD = re.compile(f"([a-z]*)([{CAPITALISED}{UPPER_CASE}]+)")
# An ellipsis or the last stop of "a.m." does not end a sentence.
_SENTENCE_START = re.compile(r"""(?:^|(?:[?!]|(?<!\.)(?<!\.\w)\.)["')]? )["'(]?(?=[A-Za-z])""")
_PRONOUN_I = re.compile(r"\bi\b(?!\.e)")
_STRETCHED = re.compile(r"([a-zA-Z?!])\1{2,}")
_ELLIPSIS = re.compile(r"\.(?: ?\.)+")
_LOOSE_PUNCTUATION = re.compile(r" +(?=[.,?!;:।]+(?: |$))")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\u00ad]")


def tidy(text: str) -> str:
    """Give spaces, quotes and runs of punctuation one form."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).translate(_PLAIN_PUNCTUATION)
    return _LOOSE_PUNCTUATION.sub("", _ELLIPSIS.sub("...", " ".join(text.split())))


def write_source(text: str, target_language: str = "en") -> str:
    text = _STRETCHED.sub(r"\1\1", tidy(romanise(text)))
    words = _WORD.findall(text)
    is_shouted = 2 * sum(word[0].isupper() for word in words) > len(words) + 1
    return f"{LANGUAGE_TAGS[target_language]} {text.lower() if is_shouted else _mark_capitals(text)}"


def write_target(text: str) -> str:
    """The last full stop is left out: it would cost a decoding step and says nothing."""
    text = _mark_capitals(tidy(text))
    return text if text.endswith("..") else text.rstrip(".।")


def read_target(written: str, source: str) -> str:
    """Turn the model's output into normal text. Words like "iPhone" keep the source's capitals."""
    text = _MARKED_WORD.sub(
        lambda match: match[1].upper() if UPPER_CASE in match[2] else match[1].capitalize(), written.strip()
    )
    text = _PRONOUN_I.sub("I", text)
    letters = list(text)
    for start in _sentence_starts(text):
        letters[start] = letters[start].upper()
    text = "".join(letters)
    words = _WORD.findall(source)
    unusual = {word.lower(): word for word in words if not (word.islower() or word.istitle() or source.isupper())}
    return _WORD.sub(lambda match: unusual.get(match[0].lower(), match[0]), text) if unusual else text


def _sentence_starts(text: str) -> set[int]:
    return {match.end() for match in _SENTENCE_START.finditer(text)}


def _mark_capitals(text: str) -> str:
    starts = _sentence_starts(text)

    def mark(match: re.Match[str]) -> str:
        word = match[0]
        if word.islower() or word == "I":
            return word.lower()
        if word.isupper() and len(word) > 1:
            return word.lower() + UPPER_CASE
        return word.lower() + ("" if match.start() in starts else CAPITALISED)

    return _WORD.sub(mark, text)


SYMBOLS = (CAPITALISED, UPPER_CASE, *PLACEHOLDERS)
