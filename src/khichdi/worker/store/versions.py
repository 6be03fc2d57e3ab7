"""Which retrained models exist, and the one pointer that says which of them serves."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, undefer

from khichdi.errors import KhichdiError
from khichdi.worker.store.database import Database
from khichdi.worker.store.tables import Decision, Fact, Run, Version

BASE = "base"
_POINTER = "serving version"


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def serving(self) -> Version | None:
        """None while the base model serves."""
        with self._database.read() as session:
            return _serving(session)

    def all(self, with_corrections: bool = False) -> list[Version]:
        """Newest first."""
        versions = select(Version).order_by(Version.created_at.desc())
        with self._database.read() as session:
            return list(
                session.scalars(versions.options(undefer(Version.correction_ids)) if with_corrections else versions)
            )

    def promote(self, version: Version | None) -> None:
        with self._database.write() as session:
            if version:
                session.add(version)
            session.merge(Fact(name=_POINTER, value=version.name if version else BASE))

    def roll_back(self) -> str:
        """Serve the version before the present one, or the base model, and return its name."""
        with self._database.write() as session:
            if not (serving := _serving(session)):
                raise KhichdiError("The base model is serving, so there is nothing to roll back.")
            serving.is_rolled_back = True
            session.execute(update(Run).filter_by(version=serving.name).values(decision=Decision.ROLLED_BACK))
            earlier = select(Version.name).filter_by(is_rolled_back=False, base_digest=serving.base_digest)
            name = session.scalar(earlier.order_by(Version.created_at.desc()).limit(1)) or BASE
            session.merge(Fact(name=_POINTER, value=name))
            return name

    def forget(self, names: list[str]) -> None:
        with self._database.write() as session:
            session.execute(delete(Version).where(Version.name.in_(names)))


def _serving(session: Session) -> Version | None:
    return session.scalar(select(Version).join(Fact, Fact.value == Version.name).where(Fact.name == _POINTER))
