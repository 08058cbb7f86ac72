"""Copying an embedded archive, whole, to PostgreSQL and its file store."""

from pathlib import Path

from sqlalchemy import Connection, Table, func, select, text

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.profile import has_profile
from whowhere_core.archive.schema import all_tables
from whowhere_core.errors import ConflictError

_BATCH_ROWS = 2000


def copy_archive(source: ArchiveContext, target: ArchiveContext) -> None:
    """The source stays as it is. A copy that is cut short leaves no rows, and can be run again."""
    tables = all_tables().sorted_tables
    # Writing in both keeps the source still, and keeps anyone from starting on the target.
    with source.database.write() as origin, target.database.write() as destination:
        if has_profile(destination):
            raise ConflictError("The database holds an archive already. Move into an empty one.")
        if source.files.url != target.files.url:
            for key in source.files:
                target.files.copy_in(key, Path(source.files.location(key)))
        for table in reversed(tables):
            destination.execute(table.delete())  # Rows that a migration put there.
        for table in tables:
            _copy_rows(origin.connection(), destination.connection(), table)
            _copy_counter(origin.connection(), destination.connection(), table)


def _copy_rows(origin: Connection, destination: Connection, table: Table) -> None:
    """A row may point at a later row of its own table, so those links are made afterwards."""
    links = [key.parent for key in table.foreign_keys if key.column.table is table]
    unlinked = dict.fromkeys(column.name for column in links)
    for rows in origin.execute(select(table)).mappings().partitions(_BATCH_ROWS):
        destination.execute(table.insert(), [dict(row) | unlinked for row in rows])
    for link in links:
        for row in origin.execute(select(table).where(link.is_not(None))).mappings():
            same = [column == row[column] for column in table.primary_key]
            destination.execute(table.update().where(*same).values({link: row[link]}))


def _copy_counter(origin: Connection, destination: Connection, table: Table) -> None:
    """New ids go on from the last one given out, so that a client's cursor stays good."""
    if (column := table.autoincrement_column) is None:
        return
    last = origin.scalar(select(func.max(column)))
    if table.dialect_options["sqlite"]["autoincrement"]:
        counter = text("SELECT seq FROM sqlite_sequence WHERE name = :name")
        last = origin.scalar(counter, {"name": table.name})
    if last:
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        destination.execute(select(func.setval(sequence, last)))
