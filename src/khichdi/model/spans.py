"""Spans of a message that are never translated, and the placeholders that stand in for them."""

import regex

# Private-use characters: single tokens to the model, and protected when a user types one.
PLACEHOLDERS = "".join(chr(0xE000 + index) for index in range(8))

_EMOJI_PART = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\p{So}"
_DECORATIONS = (
    r"<a?:\w+:\d+>",
    r"[#*0-9]\ufe0f?\u20e3",
    rf"[{_EMOJI_PART}][{_EMOJI_PART}\u200d\ufe0e\ufe0f\U000e0020-\U000e007f]*",
    r"(?<!\w):[A-Za-z0-9_+-]{2,40}:",
    r"¯\\?_\(ツ\)_/¯",
    r"\((?=[^\s()]{0,12}[_^°•ω▽])(?![^\s()]{0,12}[a-z]{2})[^\s()]{2,12}\)[^\s.,!?]?(?![^\s.,!?])",  # (^_^)b
    r"(?<![^\s.,!?])(?:</?3+|[:;=]['-]?(?:[()]+|[DPpOo3/|*])|[xX]D+|[-^>ToO;*]_+[-^<ToO;*]|\^\^)(?![^\s.,!?])",
)
_THINGS = (
    r"(?<!`)(?P<ticks>`{1,2})(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`)",
    r"</[\w -]{1,100}:\d+>",
    r"<[^\s<>]{1,2000}>",  # mentions, timestamps, links without a preview, tags
    r"\\[^\w\s]|\\_",
    # A link takes balanced brackets, but not the punctuation or markdown that follows it.
    r"\b(?:[a-zA-Z]{2,12}://|www\.)(?:\([^\s()]*\)|[^\s()<>|`])+(?<![.,;:!?*~\"'\]।])",
    r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*",
    r"(?<![\w.-])[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|gg|in|dev|py|js|ts|exe|txt|pdf|png|jpg|zip|json|mp[34])\b(?:/[\w/?=&%#-]*)?",
    r"(?:[@#]\w+)+",
    r"(?<![^\s(])/[a-zA-Z][\w/-]*",  # slash commands and paths
    r"(?<![\p{L}\p{M}\d])[a-zA-Z0-9]+(?:_[a-zA-Z0-9]+)+",  # handles and identifiers
    r"\p{Sc}\d+(?:[.,]\d+)*[a-zA-Z]*",
    r"(?<![a-zA-Z\d])[a-zA-Z]*\d+(?:[.,:/+-]\d+)+[a-zA-Z%]*|\d{5,}",
    # Words with letters that the model has never read: Çağla, 東京.
    r"(?<![a-zA-Z])[a-zA-Z]*(?:[[\p{L}\p{Co}]--[a-zA-Z\p{Devanagari}]][a-zA-Z\p{M}]*)+",
)

DECORATION = regex.compile("|".join(_DECORATIONS), regex.V1)
PROTECTED = regex.compile("|".join((*_DECORATIONS, *_THINGS)), regex.V1)
