"""Prints the operations that the migrations lack, as a start for the next one.

python -m whowhere_core.archive.migrations.draft
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext

from whowhere_core.archive.database import Database
from whowhere_core.archive.schema import all_tables, migrate
from whowhere_core.archive.settings import ArchiveSettings


def missing_operations(database: Database) -> str:
    """Empty when the migrated database has just the tables that the code declares."""
    with database.read() as session:
        context = MigrationContext.configure(session.connection())
        operations = produce_migrations(context, all_tables()).upgrade_ops
    if operations is None or operations.is_empty():
        return ""
    code = render_python_code(operations)
    return code.replace("whowhere_core.archive.database.UtcDateTime", "sa.DateTime")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        empty = Database(ArchiveSettings(archive=Path(folder), database_url=None))
        migrate(empty)
        print(missing_operations(empty))
