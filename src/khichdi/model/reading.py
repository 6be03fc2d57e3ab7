"""Deciding which sentences of a message need translating. It needs the detector, but no model."""

from collections.abc import Sequence
from dataclasses import dataclass

from khichdi.model.detection import Detector, Odds
from khichdi.model.glossary import Glossary
from khichdi.model.markup import Document, Sentence
from khichdi.model.messages import UNKNOWN_LANGUAGE, Request, Translation
from khichdi.model.romanise import DEVANAGARI_WORD

# How likely Hindi must be to translate a sentence, to do so beside one that is surely Hindi, and
# to be sure. Chosen on dev sets.
_LIKELY = 0.5
_POSSIBLE = 0.1
_SURE = 0.8


@dataclass(frozen=True, slots=True)
class Reading:
    request: Request
    document: Document
    hindi: list[Sentence]
    language: str
    certainty: float

    @property
    def is_surely_hindi(self) -> bool:
        return bool(self.hindi) and self.certainty >= _SURE

    def untouched(self) -> Translation:
        return Translation(self.request.text, self.language, self.certainty)


def read(requests: Sequence[Request], detector: Detector) -> list[Reading]:
    documents = [Document(request.text, Glossary(request.terms)) for request in requests]
    # A glossary term is hidden from the model, but may be what shows that a sentence is Hindi.
    odds = iter(detector([sentence.wording for document in documents for sentence in document.sentences]))
    return [
        _decide(request, document, {sentence: next(odds) for sentence in document.sentences})
        for request, document in zip(requests, documents, strict=True)
    ]


def _decide(request: Request, document: Document, odds: dict[Sentence, Odds]) -> Reading:
    if not odds:
        return Reading(request, document, [], UNKNOWN_LANGUAGE, 1.0)
    size = sum(len(sentence.text) for sentence in odds)
    overall = Odds(*(sum(odds[s][index] * len(s.text) for s in odds) / size for index in range(len(Odds._fields))))
    is_devanagari = any(DEVANAGARI_WORD.search(sentence.text) for sentence in odds)
    certainty = 1.0 if request.is_hindi else max(sentence.hindi for sentence in odds.values())

    # One Hindi-looking sentence in a Punjabi message is Punjabi.
    if certainty >= _LIKELY and (request.is_hindi or overall.hindi > overall.marathi + overall.other):
        least = _POSSIBLE if certainty >= _SURE else _LIKELY
        if hindi := [sentence for sentence in odds if 1 - odds[sentence].english >= least]:
            return Reading(request, document, hindi, "hi" if is_devanagari else "hi-Latn", certainty)
    marathi = "mr" if is_devanagari else UNKNOWN_LANGUAGE
    certainty, language = max((overall.english, "en"), (overall.marathi, marathi), (overall.other, UNKNOWN_LANGUAGE))
    return Reading(request, document, [], language, min(certainty, 1.0))
