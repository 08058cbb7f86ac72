"""Teaching a place. When a function here returns, it applies to all that is indexed."""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.errors import InvalidInputError, NotFoundError
from whowhere_core.paging import Page, Paging
from whowhere_core.places.catalogue import Location, get_location
from whowhere_core.places.corrections import give_verdicts
from whowhere_core.places.finding import family_of, find_place, places_called, set_name
from whowhere_core.places.moments import PlaceExampleView, PlaceMoment, Uploads, describe_uploads
from whowhere_core.places.scoring import rescore
from whowhere_core.places.tables import Place, PlaceExample
from whowhere_core.values import Record


class TaughtPlace(Record):
    location: Location
    examples: list[PlaceExampleView]
    """All that it now has."""


def teach(
    context: ArchiveContext, name: str, pictures: Uploads, collection: str | None = None
) -> TaughtPlace:
    """A name that is new, or new to the collection, makes a new place."""
    set_name(Place(), name)  # A bad name is refused before the pictures are paid for.
    described = describe_uploads(context.quick, pictures)
    with context.database.write() as session:
        place = _pupil(session, name, collection)
        known = set(
            session.scalars(_examples(session, place).with_only_columns(PlaceExample.picture))
        )
        for columns in described:
            if columns["picture"] not in known:
                session.add(PlaceExample(place_id=place.id, **columns))
        rescore(session, [place])
    return _taught(context, place)


def teach_moments(
    context: ArchiveContext,
    name: str,
    moments: Sequence[PlaceMoment],
    collection: str | None = None,
) -> TaughtPlace:
    with context.database.write() as session:
        place = _pupil(session, name, collection)
        rescore(session, give_verdicts(session, place, moments, None, rejected=False))
    return _taught(context, place)


def list_examples(
    context: ArchiveContext, place: str, paging: Paging, collection: str | None = None
) -> Page[PlaceExampleView]:
    with context.database.read() as session:
        row = find_place(session, place, collection)
        examples, total = paging.fetch(session, _examples(session, row))
        path = f"/locations/{row.id}"
        return Page(
            results=[PlaceExampleView.of(it, path, row.collection) for it in examples], total=total
        )


def example_picture(context: ArchiveContext, place: str, example_id: str) -> bytes:
    with context.database.read() as session:
        picture = _get_example(session, find_place(session, place), example_id).picture
    if picture is None:
        raise NotFoundError(f"Example {example_id} is a moment in a video, and not a picture.")
    return picture


def remove_example(
    context: ArchiveContext, place: str, example_id: str, collection: str | None = None
) -> None:
    """A place with no examples left keeps its name and id, and finds nothing."""
    with context.database.write() as session:
        row = find_place(session, place, collection)
        session.delete(_get_example(session, row, example_id))
        rescore(session, [row])


def _pupil(session: Session, name: str, collection: str | None) -> Place:
    called = [place for place in places_called(session, name) if place.collection == collection]
    by_id = session.get(Place, name)
    if called or by_id:
        place = find_place(session, name, collection)
        if place.name is None:
            raise InvalidInputError(f"Place {place.id} has no name yet. Give it one first.")
        return place
    place = Place(collection=collection)
    set_name(place, name)
    place.taught_as = place.name
    session.add(place)
    session.flush()
    return place


def _examples(session: Session, place: Place) -> Select[PlaceExample]:
    theirs = PlaceExample.place_id.in_(family_of(session, place)) & ~PlaceExample.rejected
    return select(PlaceExample).where(theirs).order_by(PlaceExample.added_at, PlaceExample.id)


def _get_example(session: Session, place: Place, example_id: str) -> PlaceExample:
    example = session.scalar(_examples(session, place).where(PlaceExample.id == example_id))
    if example is None:
        raise NotFoundError(f"{place.name or place.id} has no example {example_id}.")
    return example


def _taught(context: ArchiveContext, place: Place) -> TaughtPlace:
    examples = list_examples(context, place.id, Paging(limit=1000)).results
    return TaughtPlace(location=get_location(context, place.id), examples=examples)
