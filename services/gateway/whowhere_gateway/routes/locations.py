"""The archive's places. `{location}` is an id, or a name that fits one place."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response, UploadFile
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from whowhere_core.archive.videos import Label
from whowhere_core.paging import MAX_LIMIT, Page, Paging
from whowhere_core.people.decisions import DecisionView
from whowhere_core.places import catalogue, corrections, examples
from whowhere_core.places.catalogue import Location, LocationFilter
from whowhere_core.places.examples import TaughtPlace
from whowhere_core.places.finding import successor
from whowhere_core.places.moments import PlaceExampleView, PlaceMoment
from whowhere_gateway.dependencies import ContextDep, PagingDep
from whowhere_gateway.routes.identification import JPEG, jpeg

router = APIRouter(prefix="/locations", tags=["locations"])


class LocationsQuery(Paging, LocationFilter):
    pass


class PlaceName(BaseModel, extra="forbid"):
    name: Label


class PlaceMerging(BaseModel, extra="forbid"):
    into: Label


class PlaceShots(BaseModel, extra="forbid"):
    appearances: list[PlaceMoment] = Field(min_length=1, max_length=MAX_LIMIT)


class PlaceSplitting(PlaceName):
    appearances: list[PlaceMoment] = Field([], max_length=MAX_LIMIT)
    example_ids: list[Label] = Field([], max_length=MAX_LIMIT)


@router.get("")
def list_locations(
    context: ContextDep, query: Annotated[LocationsQuery, Query()]
) -> Page[Location]:
    """Named places, then those that recur and have no name yet."""
    return catalogue.list_locations(context, query, query)


@router.get(
    "/{location}",
    response_model=Location,
    responses={307: {"description": "The id was merged into another."}},
)
def get_location(context: ContextDep, location: str, collection: Label | None = None) -> Any:
    with context.database.read() as session:
        if heir := successor(session, location):
            return RedirectResponse(heir)  # Not permanent: a merge can be undone.
    return catalogue.get_location(context, location, collection)


@router.post("/{name:path}/examples")
def teach_location(
    context: ContextDep,
    name: str,
    files: list[UploadFile],
    collection: Annotated[Label | None, Form()] = None,
    in_query: Annotated[Label | None, Query(alias="collection")] = None,
) -> TaughtPlace:
    """Teach a place from pictures of it. It applies to all that is indexed."""
    pictures = [(file.filename or "A picture", file.file.read()) for file in files]
    return examples.teach(context, name, pictures, collection or in_query)


@router.post("/{name:path}/examples/moment")
def teach_location_from_video(
    context: ContextDep, name: str, moment: PlaceMoment, collection: Label | None = None
) -> TaughtPlace:
    return examples.teach_moments(context, name, [moment], collection)


@router.get("/{location}/examples")
def list_location_examples(
    context: ContextDep, location: str, paging: PagingDep, collection: Label | None = None
) -> Page[PlaceExampleView]:
    return examples.list_examples(context, location, paging, collection)


@router.get("/{location}/examples/{example_id}/picture", response_class=Response, responses=JPEG)
def get_location_example_picture(context: ContextDep, location: str, example_id: str) -> Response:
    return jpeg(examples.example_picture(context, location, example_id))


@router.delete("/{location}/examples/{example_id}", status_code=204)
def remove_location_example(
    context: ContextDep, location: str, example_id: str, collection: Label | None = None
) -> None:
    examples.remove_example(context, location, example_id, collection)


@router.post("/{location}/rename")
def rename_location(context: ContextDep, location: str, body: PlaceName) -> DecisionView:
    """An unnamed place is taught from its own shots, or joins the place that has this name."""
    return corrections.rename(context, location, body.name)


@router.post("/{location}/merge")
def merge_locations(context: ContextDep, location: str, body: PlaceMerging) -> DecisionView:
    """`other_id` is the place that remains."""
    return corrections.merge(context, location, body.into)


@router.post("/{location}/split")
def split_location(context: ContextDep, location: str, body: PlaceSplitting) -> DecisionView:
    """Give these shots and examples to a new place, which is `other_id`."""
    return corrections.split(context, location, body.name, body.appearances, body.example_ids)


@router.post("/{location}/confirm")
def confirm_shots(context: ContextDep, location: str, body: PlaceShots) -> DecisionView:
    """These shots are there."""
    return corrections.confirm(context, location, body.appearances)


@router.post("/{location}/reject")
def reject_shots(context: ContextDep, location: str, body: PlaceShots) -> DecisionView:
    """These shots are not there."""
    return corrections.reject(context, location, body.appearances)
