"""Each server's approved corrections and glossary, in memory, and the step that applies them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from khichdi.model.corpora import fingerprint
from khichdi.model.detection import Detector
from khichdi.model.glossary import Glossary, Term
from khichdi.model.languages import LANGUAGE_NAMES
from khichdi.model.learning.material import main_meaning, words_in
from khichdi.model.messages import Request, Translation
from khichdi.model.reading import source_language
from khichdi.worker.store import Store
from khichdi.worker.store.tables import OPERATOR


class _Phrasebook(NamedTuple):
    revision: int
    phrases: dict[bytes, str]
    glossaries: dict[str, Glossary]
    """By target language."""


class Phrasebooks:
    def __init__(self, store: Store, detector: Detector) -> None:
        self._store = store
        self._detector = detector
        self._books: dict[int, _Phrasebook] = {}
        self.taught_words: frozenset[str] = frozenset()
        """What the serving model has learnt."""

    def refresh(self, server_ids: Sequence[int] = (OPERATOR,)) -> None:
        """Load what has changed. It reads the store, so it blocks."""
        version = self._store.versions.serving()
        taught_words = frozenset(version.taught_words.split() if version else ())
        current = self._books if taught_words == self.taught_words else {}
        revisions = self._store.servers.phrasebook_revisions()
        books = {}
        for server_id in revisions.keys() & set(server_ids):
            book = current.get(server_id)
            if not book or book.revision != revisions[server_id]:
                phrases = self._store.corrections.phrases(server_id)
                book = _Phrasebook(revisions[server_id], phrases, self._glossaries(server_id, taught_words))
            books[server_id] = book
        self._books, self.taught_words = books, taught_words

    def apply(self, request: Request, server_id: int = OPERATOR) -> Request | Translation:
        """The approved translation if there is one, or else the request with the terms that it needs."""
        if not (book := self._books.get(server_id)):
            return request
        if book.phrases and (text := book.phrases.get(self._store.corrections.digest(request.text, request.target))):
            if fingerprint(text) == fingerprint(request.text):  # a way to say "leave this alone"
                return Translation(request.text, request.target, 1.0)
            return Translation(text, source_language(request, self._detector), 1.0, is_translated=True, is_sure=True)
        terms = book.glossaries[request.target].terms_in(request.text)
        return replace(request, terms=terms) if terms else request

    def _glossaries(self, server_id: int, taught_words: frozenset[str]) -> dict[str, Glossary]:
        """An approved word stands in its language's until the model has learnt it. Names stand in all."""
        terms: dict[str, list[Term]] = {language: [] for language in LANGUAGE_NAMES}
        for language, word, meaning in self._store.corrections.words(server_id):
            if language != "en" or taught_words.isdisjoint(words_in(word)):
                terms[language].append(Term(word, main_meaning(meaning)))
        for term in self._store.terms.of(server_id):
            for language in ["en"] if term.rendering else terms:
                terms[language].append(term)
        return {language: Glossary(own) for language, own in terms.items()}
