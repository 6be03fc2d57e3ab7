"""Discord markdown taken apart into sentences to translate and everything else, and put back.

Each protected span is first replaced by one private-use character, its mask. So is each spoiler,
link label and struck-out stretch, whose inside is parsed separately: moving a word across their
edge would change the message. What is left is cut into sentences. Emphasis on a few words stays in
its sentence, so that the sentence is translated whole.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import regex

from khichdi.model.emphasis import EMPHASIS, Emphasis, strip_emphasis
from khichdi.model.glossary import Glossary
from khichdi.model.sentences import MAX_WORDS, MAX_WORDS_INTO_OTHERS, split_sentences
from khichdi.model.spans import PLACEHOLDERS, PROTECTED, Kind, free_placeholder, is_plain, kind_of

MAX_NESTING = 8

_FIRST_MASK = 0xF0000
_MASKS = r"\U000f0000-\U000ffffd"
_MASK = regex.compile(f"[{_MASKS}]")
_MASK_RUN = regex.compile(f"[{_MASKS}](?: *[{_MASKS}])*")
_LETTER = regex.compile(r"\p{L}")
_STRAY_SYMBOLS = regex.compile(
    rf"""{EMPHASIS.pattern}|[^\p{{L}}\p{{M}}\p{{Cf}}0-9०-९\s{_MASKS}.,!?;:'"‘’“”()&%+/=…।॥॰–—-]"""
)
_PLAIN_PHRASE = regex.compile(r"[\p{L}\p{M}0-9' -]{1,60}")
_ENCLOSED = regex.compile(
    rf"(?P<open>\|\||~~)(?P<inside>.+?)(?P<close>(?P=open))"
    rf"|(?P<open>\[)(?P<inside>[^\[\]\n]+)(?P<close>\]\([{_MASKS}][^()\n]*\))",
    regex.DOTALL,
)
_HEADING = regex.compile(r"(?<!-)# +$")
# A line break with the next line's quote, heading or list marks, and a speaker's name.
_LINE_START = regex.compile(
    r"((?:\A|[\n\r\v\f\x85\u2028\u2029])\s*(?:(?:>>>|>|-#|#{1,3}|[-*•]|\d{1,4}[.)]) +)*(?:[A-Z]\w*:(?: +|$))?)"
)


@dataclass(frozen=True, eq=False, slots=True)
class Sentence:
    text: str
    """What the model is given: no markup, and a placeholder for each run of protected spans."""
    wording: str
    """What the detector is given: the same, with the terms that a glossary renders spelt out."""
    emphases: tuple[Emphasis, ...]
    wants_full_stop: bool
    masked: str
    masks: dict[str, str]
    """What each placeholder stands for."""


Part = str | Sentence


