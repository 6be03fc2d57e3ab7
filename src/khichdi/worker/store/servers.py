"""Servers' and channels' settings."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from khichdi.worker.store.database import Database
from khichdi.worker.store.tables import OPERATOR, Channel, Server


class Servers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Server]:
        with self._database.read() as session:
            return list(session.scalars(select(Server).where(Server.id != OPERATOR).order_by(Server.id)))

    def get(self, server_id: int) -> Server:
        """A server that has never changed a setting has the defaults, and no row."""
        with self._database.read() as session:
            return session.get(Server, server_id) or Server(id=server_id)

    def change(self, server_id: int, **changes: Any) -> Server:
        with self._database.write() as session:
            server = ensure_server(session, server_id)
            for name, value in changes.items():
                setattr(server, name, value)
            return server

    def channels(self) -> list[Channel]:
        with self._database.read() as session:
            return list(session.scalars(select(Channel)))

    def change_channel(self, server_id: int, channel_id: int, **changes: Any) -> Channel:
        with self._database.write() as session:
            ensure_server(session, server_id)
            channel = session.get(Channel, channel_id) or Channel(id=channel_id, server_id=server_id)
            for name, value in changes.items():
                setattr(channel, name, value)
            session.add(channel)
            return channel

    def mark_presence(self, present: Collection[int], absent: Collection[int]) -> None:
        with self._database.write() as session:
            for server in session.scalars(select(Server).where(Server.left_at.is_not(None))):
                if server.id in present:
                    server.left_at = None
            for server_id in absent:
                gone = update(Server).where(Server.id == server_id, Server.left_at.is_(None))
                session.execute(gone.values(left_at=time.time()))

    def delete_departed(self, before: float) -> None:
        """Everything of a server's goes with its row."""
        with self._database.write() as session:
            session.execute(delete(Server).where(Server.left_at < before))

    def phrasebook_revisions(self) -> dict[int, int]:
        with self._database.read() as session:
            revised = select(Server.id, Server.phrasebook_revision).where(Server.phrasebook_revision > 0)
            return dict(session.execute(revised).all())


def ensure_server(session: Session, server_id: int) -> Server:
    if not (server := session.get(Server, server_id)):
        session.add(server := Server(id=server_id))
        session.flush()
    return server


def revise_phrasebooks(session: Session, server_ids: Collection[int]) -> None:
    """Tells every process that holds these servers' corrections and terms to load them again."""
    revised = update(Server).where(Server.id.in_(server_ids))
    session.execute(revised.values(phrasebook_revision=Server.phrasebook_revision + 1))
