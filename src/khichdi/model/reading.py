"""Deciding which sentences of a message need translating. It needs the detector, but no model."""

from collections.abc import Sequence
from dataclasses import dataclass

from khichdi.model.detection import Detector, Odds
from khichdi.model.glossary import Glossary
from khichdi.model.languages import UNKNOWN_LANGUAGE, has_devanagari, hindi_code
from khichdi.model.markup import Document, Sentence
from khichdi.model.messages import Request, Translation

# How likely Hindi or Marathi must be to translate a sentence, to do so beside one that surely is,
# and to be sure. Chosen on dev sets.
_LIKELY = 0.5
_POSSIBLE = 0.1
_SURE = 0.8


@dataclass(frozen=True, slots=True)
class Reading:
    request: Request
    document: Document
    foreign: list[Sentence]
    """Those that are in one of our languages, but not in the target."""
    language: str
    certainty: float

    @property
    def is_sure(self) -> bool:
        return self.certainty >= _SURE

    def untouched(self) -> Translation:
        return Translation(self.request.text, self.language, self.certainty)


def read(requests: Sequence[Request], detector: Detector) -> list[Reading]:
    documents = [
        Document(request.text, Glossary(request.terms), into_english=request.target == "en") for request in requests
    ]
    # A glossary term is hidden from the model, but may be what shows that a sentence is Hindi.
    odds = iter(detector([sentence.wording for document in documents for sentence in document.sentences]))
    return [
        _decide(request, document, {sentence: next(odds) for sentence in document.sentences})
        for request, document in zip(requests, documents, strict=True)
    ]


def source_language(request: Request, detector: Detector) -> str:
    """Of a text that somebody has translated, which is Hindi if the detector sees nothing else to translate."""
    [reading] = read([request], detector)
    return reading.language if reading.foreign else hindi_code(request.text)


def _decide(request: Request, document: Document, odds: dict[Sentence, Odds]) -> Reading:
    if not odds:
        return Reading(request, document, [], UNKNOWN_LANGUAGE, 1.0)
    language, certainty = (request.source, 1.0) if request.source else _identify(odds)
    if language == UNKNOWN_LANGUAGE:
        return Reading(request, document, [], language, certainty)

    def language_of(sentence: Sentence) -> str:
        if language == "en" or 1 - odds[sentence].english < (_POSSIBLE if certainty >= _SURE else _LIKELY):
            return "en"
        return "mr" if language == "mr" else hindi_code(sentence.text)

    foreign = [sentence for sentence in odds if language_of(sentence) != request.target]
    return Reading(request, document, foreign, language, certainty)


def _identify(odds: dict[Sentence, Odds]) -> tuple[str, float]:
    """A message is Hindi or Marathi if any sentence is. Marathi counts only in Devanagari."""
    size = sum(len(sentence.text) for sentence in odds)
    english = hindi = marathi = likeliest = 0.0
    for sentence, chances in odds.items():
        share, our_marathi = len(sentence.text) / size, chances.marathi * has_devanagari(sentence.text)
        english += share * chances.english
        hindi += share * chances.hindi
        marathi += share * our_marathi
        likeliest = max(likeliest, chances.hindi + our_marathi)
    other = 1 - english - hindi - marathi
    # One Hindi-looking sentence in a Punjabi message is Punjabi.
    if likeliest >= _LIKELY and hindi + marathi > other:
        return "mr" if marathi > hindi else hindi_code("".join(each.text for each in odds)), min(likeliest, 1.0)
    return ("en", min(english, 1.0)) if english > other else (UNKNOWN_LANGUAGE, min(other, 1.0))
