"""Servers' glossaries."""

from sqlalchemy import func, select

from khichdi.errors import KhichdiError
from khichdi.model.glossary import MAX_TERM_WORDS, Term, term_key
from khichdi.worker.store.database import Database
from khichdi.worker.store.servers import ensure_server, revise_phrasebooks
from khichdi.worker.store.tables import GlossaryEntry

MAX_TERMS = 2_000


class Terms:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, server_id: int) -> list[Term]:
        with self._database.read() as session:
            entries = select(GlossaryEntry.text, GlossaryEntry.rendering).where(GlossaryEntry.server_id == server_id)
            return sorted((Term(*entry) for entry in session.execute(entries)), key=lambda term: term.text.lower())

    def put(self, server_id: int, term: Term) -> None:
        """It replaces a term that differs only in spelling."""
        if not 1 <= len(term_key(term.text)) <= MAX_TERM_WORDS:
            raise KhichdiError(f"A term has 1 to {MAX_TERM_WORDS} words, in Latin letters or Devanagari.")
        with self._database.write() as session:
            ensure_server(session, server_id)
            digest = self._digest(term.text)
            session.merge(GlossaryEntry(server_id=server_id, digest=digest, text=term.text, rendering=term.rendering))
            if (session.scalar(select(func.count()).where(GlossaryEntry.server_id == server_id)) or 0) > MAX_TERMS:
                raise KhichdiError(f"The glossary is full, at {MAX_TERMS:,} terms: remove one first.")
            revise_phrasebooks(session, [server_id])

    def remove(self, server_id: int, text: str) -> None:
        with self._database.write() as session:
            if not (entry := session.get(GlossaryEntry, (server_id, self._digest(text)))):
                raise KhichdiError("The glossary has no such term: `/glossary list` shows what it has.")
            session.delete(entry)
            revise_phrasebooks(session, [server_id])

    def _digest(self, text: str) -> bytes:
        return self._database.vault.digest(" ".join(term_key(text)))
