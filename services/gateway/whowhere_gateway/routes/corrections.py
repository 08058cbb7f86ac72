"""Decisions about people and videos. Each answers with the decision, whose id undoes it."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BaseModel, ConfigDict, Field

from whowhere_core.archive.videos import Label
from whowhere_core.paging import MAX_LIMIT, MAX_OFFSET, Page
from whowhere_core.people import corrections, decisions, protection
from whowhere_core.people.corrections import Moment
from whowhere_core.people.decisions import DecisionView
from whowhere_gateway.dependencies import ContextDep, PagingDep

router = APIRouter(tags=["corrections"])


class _Request(BaseModel):
    # With a misspelt member ignored, a request would decide something else.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Renaming(_Request):
    name: Label
    collection: Label | None = None
    """The only collection in which the name applies."""
    namesake: bool = False
    """Someone else has this name, and is not this person."""


class Merging(_Request):
    into: Label


class Distinction(_Request):
    other: Label


class Faces(_Request):
    appearances: list[Moment] = Field(min_length=1, max_length=MAX_LIMIT)


class Splitting(Faces):
    name: Label | None = None


class Confirmation(_Request):
    appearances: list[Moment] = Field([], max_length=MAX_LIMIT)


class ProtectedSpan(_Request):
    start_ms: int = 0
    end_ms: int | None = None


@router.post("/people/{person}/rename")
def rename_person(context: ContextDep, person: str, body: Renaming) -> DecisionView:
    """Name or rename someone, across the archive."""
    return corrections.rename(context, person, **dict(body))


@router.post("/people/{person}/merge")
def merge_people(context: ContextDep, person: str, body: Merging) -> DecisionView:
    """`other_id` is the person who remains."""
    return corrections.merge(context, person, body.into)


@router.post("/people/{person}/distinct")
def keep_people_apart(context: ContextDep, person: str, body: Distinction) -> DecisionView:
    """Take a pair off the list of likely duplicates."""
    return corrections.keep_apart(context, person, body.other)


@router.post("/people/{person}/split")
def split_person(context: ContextDep, person: str, body: Splitting) -> DecisionView:
    """Give these appearances to a new person, who is `other_id`."""
    return corrections.split(context, person, body.appearances, body.name)


@router.post("/people/{person}/confirm")
def confirm_person(
    context: ContextDep, person: str, body: Confirmation | None = None
) -> DecisionView:
    """These appearances are theirs. With none: their name is right."""
    return corrections.confirm(context, person, body.appearances if body else [])


@router.post("/people/{person}/reject")
def reject_appearances(context: ContextDep, person: str, body: Faces) -> DecisionView:
    """These appearances are not theirs."""
    return corrections.reject(context, person, body.appearances)


@router.post("/videos/{video_id}/protections")
def protect_video(
    context: ContextDep, video_id: str, body: ProtectedSpan | None = None
) -> DecisionView:
    """The span, or by default the whole video, is never linked, named or searchable."""
    return protection.protect(context, video_id, **dict(body or {}))


@router.get("/videos/{video_id}/protections")
def list_protections(context: ContextDep, video_id: str, paging: PagingDep) -> Page[DecisionView]:
    return protection.list_protections(context, video_id, paging)


@router.get("/decisions")
def list_decisions(
    context: ContextDep, paging: PagingDep, subject: Label | None = None
) -> Page[DecisionView]:
    """The latest first. `subject` is the id of a person, place or video."""
    return decisions.list_decisions(context, paging, subject)


@router.post("/decisions/{decision_id}/undo")
def undo_decision(
    context: ContextDep, decision_id: Annotated[int, Path(ge=1, le=MAX_OFFSET)]
) -> DecisionView:
    return corrections.undo(context, decision_id)
