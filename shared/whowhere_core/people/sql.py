"""Reading and writing rows by the thousand."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Executable, insert
from sqlalchemy.orm import Session

from whowhere_core.archive.database import Base

T = TypeVar("T")


def batches(values: Iterable[T]) -> Iterator[list[T]]:
    """Few enough for one `IN`."""
    remaining = iter(values)
    while batch := list(islice(remaining, 5000)):
        yield batch


def fetch(session: Session, query: Executable) -> Sequence[Any]:
    """Plain rows, past the ORM, which would take several times as long."""
    return session.connection().execute(query).all()


def insert_rows(session: Session, table: type[Base], rows: list[dict[str, Any]]) -> None:
    if rows:
        session.connection().execute(insert(table), rows)
