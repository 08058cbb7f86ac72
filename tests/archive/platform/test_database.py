from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.archive.conftest import on_both_databases
from whowhere_core.archive.migrations.draft import missing_operations
from whowhere_core.archive.tables import Property


@on_both_databases
def test_the_migrations_make_the_tables_that_the_code_declares(context):
    assert missing_operations(context.database) == ""


@on_both_databases
def test_writers_that_read_first_lose_no_update(context):
    def count(_):
        with context.database.write() as session:
            row = session.get(Property, "count") or Property(name="count", value="0")
            row.value = str(int(row.value) + 1)
            session.add(row)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(20)))

    with context.database.read() as session:
        assert session.get(Property, "count").value == "20"


@on_both_databases
def test_a_write_that_fails_leaves_nothing(context):
    def fail():
        with context.database.write() as session:
            session.add(Property(name="half", value="done"))
            session.flush()
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail()

    with context.database.read() as session:
        assert session.get(Property, "half") is None


def test_a_deleted_row_is_not_left_in_the_files(context):
    with context.database.write() as session:
        session.add(Property(name="guest", value="Marchetti"))
    with context.database.write() as session:
        session.delete(session.get(Property, "guest"))

    context.database.purge()

    files = context.settings.archive.glob("archive.*")
    assert not any(b"Marchetti" in path.read_bytes() for path in files)
