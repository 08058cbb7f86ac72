"""Finding a place by its name or its id."""

from rapidfuzz import process
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.errors import ConflictError, InvalidInputError, NotFoundError
from whowhere_core.names import fold
from whowhere_core.places.tables import Place

_LONGEST_NAME = 200


class UnknownLocationError(NotFoundError):
    code = "unknown_location"
    suggestions: list[str]


class AmbiguousLocationError(ConflictError):
    code = "ambiguous_location"
    candidates: list[dict[str, str | None]]


def set_name(place: Place, name: str | None) -> None:
    tidy = name and " ".join(name.replace("\0", " ").split())
    if tidy is not None and not (fold(tidy) and len(tidy) <= _LONGEST_NAME):
        raise InvalidInputError(
            f"A place's name needs a letter or a digit, and at most {_LONGEST_NAME} characters."
        )
    place.name, place.folded = tidy, tidy and fold(tidy)


def surviving(session: Session, place: Place) -> Place:
    """The place itself, or the one that it was merged into."""
    while place.merged_into:
        place = session.get_one(Place, place.merged_into)
    return place


def family_of(session: Session, place: Place) -> list[str]:
    """Its id, and those of all that were merged into it."""
    family, latest = [], [place.id]
    while latest:
        family += latest
        latest = list(session.scalars(select(Place.id).where(Place.merged_into.in_(latest))))
    return family


def places_called(session: Session, name: str) -> list[Place]:
    """A merged place's name leads to the place that took it in, unless another has it now."""
    called = session.scalars(select(Place).where(Place.folded == fold(name))).all()
    own = {place.collection for place in called if not place.merged_into}
    kept = [place for place in called if not place.merged_into or place.collection not in own]
    return sorted({surviving(session, place) for place in kept}, key=lambda place: place.id)


def find_place(session: Session, name_or_id: str, collection: str | None = None) -> Place:
    """A collection's own place comes before an archive-wide one of the same name."""
    if by_id := session.get(Place, name_or_id):
        return surviving(session, by_id)
    called = places_called(session, name_or_id)
    fitting = (
        [place for place in called if place.collection == collection]
        or [place for place in called if place.collection is None]
        or (called if collection is None else [])
    )
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        ambiguous = AmbiguousLocationError(
            f"{len(fitting)} places are called {name_or_id!r}. Give an id or a collection."
        )
        ambiguous.candidates = [
            {"id": place.id, "name": place.name, "collection": place.collection}
            for place in fitting
        ]
        raise ambiguous
    known = select(Place.name, Place.collection).where(Place.folded.is_not(None))
    names = {
        name
        for name, where in session.execute(known)
        if not collection or where in (None, collection)
    }
    near = process.extract(name_or_id, sorted(map(str, names)), processor=fold, score_cutoff=60)
    unknown = UnknownLocationError(f"No place is called {name_or_id!r}.")
    unknown.suggestions = [name for name, _, _ in near]
    raise unknown


def successor(session: Session, place_id: str) -> str | None:
    """The id that a merged place's id leads to."""
    place = session.get(Place, place_id)
    return surviving(session, place).id if place and place.merged_into else None
