"""Shots by person, place, words on screen and picture."""

from typing import Annotated

import fastapi
from fastapi import APIRouter, Form, UploadFile

from whowhere_core.search import shots
from whowhere_core.search.query import Query, Results
from whowhere_gateway.dependencies import ContextDep

router = APIRouter(tags=["search"])

QueryDep = Annotated[Query, fastapi.Query()]


@router.get("/search")
def search(context: ContextDep, query: QueryDep) -> Results:
    """One row a shot, best first."""
    return shots.search(context, query)


@router.post("/search")
def search_by_picture(
    context: ContextDep,
    query: QueryDep,
    file: UploadFile,
    of: Annotated[shots.Subject | None, Form()] = None,
) -> Results:
    """Shots with the picture's face or, if it has none or `of` says so, its place.

    The picture is not kept.
    """
    picture = shots.Picture(file.filename or "The picture", file.file.read(), of)
    return shots.search(context, query, picture)
