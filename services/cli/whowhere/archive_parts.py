"""`Archive.people` and `Archive.locations`: the core's own functions, bound to one archive."""

from collections.abc import Callable, Iterable
from functools import partial, wraps
from os import PathLike
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from whowhere_core.access.audit import audit_shell
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.paging import Page, Paging
from whowhere_core.people import corrections, erasure, examples, profiles
from whowhere_core.people.examples import ExampleView
from whowhere_core.people.roster import PersonSummary
from whowhere_core.places import catalogue, credits_examples
from whowhere_core.places import corrections as place_corrections
from whowhere_core.places import examples as place_examples
from whowhere_core.places.credits_examples import TaughtCredits
from whowhere_core.places.moments import PlaceExampleView
from whowhere_core.places.tables import CreditsKind

P = ParamSpec("P")
R = TypeVar("R")
AnyPath = str | PathLike[str]
AnyPicture = AnyPath | bytes
"""An image file, or its bytes."""


def audited(
    context: ArchiveContext, action: str, function: Callable[Concatenate[ArchiveContext, P], R]
) -> Callable[P, R]:
    """Bound to the archive, and written to its audit log as a request would be."""

    @wraps(bound := partial(function, context), assigned=())
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        result = bound(*args, **kwargs)
        subjects = [value for value in (*args, *kwargs.values()) if isinstance(value, str)]
        audit_shell(context, action, f"Python {function.__name__}", subjects)
        return result

    call.__doc__ = function.__doc__
    return call


def named_picture(picture: AnyPicture, name: str = "The picture") -> tuple[str, bytes]:
    if isinstance(picture, bytes):
        return name, picture
    return Path(picture).name, Path(picture).read_bytes()


def _named(pictures: AnyPicture | Iterable[AnyPicture]) -> list[tuple[str, bytes]]:
    several = [pictures] if isinstance(pictures, str | bytes | PathLike) else pictures
    return [named_picture(picture, f"Picture {n}") for n, picture in enumerate(several, 1)]


class People:
    """A person is given by name or by id."""

    def __init__(self, context: ArchiveContext) -> None:
        self._context = context
        self.get = partial(profiles.profile, context)
        self.teach_moment = audited(context, "teach", examples.teach_moment)
        self.remove_example = audited(context, "teach", examples.remove_example)
        self.rename = audited(context, "rename", corrections.rename)
        self.merge = audited(context, "merge", corrections.merge)
        self.split = audited(context, "split", corrections.split)
        self.confirm = audited(context, "confirm", corrections.confirm)
        self.reject = audited(context, "reject", corrections.reject)
        self.erase = audited(context, "erase", erasure.erase)

    def teach(
        self, name: str, pictures: AnyPicture | Iterable[AnyPicture], collection: str | None = None
    ) -> examples.Taught:
        """The face that the pictures have in common. It applies to all that is indexed."""
        return audited(self._context, "teach", examples.teach)(name, _named(pictures), collection)

    def list(self, limit: int = 100, offset: int = 0, **wanted: Any) -> Page[PersonSummary]:
        """Takes the filters of `GET /people`."""
        paging = Paging(limit=limit, offset=offset)
        return profiles.list_people(self._context, profiles.PeopleFilter(**wanted), paging)

    def appearances(
        self, person: str, limit: int = 100, offset: int = 0
    ) -> Page[profiles.PersonAppearance]:
        return profiles.list_appearances(self._context, person, Paging(limit=limit, offset=offset))

    def examples(self, person: str, limit: int = 100, offset: int = 0) -> Page[ExampleView]:
        return examples.list_examples(self._context, person, Paging(limit=limit, offset=offset))


class Locations:
    """A place is given by name or by id."""

    def __init__(self, context: ArchiveContext) -> None:
        self._context = context
        self.get = partial(catalogue.get_location, context)
        self.credits = partial(credits_examples.credits_of, context)
        self.teach_moments = audited(context, "teach", place_examples.teach_moments)
        self.remove_example = audited(context, "teach", place_examples.remove_example)
        self.rename = audited(context, "rename", place_corrections.rename)
        self.merge = audited(context, "merge", place_corrections.merge)
        self.split = audited(context, "split", place_corrections.split)
        self.confirm = audited(context, "confirm", place_corrections.confirm)
        self.reject = audited(context, "reject", place_corrections.reject)

    def teach(
        self, name: str, pictures: AnyPicture | Iterable[AnyPicture], collection: str | None = None
    ) -> place_examples.TaughtPlace:
        teach = audited(self._context, "teach", place_examples.teach)
        return teach(name, _named(pictures), collection)

    def teach_credits(
        self,
        kind: CreditsKind,
        pictures: AnyPicture | Iterable[AnyPicture],
        collection: str | None = None,
    ) -> TaughtCredits:
        """The last frame of the opening, or the first of the closing credits."""
        teach = audited(self._context, "teach", credits_examples.teach_credits)
        return teach(kind, _named(pictures), collection)

    def list(self, limit: int = 100, offset: int = 0, **wanted: Any) -> Page[catalogue.Location]:
        """Takes the filters of `GET /locations`."""
        paging = Paging(limit=limit, offset=offset)
        return catalogue.list_locations(self._context, catalogue.LocationFilter(**wanted), paging)

    def examples(self, place: str, limit: int = 100, offset: int = 0) -> Page[PlaceExampleView]:
        paging = Paging(limit=limit, offset=offset)
        return place_examples.list_examples(self._context, place, paging)
