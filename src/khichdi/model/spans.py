"""Spans of a message that are never translated, and the placeholders that stand in for them."""

import re
from collections.abc import Callable, Container
from enum import StrEnum

import regex


class Kind(StrEnum):
    """Each has two placeholders, so that the model writes "tell @ravi" but "open the link".

    They are private-use characters: single tokens to the model, and protected when a user types one.
    """

    NAME = "\ue000\ue001"
    NUMBER = "\ue002\ue003"
    THING = "\ue004\ue005"
    DECORATION = "\ue006\ue007"


PLACEHOLDERS = "".join(Kind)

CODE_BLOCK = r"```(?s:.+?)```"
_EMOJI = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\p{So}"
_FILE_OR_SITE_ENDINGS = "com|org|net|io|gg|in|dev|py|js|ts|exe|txt|pdf|png|jpg|zip|json|mp[34]"
_DECORATIONS = (
    r"<a?:\w+:\d+>",
    r"[#*0-9]\ufe0f?\u20e3",
    rf"[{_EMOJI}][{_EMOJI}\u200d\ufe0e\ufe0f\U000e0020-\U000e007f]*",
    r"(?<!\w):[A-Za-z0-9_+-]{2,40}:",
    r"¯\\?_\(ツ\)_/¯",
    r"\((?=[^\s()]{0,12}[_^°•ω▽])(?![^\s()]{0,12}[a-z]{2})[^\s()|]{2,12}\)[^\s.,!?|]?(?![^\s.,!?])",  # (^_^)b
    r"(?<![^\s.,!?])(?:</?3+|[:;=]['-]?(?:[()]+|[DPpOo3/|*])|[xX]D+|[-^>ToO;*]_+[-^<ToO;*]|\^\^)(?![^\s.,!?])",
)
_THINGS = (
    CODE_BLOCK,
    r"(?<!`)(?P<ticks>`{1,2})(?!`)(?s:.+?)(?<!`)(?P=ticks)(?!`)",
    r"</[\w -]{1,100}:\d+>",
    r"<[^\s<>|]+>",  # mentions, timestamps, links without a preview
    r"\\[^a-zA-Z\d\s]",
    # A link takes balanced brackets, but not the punctuation or markdown that follows it.
    r"(?:https?://|\b[a-zA-Z]{2,12}://|\bwww\.)(?:\([^\s()]*\)|[^\s()<>|`]|\|(?!\|))+(?<![.,;:!?*~\"'\]।])",
    r"(?<![\w.+-])[a-zA-Z\d][\w.+-]*+@[\w-]+(?:\.[\w-]+)*",
    rf"(?<![\w.-])[a-zA-Z\d][\w-]*+(?:\.[\w-]++)+(?<=\.(?:{_FILE_OR_SITE_ENDINGS}))(?:/[\w/?=&%#-]*)?",
    r"(?:[@#]\w+)+",
    r"(?<![^\s(])/[a-zA-Z][\w/-]*",  # slash commands and paths
    r"(?<![\p{L}\p{M}\d])[a-zA-Z0-9]++(?:_[a-zA-Z0-9]+)+",  # handles and identifiers
    r"\p{Sc}[0-9]+(?:[.,][0-9]+)*[a-zA-Z]*",
    r"(?<![a-zA-Z\d])[a-zA-Z]*+[0-9]++(?:[.,:/+-][0-9]+)+(?:%|(?:[ap]m|[a-zA-Z])\b)?",  # 19:30, 7.3b
    r"(?<![a-zA-Z\d])(?=[a-zA-Z\d]{0,40}[0-9]{5}|[a-zA-Z\d]{41})[a-zA-Z\d]+",  # codes, and mashed keys
    # Words with letters that the model has never read: Çağla, 東京.
    r"(?<![a-zA-Z])[a-zA-Z]*+(?:[\p{L}--[a-zA-Z\p{Devanagari}]][a-zA-Z\p{M}]*)+",
    r"[\p{Co}\p{Cs}]",
)

_DECORATION = regex.compile("|".join(_DECORATIONS), regex.V1)
PROTECTED = regex.compile("|".join((*_DECORATIONS, *_THINGS)), regex.V1)
_SIGN_OF_A_SPAN = re.compile(r"[^a-zA-Z\u0900-\u0964 ,.?!']|\.\S|[xX]D|[a-zA-Z]{41}")
_NUMERIC = regex.compile(r"<t:|\p{Sc}|\d")
_NAMING = regex.compile(r"<[@#]|[@#]|[\p{L}\p{M}\d_]+$")


def is_plain(text: str) -> bool:
    """Words and simple punctuation, as most chat is: no span or markdown need be looked for."""
    return not _SIGN_OF_A_SPAN.search(text)


def kind_of(span: str) -> Kind:
    if span.startswith("```") or _DECORATION.fullmatch(span):
        return Kind.DECORATION
    return Kind.NUMBER if _NUMERIC.match(span) else Kind.NAME if _NAMING.match(span) else Kind.THING


def free_placeholder(kind: Kind, taken: Container[str]) -> str:
    """One of that kind, or else any. Empty when all are taken."""
    return next((placeholder for placeholder in kind + Kind.THING + PLACEHOLDERS if placeholder not in taken), "")


def map_prose(text: str, change: Callable[[str], str]) -> str:
    """Apply `change` to the stretches between protected spans."""
    pieces: list[str] = []
    position = 0
    for span in PROTECTED.finditer(text):
        pieces += change(text[position : span.start()]), span[0]
        position = span.end()
    return "".join(pieces) + change(text[position:])


def placeholders_in(text: str) -> list[str]:
    return [] if text.isascii() else [character for character in text if character in PLACEHOLDERS]
