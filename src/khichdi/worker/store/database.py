"""The connection to SQLite or PostgreSQL, kept at the newest schema."""

import asyncio
import functools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from sqlalchemy import Connection, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session, sessionmaker

from khichdi.errors import KhichdiError
from khichdi.worker.store.tables import OPERATOR, VAULTS, Fact, Server
from khichdi.worker.vault import KEY_FILE, Vault

SCHEMA = "0001"
_MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCK = 0x6B686963
_SQLITE_PRAGMAS = (
    "busy_timeout=15000",
    "journal_mode=WAL",
    "synchronous=NORMAL",
    "foreign_keys=ON",
    "secure_delete=ON",
)

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


class Database:
    def __init__(self, url: str, vault: Vault) -> None:
        self.vault = vault
        try:
            parsed = make_url(url)
            self._is_sqlite = parsed.get_backend_name() == "sqlite"
            parsed = parsed if self._is_sqlite else parsed.set(drivername="postgresql+psycopg")
            self.engine = create_engine(parsed, hide_parameters=True, pool_pre_ping=not self._is_sqlite)
        except (ArgumentError, ValueError):
            raise KhichdiError("KHICHDI_DATABASE_URL must be a sqlite:/// or postgresql:// URL.") from None
        except ModuleNotFoundError:
            raise KhichdiError("PostgreSQL needs its driver: install khichdi with the `postgresql` extra.") from None
        VAULTS[self.engine.dialect] = vault
        if self._is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        self._readers = sessionmaker(self.engine)
        self._writers = sessionmaker(self.engine.execution_options(writes=True), expire_on_commit=False)
        self._thread = ThreadPoolExecutor(1, "store")
        try:
            self._prepare()
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise KhichdiError(f"The database cannot be opened ({cause}); check KHICHDI_DATABASE_URL.") from None

    def read(self) -> Session:
        return self._readers()

    @contextmanager
    def write(self) -> Iterator[Session]:
        with self._writers.begin() as session:
            yield session

    def ask(
        self, query: Callable[Arguments, Answer], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> asyncio.Future[Answer]:
        """Run `query` off the event loop. Queries run in the order in which they were asked."""
        return asyncio.get_running_loop().run_in_executor(self._thread, functools.partial(query, *args, **kwargs))

    def close(self) -> None:
        self._thread.shutdown()
        self.engine.dispose()

    def _prepare(self) -> None:
        with self.engine.connect() as connection:
            is_current = _schema_of(connection) == SCHEMA
        if not is_current:
            with self.write() as session:
                if not self._is_sqlite:
                    session.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
                _migrate(session.connection())
                if not session.get(Fact, "key"):
                    session.add(Fact(name="key", value=self.vault.identity))
                    session.add(Server(id=OPERATOR, owners_trust=True))
        with self.read() as session:
            if session.get_one(Fact, "key").value != self.vault.identity:
                raise KhichdiError(
                    f"This store has another key: restore its {KEY_FILE}, or set KHICHDI_SECRET_KEY to that key."
                )


def _schema_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def _migrate(connection: Connection) -> None:
    from alembic import command, config, util  # slow to import, and seldom needed

    configuration = config.Config(attributes={"connection": connection})
    configuration.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(configuration, "head")
    except util.CommandError:
        raise KhichdiError("This store was written by a newer khichdi: upgrade this one to open it.") from None


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # transactions are begun below, not by the driver
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A reader that turns writer fails at once, whatever the busy timeout, so writers say so first.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")
