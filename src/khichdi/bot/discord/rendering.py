"""Translations as the text of Discord messages."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

from khichdi.bot.discord.parts import MAX_LENGTH, length, split_message
from khichdi.model.abuse import mask_swearing
from khichdi.model.spans import PROTECTED
from khichdi.worker.store.tables import Line

UNSURE = "*(unsure)*"

_LONGEST_NAME = 64
_MARKDOWN = regex.compile(r"[\\*_~|`<>\[\]#]")
_STARTS_A_BLOCK = regex.compile(r"\s*(?:[>#*•-]+ |-# |\d+[.)] )")
_QUOTE_MARKS = regex.compile(r"^(?:>>> |> )?", regex.MULTILINE)


class Said(NamedTuple):
    """One person's translated message."""

    name: str
    link: str
    text: str
    is_sure: bool


def shortened(text: str, limit: int) -> str:
    if length(text) <= limit:
        return text
    return text.encode("utf-16-le", errors="replace")[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore") + "…"


def plain(text: str, limit: int) -> str:
    """Someone's text, with nothing in it read as markdown or as a mention."""
    return shortened(_MARKDOWN.sub(r"\\\g<0>", text), limit)


def marked(text: str, is_sure: bool) -> str:
    return text if is_sure else f"{text}\n-# {UNSURE}"


def render_post(lines: list[Line], is_reply: bool, keeps_swearing: bool) -> list[str]:
    said = [_said(line) for line in lines]
    if not keeps_swearing:
        said = [each._replace(name=mask_swearing(each.name), text=mask_swearing(each.text)) for each in said]
    if is_reply:
        return [part for each in said for part in split_message(marked(each.text, each.is_sure))]
    return render_list(said)


def render_list(said: Iterable[Said]) -> list[str]:
    return [part for group in _group(said) for part in split_message("\n".join(group))]


def how_many_share(lines: list[Line]) -> int:
    """How many of the waiting lines go into the next post."""
    return len(_group(map(_said, lines))[0])


def _said(line: Line) -> Said:
    link = f"https://discord.com/channels/{line.server_id}/{line.channel_id}/{line.message_id}"
    return Said(line.author_name, link, line.translation, line.is_sure)


def _group(said: Iterable[Said]) -> list[list[str]]:
    """As many entries to a message as fit. One whose markup might spill over stands alone."""
    groups: list[list[str]] = []
    room = 0
    for each in said:
        entry, is_contained = _entry(each), _is_contained(each.text)
        if not is_contained or length(entry) > room:
            groups.append([])
            room = MAX_LENGTH if is_contained else 0
        groups[-1].append(entry)
        room -= length(entry) + 1
    return groups


def _entry(said: Said) -> str:
    heading = f"**{plain(said.name, _LONGEST_NAME)}** [↗](<{said.link}>)" + ("" if said.is_sure else f" {UNSURE}")
    if "```" in said.text:
        return f"{heading}\n{said.text}"
    if "\n" in said.text or _STARTS_A_BLOCK.match(said.text):
        # Quoted, so that a second line cannot pass for someone else's.
        return f"{heading}\n{_QUOTE_MARKS.sub('> ', said.text)}"
    return f"{heading} {said.text}"


def _is_contained(text: str) -> bool:
    """A stray mark could pair with one in the next person's line, and so open their spoiler."""
    prose = PROTECTED.sub("", text)
    return "```" not in text and "`" not in prose and not any(prose.count(mark) % 2 for mark in ("||", "~~"))
