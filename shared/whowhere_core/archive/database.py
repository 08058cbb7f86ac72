"""The SQL database: SQLite or PostgreSQL, with many readers and one writer at a time on both."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from typing import Any

from filelock import FileLock
from sqlalchemy import (
    JSON,
    URL,
    Connection,
    DateTime,
    Dialect,
    Engine,
    MetaData,
    Text,
    TypeDecorator,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import DeclarativeBase, Session

from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.errors import InvalidInputError, UnavailableError
from whowhere_core.extras import import_extra

_WRITER_LOCK = int.from_bytes(b"whowher")


def new_id() -> str:
    return secrets.token_hex(8)


def now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so both databases hold UTC without one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map = {str: Text, datetime: UtcDateTime, dict[str, Any]: JSON}


class Database:
    def __init__(self, settings: ArchiveSettings) -> None:
        self.is_sqlite = settings.database_url is None
        self._lock: FileLock | None = None
        self._reader: Engine
        if settings.database_url:
            self.engine = _postgresql_engine(settings.database_url.get_secret_value())
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
        else:
            try:
                settings.archive.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                why = f"The folder {settings.archive} cannot be made: {error.strerror}."
                raise UnavailableError(why) from error
            self.engine = self._reader = _sqlite_engine(str(settings.sqlite_path))
            self._lock = FileLock(settings.sqlite_path.with_suffix(".lock"))

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view, which never waits for a writer. Nothing is committed."""
        with Session(self._reader, autoflush=False) as session:
            yield session

    @contextmanager
    def write(self, *, alone: bool = True) -> Iterator[Session]:
        """Commits at the end. Other writers wait, so run no model inside it and do not nest it.

        What it reads is therefore still true when it commits, and ids grow in commit order.
        Blind updates of single rows need not be `alone`, and on PostgreSQL then do not wait.
        """
        with (
            self._turn(),
            self.engine.connect() as connection,
            Session(connection, expire_on_commit=False, join_transaction_mode="control_fully") as s,
        ):
            self._begin_writing(connection, alone=alone)
            yield s
            s.commit()
            connection.commit()

    @contextmanager
    def alter(self) -> Iterator[Connection]:
        """A write transaction in which a table may be rebuilt without losing its children."""
        with self._turn(), self.engine.connect() as connection:
            driver = connection.connection.driver_connection
            if isinstance(driver, sqlite3.Connection):
                driver.execute("PRAGMA foreign_keys=OFF")
            self._begin_writing(connection, alone=True)
            connection.detach()
            yield connection
            if self.is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise UnavailableError("The change would leave rows without their parents.")
            connection.commit()

    def purge(self, *, rewrite: bool = True) -> None:
        """After a deletion has committed: drop the old copies of rows that the database keeps.

        Only rewriting it drops the last of them. That takes as long as a copy, and others wait.
        """
        with self._turn(), self.engine.connect() as connection:
            driver = connection.connection.driver_connection
            if isinstance(driver, sqlite3.Connection):
                if rewrite:
                    driver.execute("VACUUM")
                driver.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            elif rewrite:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql("VACUUM (FULL, ANALYZE)")

    def close(self) -> None:
        self.engine.dispose()

    def _turn(self) -> AbstractContextManager[object]:
        # SQLite's own lock does not cover checkpoints, and before 3.51.3 one that races a write
        # can corrupt the file.
        return self._lock.acquire(poll_interval=0.005) if self._lock else nullcontext()

    def _begin_writing(self, connection: Connection, *, alone: bool) -> None:
        connection.execution_options(writing=True).begin()
        if alone and not self.is_sqlite:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})")


def _postgresql_engine(url: str) -> Engine:
    import_extra("psycopg", "distributed")
    try:
        return create_engine(
            make_url(url).set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            max_overflow=40,
            hide_parameters=True,
            connect_args={"connect_timeout": 10},
        )
    except (ArgumentError, ValueError):
        raise InvalidInputError("WHOWHERE_DATABASE_URL is not a postgresql:// address.") from None


def _sqlite_engine(path: str) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=path),
        max_overflow=-1,
        hide_parameters=True,
        connect_args={"isolation_level": None, "timeout": 30},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        writing = connection.get_execution_options().get("writing")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine
