"""Bold, italics and underline on part of a sentence: taken off before translation, put back after."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

EMPHASIS = regex.compile(
    r"(?P<open>\*{1,3}|(?<![\p{L}\d])_{1,3})"
    # It gives up where the same mark opens again, or many stray marks would take quadratic time.
    r"(?P<inside>[^\s*_](?:(?!\s(?P=open)[^\s*_])(?s:.))*?(?<!\s))"
    r"(?P<close>(?P=open)(?<![*_](?P=open))(?![*_])(?!(?<=_)[\p{L}\d]))"
)
_WORD = re.compile(r"[\w'\u0900-\u0963]+")


class Emphasis(NamedTuple):
    mark: str
    text: str


def strip_emphasis(sentence: str) -> tuple[str, tuple[Emphasis, ...]]:
    if "*" not in sentence and "_" not in sentence:
        return sentence, ()
    found = tuple(Emphasis(match["open"], match["inside"]) for match in EMPHASIS.finditer(sentence))
    return EMPHASIS.sub(r"\g<inside>", sentence), found


def restore_emphasis(translation: str, emphases: tuple[Emphasis, ...], phrases: Mapping[str, str]) -> str:
    """Mark the words that each phrase became when translated alone. Failing that, mark them all."""
    words = list(_WORD.finditer(translation))
    unmarked = [word[0].lower() for word in words]
    marked: list[tuple[int, int, str]] = []
    for mark, text in emphases:
        matches = []
        for phrase in (text, phrases[text]):
            matcher = SequenceMatcher(None, unmarked, _WORD.findall(phrase.lower()), autojunk=False)
            matches.append([block for block in matcher.get_matching_blocks() if block.size])
        if blocks := max(matches, key=lambda found: sum(block.size for block in found)):
            first, after = blocks[0].a, blocks[-1].a + blocks[-1].size
            if "" not in unmarked[first:after]:
                unmarked[first:after] = [""] * (after - first)
                marked.append((words[first].start(), words[after - 1].end(), mark))
    if emphases and not marked:
        marked = [(0, len(translation), emphases[0].mark)]
    for start, end, mark in sorted(marked, reverse=True):
        translation = f"{translation[:start]}{mark}{translation[start:end]}{mark}{translation[end:]}"
    return translation
