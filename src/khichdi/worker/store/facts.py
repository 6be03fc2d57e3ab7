"""Named values, and leases that lapse unless renewed."""

import time

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError

from khichdi.worker.store.database import Database
from khichdi.worker.store.tables import Fact

RETRAINING_LEASE = "retraining lease"
RETRAINING_REQUEST = "retraining request"
RETRAINING_OUTCOME = "retraining outcome"


class Facts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str | None:
        with self._database.read() as session:
            is_live = Fact.expires_at.is_(None) | (Fact.expires_at > time.time())
            return session.scalar(select(Fact.value).where(Fact.name == name, is_live))

    def set(self, name: str, value: str) -> None:
        with self._database.write() as session:
            session.merge(Fact(name=name, value=value))

    def request_retraining(self) -> None:
        self.set(RETRAINING_REQUEST, str(time.time()))

    def clear(self, name: str, value: str) -> bool:
        """Whether it had that value. Of several who try at once, one is told so."""
        with self._database.write() as session:
            return bool(session.scalar(delete(Fact).where(Fact.name == name, Fact.value == value).returning(Fact.name)))

    def lease(self, name: str, holder: str, seconds: float) -> bool:
        """Take or renew the lease, unless another holds it."""
        try:
            with self._database.write() as session:
                held = session.get(Fact, name, with_for_update=True)
                if held and held.value != holder and (held.expires_at or 0) > time.time():
                    return False
                # Not `merge`, whose own look-up could find, and overwrite, a rival's new row.
                held = held or Fact(name=name, value=holder)
                held.value, held.expires_at = holder, time.time() + seconds
                session.add(held)
        except IntegrityError:
            return False
        return True
