"""The archive's people. `{person}` is an id, or a name that fits one person."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import RedirectResponse

from whowhere_core.archive.videos import Label
from whowhere_core.paging import Page, Paging
from whowhere_core.people import erasure, profiles
from whowhere_core.people.profiles import PeopleFilter, PersonAppearance, Profile, Reason
from whowhere_core.people.roster import PersonSummary, successor
from whowhere_gateway.dependencies import ContextDep, PagingDep

router = APIRouter(prefix="/people", tags=["people"])


class PeopleQuery(Paging, PeopleFilter):
    pass


@router.get("")
def list_people(context: ContextDep, query: Annotated[PeopleQuery, Query()]) -> Page[PersonSummary]:
    return profiles.list_people(context, query, query)


@router.get(
    "/{person}",
    response_model=Profile,
    responses={307: {"description": "The id was merged into another."}},
)
def get_person(context: ContextDep, person: str, collection: Label | None = None) -> Any:
    with context.database.read() as session:
        if heir := successor(session, person):
            return RedirectResponse(heir)  # Not permanent: a merge can be undone.
    return profiles.profile(context, person, collection)


@router.get("/{person}/appearances")
def list_appearances(context: ContextDep, person: str, paging: PagingDep) -> Page[PersonAppearance]:
    return profiles.list_appearances(context, person, paging)


@router.get("/{person}/evidence")
def list_evidence(context: ContextDep, person: str, paging: PagingDep) -> Page[Reason]:
    """Why this name: the captions with their frames, and then each link from those."""
    return profiles.list_reasons(context, person, paging)


@router.delete("/{person}")
def erase_person(context: ContextDep, person: str) -> erasure.Erased:
    """Remove their name, captions, vectors, examples and pictures for good. It cannot be undone."""
    return erasure.erase(context, person)
