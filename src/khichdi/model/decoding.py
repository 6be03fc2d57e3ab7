"""Sentences through the model: a quick try, a check, and other ways for those that fail it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import regex

from khichdi.model.checks import LITERAL, Fault, find_faults, repair
from khichdi.model.codec import Codec
from khichdi.model.engines.search import Engine, Search
from khichdi.model.languages import IN_DEVANAGARI
from khichdi.model.romanise import ASCII_DIGITS, romanise
from khichdi.model.spans import PLACEHOLDERS, Kind, free_placeholder

QUICK = Search(beams=2)
CAREFUL = Search(beams=5, hypotheses=5, no_repeated_ngrams=4)

# The model is never given markup, so any that it writes is invented.
_MARKUP = regex.compile(rf"[*_~|`<>@#\\\[\]\ufffd\p{{Cc}}[\p{{Co}}--[{PLACEHOLDERS}]]]", regex.V1)
_AT_PLACEHOLDERS = re.compile(f"([{PLACEHOLDERS}])")


class Draft(NamedTuple):
    text: str
    mean_log_probability: float
    tokens: int
    faults: set[Fault]


class Decoder:
    def __init__(self, codec: Codec, engine: Engine) -> None:
        self._codec = codec
        self.engine = engine

    def decode(self, sentences: Sequence[str], target: str) -> dict[str, Draft]:
        drafts = self._attempt(list(dict.fromkeys(sentences)), target, QUICK)
        for retry, cures in (
            (self._carefully, set(Fault)),
            (self._with_literals_hidden, {Fault.LITERALS}),
            (self._around_placeholders, {Fault.PLACEHOLDERS}),
        ):
            failed = [sentence for sentence, draft in drafts.items() if draft.faults & cures]
            for sentence, draft in retry(failed, target).items():
                if len(draft.faults) < len(drafts[sentence].faults):
                    drafts[sentence] = draft
        return {
            sentence: draft._replace(text=repair(sentence, draft.text)) if draft.faults else draft
            for sentence, draft in drafts.items()
        }

    def _attempt(self, sentences: list[str], target: str, search: Search) -> dict[str, Draft]:
        """For each sentence, the likeliest of the hypotheses that have the fewest faults."""
        if not sentences:
            return {}
        results = self.engine.generate([self._codec.source_tokens(text, target) for text in sentences], search)
        best = {}
        for sentence, hypotheses in zip(sentences, results, strict=True):
            drafts = []
            for tokens, score in hypotheses:
                text = " ".join(_MARKUP.sub(" ", self._codec.read(tokens, sentence)).split())
                # The scripts share a vocabulary, and a word sometimes comes out in the wrong one.
                text = text if target in IN_DEVANAGARI else romanise(text)
                drafts.append(Draft(text, score, len(tokens), find_faults(sentence, text)))
            best[sentence] = min(drafts, key=lambda draft: len(draft.faults))
        return best

    def _carefully(self, sentences: list[str], target: str) -> dict[str, Draft]:
        return self._attempt(sentences, target, CAREFUL)

    def _with_literals_hidden(self, sentences: list[str], target: str) -> dict[str, Draft]:
        hidden = {sentence: _hide_literals(sentence) for sentence in sentences}
        drafts = self._carefully([text for text, _ in hidden.values()], target)
        return {
            sentence: _checked(sentence, drafts[text], drafts[text].text.translate(literals))
            for sentence, (text, literals) in hidden.items()
        }

    def _around_placeholders(self, sentences: list[str], target: str) -> dict[str, Draft]:
        split = {sentence: [piece.strip() for piece in _AT_PLACEHOLDERS.split(sentence)] for sentence in sentences}
        worded = [piece for pieces in split.values() for piece in pieces if any(map(str.isalpha, piece))]
        drafts = self._attempt(worded, target, QUICK)
        return {
            sentence: _checked(
                sentence,
                min((drafts[piece] for piece in pieces if piece in drafts), key=lambda d: d.mean_log_probability),
                " ".join(drafts[piece].text if piece in drafts else piece for piece in pieces if piece),
            )
            for sentence, pieces in split.items()
            if any(piece in drafts for piece in pieces)
        }


def _checked(sentence: str, draft: Draft, text: str) -> Draft:
    return draft._replace(text=text, faults=find_faults(sentence, text))


def _hide_literals(sentence: str) -> tuple[str, dict[int, str]]:
    """The sentence with placeholders for its literals, and the table that puts them back."""
    literals: dict[str, str] = {}

    def hide(literal: re.Match[str]) -> str:
        kind = Kind.NUMBER if literal[0].isdigit() else Kind.NAME
        if placeholder := free_placeholder(kind, sentence + "".join(literals)):
            literals[placeholder] = literal[0]
        return placeholder or literal[0]

    return LITERAL.sub(hide, sentence.translate(ASCII_DIGITS)), str.maketrans(literals)
