"""Messages such as "haan bhai", which nobody needs translated."""

import re

from khichdi.model.glossary import term_key
from khichdi.model.spans import PROTECTED

_FILLER = frozenset(
    term_key(
        """
        haan han ha haa hn hanji haanji ji jee hmm hm hmmm acha accha achha acchha achcha thik theek thk sahi ok okay
        okk k hai h he bhai bhaiya bhaii bro yaar yar yr arre are arey arrey abe abey oye oy oh ohh wah waah vah
        lol lmao haha hahaha hehe na nahi nhi nahin bas chalo chal bilkul to toh re be
        """
    )
)
_MAX_WORDS = 4
_STRETCHED = re.compile(r"([a-z])\1{2,}", re.IGNORECASE)


def is_filler(message: str) -> bool:
    words = term_key(_STRETCHED.sub(r"\1", PROTECTED.sub(" ", message)))
    return len(words) <= _MAX_WORDS and _FILLER.issuperset(words)
