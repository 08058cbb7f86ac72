"""Every list is given a page at a time."""

from typing import Any, Generic, TypeVar

from pydantic import ConfigDict, Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from whowhere_core.values import Record

T = TypeVar("T")
MAX_LIMIT = 1000
MAX_OFFSET = 2**31 - 1


class Page(Record, Generic[T]):
    # Pydantic would look for docstrings at each line that says `Page[X]`, and can fail there.
    model_config = ConfigDict(use_attribute_docstrings=False)

    results: list[T]
    total: int = Field(description="On all pages.")


class Paging(Record):
    limit: int = Field(100, ge=1, le=MAX_LIMIT)
    offset: int = Field(0, ge=0, le=MAX_OFFSET)

    def fetch(self, session: Session, query: Select[Any]) -> tuple[list[Any], int]:
        """This page of an ordered query for one entity, and the count of all its rows."""
        total = session.scalar(select(func.count()).select_from(query.order_by(None).subquery()))
        return list(session.scalars(query.limit(self.limit).offset(self.offset))), total or 0
