"""Opening and closing credits. What lies outside them ranks low in every search."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile

from whowhere_core.archive.videos import Label
from whowhere_core.paging import Page
from whowhere_core.places import credits_examples
from whowhere_core.places.credits_examples import Credits, TaughtCredits
from whowhere_core.places.moments import PlaceExampleView, PlaceMoment
from whowhere_core.places.tables import CreditsKind
from whowhere_gateway.dependencies import ContextDep, PagingDep
from whowhere_gateway.routes.identification import JPEG, jpeg

router = APIRouter(tags=["credits"])


@router.post("/credits/{kind}/examples")
def teach_credits(
    context: ContextDep,
    kind: CreditsKind,
    files: list[UploadFile],
    collection: Annotated[Label | None, Form()] = None,
    in_query: Annotated[Label | None, Query(alias="collection")] = None,
) -> TaughtCredits:
    """Teach the last frame of the opening, or the first of the closing credits."""
    frames = [(file.filename or "A picture", file.file.read()) for file in files]
    return credits_examples.teach_credits(context, kind, frames, collection or in_query)


@router.post("/credits/{kind}/examples/moment")
def teach_credits_from_video(
    context: ContextDep, kind: CreditsKind, moment: PlaceMoment, collection: Label | None = None
) -> TaughtCredits:
    return credits_examples.teach_credits_moments(context, kind, [moment], collection)


@router.get("/credits/{kind}/examples")
def list_credits_examples(
    context: ContextDep, kind: CreditsKind, paging: PagingDep
) -> Page[PlaceExampleView]:
    return credits_examples.list_credits_examples(context, kind, paging)


@router.get(
    "/credits/{kind}/examples/{example_id}/picture", response_class=Response, responses=JPEG
)
def get_credits_picture(context: ContextDep, kind: CreditsKind, example_id: str) -> Response:
    return jpeg(credits_examples.credits_picture(context, kind, example_id))


@router.delete("/credits/{kind}/examples/{example_id}", status_code=204)
def remove_credits_example(context: ContextDep, kind: CreditsKind, example_id: str) -> None:
    credits_examples.remove_credits_example(context, kind, example_id)


@router.get("/videos/{video_id}/credits")
def list_credits(context: ContextDep, video_id: str) -> Page[Credits]:
    """The parts of the video that rank low."""
    found = credits_examples.credits_of(context, video_id)
    return Page(results=found, total=len(found))
