"""Corrections: filed, reviewed, looked up, trained on and deleted."""

import secrets
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, case, delete, func, insert, select, update

from khichdi.errors import KhichdiError
from khichdi.model.corpora import fingerprint
from khichdi.model.languages import IN_DEVANAGARI, LANGUAGE_NAMES, may_be_in
from khichdi.model.phrases import phrase_key
from khichdi.worker.store.database import Database
from khichdi.worker.store.servers import ensure_server, revise_phrasebooks
from khichdi.worker.store.tables import OPERATOR, Correction, Fact, Origin, Server, State

MAX_PENDING = 1_000
MAX_PENDING_BY_ONE = 100
MAX_WORD_CHARACTERS = 60
MAX_EXAMPLE_CHARACTERS = 300
MAX_TEXT_CHARACTERS = 10_000

_ROWS_PER_WRITE = 2_000
_IMPORT_SECONDS = 6 * 3600
_COUNTS = Correction.import_id.is_(None) | Correction.import_id.not_in(select(Fact.name))
_APPROVED = _COUNTS & (Correction.state == State.APPROVED)
TEXT_LIMITS = {
    "source": MAX_TEXT_CHARACTERS,
    "target": MAX_TEXT_CHARACTERS,
    "word": MAX_WORD_CHARACTERS,
    "meaning": MAX_WORD_CHARACTERS,
    "example": MAX_EXAMPLE_CHARACTERS,
    "example_translation": MAX_EXAMPLE_CHARACTERS,
}


class Standing(StrEnum):
    """Whether a correction can train the model, or why not."""

    TRAINS = "Can train the model"
    PENDING = "Awaiting review"
    REJECTED = "Rejected"
    FROM_CHAT = "Only chat text, which Discord does not let bots train on"
    UNTRUSTED = "From a server that the bot's owner has not trusted"


