"""Queues of what an editor should look at."""

from fastapi import APIRouter

from whowhere_core.paging import Page
from whowhere_core.people import review
from whowhere_core.people.profiles import PeopleFilter, list_people
from whowhere_core.people.review import Duplicate, Question
from whowhere_core.people.roster import PersonSummary
from whowhere_gateway.dependencies import ContextDep, PagingDep

router = APIRouter(prefix="/review", tags=["review"])


@router.get("/unnamed")
def unnamed_people(context: ContextDep, paging: PagingDep) -> Page[PersonSummary]:
    """The longest on screen first."""
    return list_people(context, PeopleFilter(named=False), paging)


@router.get("/doubtful")
def doubtful_names(context: ContextDep, paging: PagingDep) -> Page[Question]:
    """Names that were given on thin evidence, the thinnest first."""
    return review.doubtful_names(context, paging)


@router.get("/suggestions")
def suggestions(context: ContextDep, paging: PagingDep) -> Page[Question]:
    """Unnamed faces and voices that may be a known person's, the likeliest first."""
    return review.suggestions(context, paging)


@router.get("/duplicates")
def likely_duplicates(context: ContextDep, paging: PagingDep) -> Page[Duplicate]:
    """Pairs with one face, and then pairs with one name."""
    return review.likely_duplicates(context, paging)
