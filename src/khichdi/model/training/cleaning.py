"""Making corpus rows look like what the model is served, and like what it should answer."""

import html
import re
from collections import Counter
from collections.abc import Iterable

from khichdi.model.abuse import invented_abuse
from khichdi.model.corpora import Pair, fingerprint
from khichdi.model.languages import IN_DEVANAGARI, has_devanagari
from khichdi.model.notation import tidy
from khichdi.model.romanise import ASCII_DIGITS, romanise
from khichdi.model.spans import PROTECTED, free_placeholder, kind_of

_DEBRIS = re.compile(r"\bhttps? ?:? ?/\S*(?: ?/\S*)*|\bpic\.twitter\S*|^RT ?:|-[LR][SR]B-|^[-:,*\s]+")
_SPLIT_CONTRACTION = re.compile(r"(?<=\w) ?' ?(?=(?:s|t|m|d|ll|re|ve)\b)| (?=n't\b)")
_SPLIT_TIME = re.compile(r"(?<=\d) : (?=\d\d)")
_PADDED_BRACKET = re.compile(r"(?<=\() +| +(?=\))")
_BARE_CONTRACTION = re.compile(r"\b(do|does|did|is|was|are|have|has|could|would|should|ca)nt\b", re.IGNORECASE)
# Some references spell these out, and the model would do so too, even inside "RTX".
_SPELT_OUT = {
    short: re.compile(rf"\b(?:{long})\b", re.IGNORECASE)
    for short, long in {
        "lol": r"laugh(?:ing|s)? out loud!?|lots of laugh\w*",
        "rt": r"re-?tweet",
        "rofl": r"rolling on (?:the )?floor,? laughing",
        "lmao": r"laugh(?:ing)? my ass off",
    }.items()
}
_SHORTHAND = re.compile(r"\b(?:[b-df-hj-np-tv-z]+|(?:nh|rh|gy|kr|tm|sm|pt|bt|mt|mj)[a-z]+)\b")
_MID_SENTENCE_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z]+")
_LOWER_CASE_WORD = re.compile(r"\b[a-z]{2,}\b")
_NUMBER = re.compile(r"\d+")
_LONGEST_RATIO = 1.9
_RATIO_SLACK_CHARACTERS = 10


def clean(pair: Pair, target_language: str = "en") -> Pair | None:
    """Tidy both sides and swap shared protected spans for placeholders. None if the row is unfit."""
    source, target = _with_placeholders(_detokenise(pair.source), _detokenise(pair.target))
    if (target_language in IN_DEVANAGARI) != has_devanagari(target):
        return None
    target = _BARE_CONTRACTION.sub(r"\1n't", target)
    for short in _SPELT_OUT.keys() & re.findall("[a-z]+", source.lower()):
        target = _SPELT_OUT[short].sub(short, target)
    if target.isupper():
        target = target.lower()
    shorter, longer = sorted(len(fingerprint(romanise(side))) for side in (source, target))
    is_lopsided = not shorter or longer > _LONGEST_RATIO * shorter + _RATIO_SLACK_CHARACTERS
    invents_number = not set(_NUMBER.findall(target)) <= set(_NUMBER.findall(source))
    # "das" may become "10", but a row with other numbers on each side is misaligned.
    if is_lopsided or (invents_number and _NUMBER.search(source)):
        return None
    return None if invented_abuse(source, target) else Pair(source, target)


def answers_in_shorthand(pair: Pair, target_language: str) -> bool:
    """The model should read "nhi kr rha", but write "nahi kar raha"."""
    if target_language != "hi-Latn":
        return False
    return not set(_SHORTHAND.findall(pair.target.lower())) <= set(_SHORTHAND.findall(pair.source.lower()))


class Truecaser:
    """Restores the capitals of names in references that were published in lower case."""

    _AGREEMENT = 0.85

    def __init__(self, texts: Iterable[str]) -> None:
        forms = Counter(word for text in texts if not text.islower() for word in _MID_SENTENCE_WORD.findall(text))
        totals = Counter[str]()
        for form, count in forms.items():
            totals[form.lower()] += count
        self._forms = {
            form.lower(): form
            for form, count in forms.items()
            if count > 1 and count >= self._AGREEMENT * totals[form.lower()]
        }

    def __call__(self, text: str) -> str:
        return _LOWER_CASE_WORD.sub(lambda match: self._forms.get(match[0], match[0]), text)


def _detokenise(text: str) -> str:
    text = _DEBRIS.sub("", tidy(html.unescape(text).translate(ASCII_DIGITS).replace("|", "।" * (not text.isascii()))))
    text = _SPLIT_CONTRACTION.sub(lambda match: match[0].strip(), text)
    text = _PADDED_BRACKET.sub("", _SPLIT_TIME.sub(":", text))
    return text.replace('"', "") if text.count('"') % 2 else text


def _with_placeholders(source: str, target: str) -> Pair:
    """A span that only one side has is cut out."""
    ours, theirs = ([match[0].lower() for match in PROTECTED.finditer(text)] for text in (source, target))
    if not ours and not theirs:
        return Pair(source.strip(), target.strip())
    shared = [span for span in ours if ours.count(span) == theirs.count(span) == 1]
    placeholders: dict[str, str] = {}
    for span in shared:
        placeholders[span] = free_placeholder(kind_of(span), placeholders.values())

    def replace(text: str) -> str:
        return tidy(
            PROTECTED.sub(
                lambda match: placeholders.get(match[0].lower()) or (match[0] if _NUMBER.search(match[0]) else " "),
                text,
            )
        )

    return Pair(replace(source), replace(target))
