"""Cutting long text into parts that Discord accepts, each with its markup balanced."""

import re
from collections.abc import Iterator

import regex

from khichdi.model.emphasis import EMPHASIS
from khichdi.model.spans import PROTECTED

MAX_LENGTH = 2_000

_PAIRED = regex.compile(r"(?P<open>\|\||~~)(?P<inside>.+?)(?P=open)", regex.DOTALL)
_CODE = regex.compile(r"(?P<open>```(?:\w{0,20}\n)?|``?)(?P<inside>.+?)(?P<close>`+)", regex.DOTALL)
_LINK = regex.compile(r"\[[^\[\]\n]+\]\(\0+\)")
_BREAKS = [re.compile(pattern) for pattern in (r"\n", r"[.?!] ", r" ", r"(?s).")]
_ROOM_FOR_MARKS = 80
_DEEPEST = 6


def length(text: str) -> int:
    """In UTF-16 units, the stricter of the ways to count."""
    return len(text.encode("utf-16-le", errors="surrogatepass")) // 2


def split_message(text: str, limit: int = MAX_LENGTH) -> list[str]:
    if length(text) <= limit:
        return [text]
    enclosures, unbreakable = _survey(text)
    parts, start, reopened = [], 0, ""
    while start < len(text):
        end = _cut(text, start, limit - _ROOM_FOR_MARKS, unbreakable)
        crossed = [(opening, closing) for first, last, opening, closing in enclosures if first <= end <= last]
        body = text[start:end] if crossed and "`" in crossed[-1][0] else text[start:end].rstrip()
        if body.strip():
            parts.append(reopened + body + "".join(closing for _, closing in reversed(crossed)))
        start, reopened = end, "".join(opening for opening, _ in crossed)
    return parts


def _survey(text: str) -> tuple[list[tuple[int, int, str, str]], set[int]]:
    """Each enclosure's inside and marks, outermost first, and the places where no cut may fall."""
    enclosures, unbreakable = [], set[int]()

    def enclose(match: regex.Match[str], closing: str) -> None:
        first, last = match.span("inside")
        enclosures.append((first, last, match["open"], closing))
        unbreakable.update(range(match.start() + 1, first + 1), range(last, match.end()))

    for span in PROTECTED.finditer(text):
        if code := _CODE.fullmatch(text, span.start(), span.end()):
            enclose(code, code["close"])
        if not code or len(span[0]) < MAX_LENGTH // 10:
            unbreakable.update(range(span.start() + 1, span.end()))
    blanked = PROTECTED.sub(lambda span: "\0" * len(span[0]), text)
    for link in _LINK.finditer(blanked):
        unbreakable.update(range(link.start() + 1, link.end()))
    for pattern in (_PAIRED, EMPHASIS):
        for match in _nested(pattern, blanked, 0, len(blanked), _DEEPEST):
            enclose(match, match["open"])
    return sorted(enclosures), unbreakable


def _nested(pattern: regex.Pattern[str], text: str, start: int, end: int, depth: int) -> Iterator[regex.Match[str]]:
    for match in pattern.finditer(text, start, end) if depth else ():
        yield match
        yield from _nested(pattern, text, *match.span("inside"), depth - 1)


def _cut(text: str, start: int, room: int, unbreakable: set[int]) -> int:
    end = min(start + room, len(text))
    while (excess := length(text[start:end]) - room) > 0:
        end -= (excess + 1) // 2
    if end == len(text):
        return end
    for earliest in ((start + end) // 2, start):
        for pattern in _BREAKS:
            if cuts := [
                match.end() for match in pattern.finditer(text, earliest, end) if match.end() not in unbreakable
            ]:
                return cuts[-1]
    return end
