"""Teaching faces."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile

from whowhere_core.archive.videos import Label
from whowhere_core.paging import Page
from whowhere_core.people import examples
from whowhere_core.people.corrections import Moment
from whowhere_core.people.examples import ExampleView, Taught
from whowhere_gateway.dependencies import ContextDep, PagingDep
from whowhere_gateway.routes.identification import JPEG, jpeg

router = APIRouter(prefix="/people", tags=["people"])


@router.post("/{name:path}/examples")
def teach_person(
    context: ContextDep,
    name: str,
    files: list[UploadFile],
    collection: Annotated[Label | None, Form()] = None,
    in_query: Annotated[Label | None, Query(alias="collection")] = None,
) -> Taught:
    """Teach the face that the pictures have in common. It applies to all that is indexed."""
    pictures = [(file.filename or "a picture", file.file.read()) for file in files]
    return examples.teach(context, name, pictures, collection or in_query)


@router.post("/{name:path}/examples/moment")
def teach_person_from_video(
    context: ContextDep, name: str, moment: Moment, collection: Label | None = None
) -> Taught:
    return examples.teach_moment(context, name, moment, collection)


@router.get("/{person}/examples")
def list_person_examples(context: ContextDep, person: str, paging: PagingDep) -> Page[ExampleView]:
    return examples.list_examples(context, person, paging)


@router.get("/{person}/examples/{example_id}/picture", response_class=Response, responses=JPEG)
def get_person_example_picture(context: ContextDep, person: str, example_id: str) -> Response:
    return jpeg(examples.example_picture(context, person, example_id))


@router.delete("/{person}/examples/{example_id}", status_code=204)
def remove_person_example(context: ContextDep, person: str, example_id: str) -> None:
    examples.remove_example(context, person, example_id)