class Document:
    def __init__(self, message: str, glossary: Glossary | None = None, into_english: bool = True) -> None:
        self._into_english = into_english
        self._max_words = MAX_WORDS if into_english else MAX_WORDS_INTO_OTHERS
        self.sentences: list[Sentence] = []
        self._hidden: list[list[Part]] = []
        self._kinds: dict[str, Kind] = {}
        self._renderings: dict[str, str] = {}
        self._terms: dict[int, str] = {}
        is_simple = is_plain(message)
        masked = message if is_simple else PROTECTED.sub(self._mask_span, message)
        if glossary:
            masked = glossary.substitute(masked, self._mask_term)
        if is_simple and not self._hidden:
            self._parts = self._line(split_sentences(message, self._max_words), ends_line=True)
        else:
            self._parts = self._parse(masked, depth=0)

    def render(self, translations: Mapping[Sentence, str]) -> str:
        """The message with these sentences replaced. With none, it is the message, byte for byte."""

        def join(parts: list[Part]) -> str:
            return "".join(part if isinstance(part, str) else sentence(part) for part in parts)

        def sentence(part: Sentence) -> str:
            if part not in translations:
                return part.masked
            filled = translations[part].translate(str.maketrans(part.masks))
            return _MASK.sub(lambda mask: self._renderings.get(mask[0], mask[0]), filled)

        def unmask(mask: regex.Match[str]) -> str:
            parts = self._hidden[ord(mask[0]) - _FIRST_MASK]
            # A lone part is the user's own text, in which nothing is a mask.
            return join(parts) if len(parts) == 1 else _MASK.sub(unmask, join(parts))

        return _MASK.sub(unmask, join(self._parts))

    def _mask(self, *parts: Part) -> str:
        self._hidden.append(list(parts))
        return chr(_FIRST_MASK + len(self._hidden) - 1)

    def _mask_span(self, span: regex.Match[str]) -> str:
        mask = self._mask(span[0])
        self._kinds[mask] = kind_of(span[0])
        return mask

    def _mask_term(self, written: str, rendering: str) -> str:
        mask = self._mask(written)
        self._renderings[mask] = self._mask(rendering)
        if rendering == written or rendering[0].isupper():
            self._kinds[mask] = Kind.NAME
        if rendering != written:
            self._terms[ord(mask)] = written
        return mask

    def _parse(self, masked: str, depth: int) -> list[Part]:
        def enclose(match: regex.Match[str]) -> str:
            inside = self._parse(match["inside"], depth + 1) if depth < MAX_NESTING else [match["inside"]]
            return self._mask(match["open"], *inside, match["close"])

        def enclose_unless_plain(match: regex.Match[str]) -> str:
            return match[0] if _PLAIN_PHRASE.fullmatch(match["inside"]) else enclose(match)

        masked = EMPHASIS.sub(enclose_unless_plain, _ENCLOSED.sub(enclose, masked))
        parts: list[Part] = []
        _, *pieces = _LINE_START.split(masked)
        for marks, line in zip(pieces[::2], pieces[1::2], strict=True):
            parts += marks, *self._line(self._split(line), ends_line=depth == 0 and not _HEADING.search(marks))
        return parts

    def _line(self, sentences: Iterable[str], ends_line: bool) -> list[Part]:
        *cut, last = sentences
        parts = [part for text in cut for part in self._sentence(text, ends_line=False)]
        return parts + self._sentence(last, ends_line)

    def _split(self, line: str) -> Iterator[str]:
        """Sentences, cut again wherever they would run out of placeholders."""
        for text in split_sentences(line, self._max_words):
            sentence = _STRAY_SYMBOLS.sub(lambda match: match[0] if match["open"] else self._mask(match[0]), text)
            cuts = [run.start() for run in _MASK_RUN.finditer(sentence)][len(PLACEHOLDERS) :: len(PLACEHOLDERS)]
            yield from (sentence[start:end] for start, end in pairwise([0, *cuts, len(sentence)]))

    def _sentence(self, text: str, ends_line: bool) -> list[Part]:
        if not _LETTER.search(text.translate(self._terms) if self._terms else text):
            return [text]
        start, end = 0, len(text)
        while text[start].isspace() or self._kinds.get(text[start]) is Kind.DECORATION:
            start += 1
        while text[end - 1].isspace() or text[end - 1] in ",:;" or self._is_detachable(text[end - 1]):
            end -= 1
        masked = text[start:end]
        plain, emphases = strip_emphasis(masked)
        masks: dict[str, str] = {}

        def stand_in(run: regex.Match[str]) -> str:
            placeholder = free_placeholder(self._kinds.get(run[0][0], Kind.THING), masks)
            masks[placeholder] = run[0]
            return placeholder

        sentence = Sentence(
            text=_MASK_RUN.sub(stand_in, plain),
            wording=plain.translate(self._terms) if self._terms else plain,
            emphases=emphases,
            wants_full_stop=masked[-1] in ".।॥" or (ends_line and not text[end:].strip()),
            masked=masked,
            masks=masks,
        )
        self.sentences.append(sentence)
        return [text[:start], sentence, text[end:]]

    def _is_detachable(self, character: str) -> bool:
        """Hindi and Marathi end on the verb, so the spans that follow it need not travel through the model."""
        if not self._into_english:
            return self._kinds.get(character) is Kind.DECORATION
        return bool(_MASK.match(character)) and character not in self._renderings