class Corrections:
    def __init__(self, database: Database) -> None:
        self._database = database

    def digest(self, source: str, language: str) -> bytes:
        return self._database.vault.digest(f"{language} {phrase_key(source)}")

    def file(self, correction: Correction) -> Correction:
        self._complete(correction)
        with self._database.write() as session:
            ensure_server(session, correction.server_id)
            if correction.state is State.PENDING:
                pending = (Correction.server_id == correction.server_id) & (Correction.state == State.PENDING)
                authors = Counter(session.scalars(select(Correction.author_id).where(pending)))
                if authors.total() >= MAX_PENDING or authors[correction.author_id] >= MAX_PENDING_BY_ONE:
                    raise KhichdiError("Too many corrections await review: try again once those have been seen.")
            else:
                revise_phrasebooks(session, [correction.server_id])
            correction.is_announced = correction.server_id == OPERATOR
            session.add(correction)
            return correction

    def get(self, correction_id: int, server_id: int) -> Correction:
        with self._database.read() as session:
            return _pending(session.get(Correction, correction_id), server_id)

    def decide(self, correction_id: int, server_id: int | None, state: State, **edits: str) -> Correction:
        """Only the operator passes no server, and may decide for any."""
        with self._database.write() as session:
            correction = _pending(session.get(Correction, correction_id, with_for_update=True), server_id)
            for field, text in edits.items():
                setattr(correction, field, text)
            self._complete(correction)
            correction.state, correction.is_announced = state, correction.server_id == OPERATOR
            revise_phrasebooks(session, [correction.server_id])
            return correction

    def pending(self, server_id: int | None, limit: int = MAX_PENDING) -> list[Correction]:
        chosen = select(Correction).where(Correction.state == State.PENDING).order_by(Correction.id).limit(limit)
        with self._database.read() as session:
            return list(session.scalars(chosen if server_id is None else chosen.filter_by(server_id=server_id)))

    def unannounced(self) -> list[Correction]:
        with self._database.read() as session:
            return list(session.scalars(select(Correction).filter_by(is_announced=False).order_by(Correction.id)))

    def mark_announced(self, correction: Correction) -> None:
        with self._database.write() as session:
            unchanged = update(Correction).filter_by(id=correction.id, state=correction.state)
            session.execute(unchanged.values(is_announced=True))
            card = {"card_channel_id": correction.card_channel_id, "card_id": correction.card_id}
            session.execute(update(Correction).filter_by(id=correction.id).values(card))

    def phrases(self, server_id: int) -> dict[bytes, str]:
        """Approved translations by the digest of their source. The latest wins."""
        chosen = select(Correction.source_digest, Correction.target).where(_APPROVED, Correction.server_id == server_id)
        with self._database.read() as session:
            return {digest: target for digest, target in session.execute(chosen.order_by(Correction.id)) if digest}

    def words(self, server_id: int) -> list[tuple[str, str, str]]:
        """Each approved word as its meaning's language, the word and the meaning, oldest first."""
        chosen = select(Correction.language, Correction.word, Correction.meaning).where(_APPROVED, Correction.has_word)
        with self._database.read() as session:
            return list(session.execute(chosen.filter_by(server_id=server_id).order_by(Correction.id)))

    def approved(self, server_id: int | None) -> Iterator[Correction]:
        chosen = (
            select(Correction).where(_APPROVED).order_by(Correction.id).execution_options(yield_per=_ROWS_PER_WRITE)
        )
        with self._database.read() as session:
            yield from session.scalars(chosen if server_id is None else chosen.filter_by(server_id=server_id))

    def trainable(self, includes_chat: bool) -> list[Correction]:
        chosen = select(Correction).join(Server).where(_COUNTS, _standing(includes_chat) == Standing.TRAINS.name)
        with self._database.read() as session:
            return list(session.scalars(chosen.order_by(Correction.id)))

    def census(self, server_id: int | None, includes_chat: bool) -> dict[Standing, int]:
        standing = _standing(includes_chat).label("standing")
        counted = (
            select(standing, func.count()).select_from(Correction).join(Server).where(_COUNTS).group_by("standing")
        )
        with self._database.read() as session:
            counts = session.execute(counted if server_id is None else counted.where(Server.id == server_id))
            found = dict(counts.all())
        return {each: found.get(each.name, 0) for each in Standing}

    def of_person(self, user_id: int) -> list[Correction]:
        with self._database.read() as session:
            return list(session.scalars(select(Correction).where(_concerns(user_id)).order_by(Correction.id)))

    def delete_person(self, user_id: int) -> list[Correction]:
        return self._delete(_concerns(user_id))

    def withdraw(self, server_id: int, text: str) -> list[Correction]:
        """Delete the server's approved corrections of this message, or of this word."""
        key = phrase_key(text)
        matching = [
            each.id for each in self.approved(server_id) if key and key in map(phrase_key, (each.source, each.word))
        ]
        return self._delete(Correction.id.in_(matching))

    def import_all(self, rows: Sequence[dict[str, str]], server_id: int) -> int:
        """Add approved corrections, all or none, and return how many were new.

        Rows go in a few at a time, so that the bot never waits long to write. One last write makes them count.
        """
        name = f"import {secrets.token_hex(8)}"
        known = {(each.language, *(getattr(each, field) for field in TEXT_LIMITS)) for each in self.approved(server_id)}
        fresh = {
            key: row for row in rows if (key := (row["language"], *map(row.__getitem__, TEXT_LIMITS))) not in known
        }
        with self._database.write() as session:
            ensure_server(session, server_id)
            session.add(Fact(name=name, value="unfinished", expires_at=time.time() + _IMPORT_SECONDS))
        shared = {"server_id": server_id, "author_id": OPERATOR, "state": State.APPROVED}
        shared |= {"import_id": name, "is_announced": True, "created_at": time.time()}
        new = list(fresh.values())
        for start in range(0, len(new), _ROWS_PER_WRITE):
            values = [
                row | shared | self._derived(row) | {"origin": Origin(row["origin"])}
                for row in new[start : start + _ROWS_PER_WRITE]
            ]
            with self._database.write() as session:
                session.connection().execute(insert(Correction), values)
        with self._database.write() as session:
            session.execute(delete(Fact).where(Fact.name == name))
            revise_phrasebooks(session, [server_id])
        return len(new)

    def purge(self, rejected_before: float) -> None:
        """Delete old rejected corrections, and what an interrupted import left."""
        abandoned = (Fact.value == "unfinished") & (Fact.expires_at < time.time())
        with self._database.write() as session:
            session.execute(
                delete(Correction).filter_by(state=State.REJECTED).where(Correction.created_at < rejected_before)
            )
            session.execute(delete(Correction).where(Correction.import_id.in_(select(Fact.name).where(abandoned))))
            session.execute(delete(Fact).where(abandoned))

    def _complete(self, correction: Correction) -> None:
        texts = {field: getattr(correction, field).strip() for field in TEXT_LIMITS}
        check_texts(texts, correction.language)
        for field, value in (texts | self._derived(texts | {"language": correction.language})).items():
            setattr(correction, field, value)

    def _derived(self, row: dict[str, str]) -> dict[str, Any]:
        digest = self.digest(row["source"], row["language"]) if row["source"] else None
        return {"source_digest": digest, "has_word": bool(row["word"])}

    def _delete(self, condition: ColumnElement[bool]) -> list[Correction]:
        with self._database.write() as session:
            deleted = list(session.scalars(select(Correction).where(condition)))
            session.execute(delete(Correction).where(condition))
            revise_phrasebooks(session, {correction.server_id for correction in deleted})
            return deleted


