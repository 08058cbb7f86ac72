"""Bringing a database to this release's tables."""

import pkgutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import MetaData, inspect

import whowhere_core
from whowhere_core.archive.database import Base, Database
from whowhere_core.errors import ConflictError

MIGRATIONS = Path(__file__).with_name("migrations")


def all_tables() -> MetaData:
    """Each package of the core declares its own in a module named `tables`."""
    for package in pkgutil.iter_modules(whowhere_core.__path__, "whowhere_core."):
        if package.ispkg and find_spec(f"{package.name}.tables"):
            import_module(f"{package.name}.tables")
    return Base.metadata


def latest_revision() -> str:
    """A migration's file starts with its revision, so Alembic need not load to tell."""
    return max(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def current_revision(database: Database) -> str | None:
    with database.read() as session:
        connection = session.connection()
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def migrate(database: Database) -> None:
    """All or nothing, and safe when several processes start together."""
    revision = current_revision(database)
    if revision == latest_revision():
        return
    if revision and revision > latest_revision():
        raise ConflictError("This archive was written by a newer whowhere. Upgrade to open it.")

    from alembic import command
    from alembic.config import Config

    with database.alter() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
