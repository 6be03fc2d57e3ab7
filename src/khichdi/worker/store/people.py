"""What people have chosen for themselves, in every server."""

from sqlalchemy import delete, select

from khichdi.worker.store.database import Database
from khichdi.worker.store.tables import OptOut, Reader


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    def opted_out(self) -> set[int]:
        with self._database.read() as session:
            return set(session.scalars(select(OptOut.user_id)))

    def set_opt_out(self, user_id: int, is_out: bool) -> None:
        with self._database.write() as session:
            if is_out:
                session.merge(OptOut(user_id=user_id))
            else:
                session.execute(delete(OptOut).where(OptOut.user_id == user_id))

    def language(self, user_id: int) -> str:
        with self._database.read() as session:
            return reader.language if (reader := session.get(Reader, user_id)) else "en"

    def set_language(self, user_id: int, language: str) -> None:
        with self._database.write() as session:
            if language == "en":
                session.execute(delete(Reader).where(Reader.user_id == user_id))
            else:
                session.merge(Reader(user_id=user_id, language=language))