def check_texts(texts: dict[str, str], language: str) -> None:
    for field, limit in TEXT_LIMITS.items():
        if len(texts[field]) > limit:
            raise KhichdiError(f"The {field.replace('_', ' ')} is longer than {limit:,} characters.")
    for given, needed, missing in (
        ("source", "target", "The sentence has no translation."),
        ("target", "source", "The translation has no sentence."),
        ("word", "meaning", "The word has no meaning."),
        ("meaning", "word", "The meaning has no word."),
        ("example", "word", "The example has no word."),
        ("example_translation", "example", "The example's translation has no example."),
    ):
        if texts[given] and not texts[needed]:
            raise KhichdiError(missing)
    if not texts["source"] and not texts["word"]:
        raise KhichdiError("Nothing was changed: correct the translation, or give a word and its meaning.")
    for given, translated in (("source", "target"), ("word", "meaning"), ("example", "example_translation")):
        if fingerprint(texts[given]) != fingerprint(texts[translated]) and not may_be_in(language, texts[translated]):
            script = "Devanagari" if language in IN_DEVANAGARI else "Latin letters"
            raise KhichdiError(f"A translation into {LANGUAGE_NAMES[language]} needs {script}: is the language right?")


def _pending(correction: Correction | None, server_id: int | None) -> Correction:
    if not correction or server_id not in (None, correction.server_id):
        raise KhichdiError("That correction is gone: its author may have deleted it.")
    if correction.state is not State.PENDING:
        raise KhichdiError(f"That correction has already been {correction.state}.")
    return correction


def _concerns(user_id: int) -> ColumnElement[bool]:
    return (Correction.author_id == user_id) | (Correction.speaker_id == user_id)


def _standing(includes_chat: bool) -> ColumnElement[str]:
    reasons = {
        Standing.PENDING: Correction.state == State.PENDING,
        Standing.REJECTED: Correction.state == State.REJECTED,
        Standing.FROM_CHAT: (Correction.origin == Origin.CHAT) & ~Correction.has_word & (not includes_chat),
        Standing.UNTRUSTED: ~func.coalesce(Server.owners_trust, Server.is_managed_by_owner),
    }
    return case(*((holds, standing.name) for standing, holds in reasons.items()), else_=Standing.TRAINS.name)
