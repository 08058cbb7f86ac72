"""Copying an embedded archive, whole, to PostgreSQL and its file store."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Table, func, select, sql

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.profile import has_profile
from whowhere_core.archive.schema import all_tables
from whowhere_core.errors import ConflictError

_BATCH_ROWS = 2000
_SQLITE_COUNTERS = sql.table("sqlite_sequence", sql.column("name"), sql.column("seq"))


def copy_archive(source: ArchiveContext, target: ArchiveContext) -> None:
    """The source stays as it is. A copy that is cut short leaves no rows, and can be run again."""
    # Writing in both keeps the source still, and keeps anyone from starting on the target.
    with source.database.write() as origin, target.database.write() as destination:
        if has_profile(destination):
            raise ConflictError("The database holds an archive already. Move into an empty one.")
        if source.files.url != target.files.url:
            for key in source.files:
                target.files.copy_in(key, Path(source.files.location(key)))
        copy_tables(origin.connection(), destination.connection(), all_tables().sorted_tables)


def copy_tables(origin: Connection, destination: Connection, tables: Sequence[Table]) -> None:
    """Replace the rows of `tables`, given parents first, between either kind of database."""
    for table in reversed(tables):
        destination.execute(table.delete())
    for table in tables:
        _copy_rows(origin, destination, table)
        if table.autoincrement_column is not None:
            _set_counter(destination, table, max(_counter(c, table) for c in (origin, destination)))


def _copy_rows(origin: Connection, destination: Connection, table: Table) -> None:
    """A row may point at a later row of its own table, so those links are made afterwards."""
    links = [key.parent for key in table.foreign_keys if key.column.table is table]
    unlinked = dict.fromkeys(column.name for column in links)
    streamed = select(table).execution_options(yield_per=_BATCH_ROWS)
    for rows in origin.execute(streamed).mappings().partitions(_BATCH_ROWS):
        destination.execute(table.insert(), [dict(row) | unlinked for row in rows])
    for link in links:
        for row in origin.execute(select(table).where(link.is_not(None))).mappings():
            same = [column == row[column] for column in table.primary_key]
            destination.execute(table.update().where(*same).values({link: row[link]}))


def _counter(connection: Connection, table: Table) -> int:
    """The last id given out. New ones go on from it, so that none comes to mean something else."""
    last = [connection.scalar(select(func.max(table.autoincrement_column)))]
    if connection.dialect.name == "postgresql":
        last.append(connection.scalar(select(func.pg_sequence_last_value(_sequence(table)))))
    elif table.dialect_options["sqlite"]["autoincrement"]:
        row = _SQLITE_COUNTERS.c
        last.append(connection.scalar(select(row.seq).where(row.name == table.name)))
    return max(filter(None, last), default=0)


def _set_counter(connection: Connection, table: Table, last: int) -> None:
    if last and connection.dialect.name == "postgresql":
        connection.execute(select(func.setval(_sequence(table), last)))
    elif last and table.dialect_options["sqlite"]["autoincrement"]:
        connection.execute(_SQLITE_COUNTERS.delete().filter_by(name=table.name))
        connection.execute(_SQLITE_COUNTERS.insert().values(name=table.name, seq=last))


def _sequence(table: Table) -> ColumnElement[str]:
    assert table.autoincrement_column is not None
    return func.pg_get_serial_sequence(table.name, table.autoincrement_column.name)
