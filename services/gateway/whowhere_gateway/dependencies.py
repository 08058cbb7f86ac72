"""What routes are given."""

from typing import Annotated

from fastapi import Depends, Query, Request

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.paging import MAX_LIMIT, MAX_OFFSET, Paging


async def _context(request: Request) -> ArchiveContext:
    context: ArchiveContext = request.app.state.context
    return context


async def _paging(
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 100,
    offset: Annotated[int, Query(ge=0, le=MAX_OFFSET)] = 0,
) -> Paging:
    return Paging(limit=limit, offset=offset)


ContextDep = Annotated[ArchiveContext, Depends(_context)]
PagingDep = Annotated[Paging, Depends(_paging)]
