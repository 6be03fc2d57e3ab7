"""When two messages count as the same, so that a correction of one applies to the other."""

import re

from khichdi.model.spans import map_prose

# Markdown stays, or the correction of an open sentence would give away a spoiler.
_PUNCTUATION = re.compile(r"""[.,!?;:"“”…।॥()–—-]""")
_APOSTROPHE = re.compile("['‘’]")


def phrase_key(message: str) -> str:
    """Without letter case, punctuation and spacing, except inside links, code and numbers."""
    return " ".join(map_prose(message, lambda prose: _PUNCTUATION.sub(" ", _APOSTROPHE.sub("", prose.lower()))).split())
