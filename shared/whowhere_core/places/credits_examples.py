"""Teaching the last frame of an opening, or the first of the closing credits."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.videos import get_video
from whowhere_core.errors import NotFoundError
from whowhere_core.evidence.places import View
from whowhere_core.paging import Page, Paging
from whowhere_core.places.credits import WEIGHTS
from whowhere_core.places.moments import (
    NoPlaceThereError,
    PlaceExampleView,
    PlaceMoment,
    Uploads,
    describe_uploads,
    locate_moment,
)
from whowhere_core.places.programme import mark_credits
from whowhere_core.places.tables import CreditsExample, CreditsKind, PlaceResult, PlaceVideo
from whowhere_core.places.views import read_videos
from whowhere_core.time import Span
from whowhere_core.values import Record


class TaughtCredits(Record):
    examples: list[PlaceExampleView]
    """All that this kind now has."""
    video_count: int
    """In how many videos credits of this kind are found."""


class Credits(Span):
    """The credits and what lies beyond them."""

    kind: CreditsKind
    weight: float
    """What the scores of its shots are multiplied by."""


def teach_credits(
    context: ArchiveContext, kind: CreditsKind, pictures: Uploads, collection: str | None = None
) -> TaughtCredits:
    return _add(context, kind, describe_uploads(context.quick, pictures), collection)


def teach_credits_moments(
    context: ArchiveContext,
    kind: CreditsKind,
    moments: Sequence[PlaceMoment],
    collection: str | None = None,
) -> TaughtCredits:
    examples = []
    for moment in moments:
        with context.database.read() as session:
            _, number = locate_moment(session, moment)
        view = (context.files.evidence(moment.video_id).views or [])[number]
        if not view.clarity:
            raise NoPlaceThereError("That shot is blank, so there is nothing to learn from it.")
        nearest = min(view.glimpses, key=lambda glimpse: abs(glimpse.time_ms - moment.time_ms))
        still = View(glimpses=[nearest], clarity=view.clarity, descriptors={})
        examples.append(moment.model_dump() | {"view": still.model_dump_json()})
    return _add(context, kind, examples, collection)


def list_credits_examples(
    context: ArchiveContext, kind: CreditsKind, paging: Paging
) -> Page[PlaceExampleView]:
    with context.database.read() as session:
        examples, total = paging.fetch(session, _examples(kind))
    views = [PlaceExampleView.of(it, f"/credits/{kind}", it.collection) for it in examples]
    return Page(results=views, total=total)


def credits_picture(context: ArchiveContext, kind: CreditsKind, example_id: str) -> bytes:
    with context.database.read() as session:
        picture = _get_example(session, kind, example_id).picture
    if picture is None:
        raise NotFoundError(f"Example {example_id} is a moment in a video, and not a picture.")
    return picture


def remove_credits_example(context: ArchiveContext, kind: CreditsKind, example_id: str) -> None:
    with context.database.write() as session:
        session.delete(_get_example(session, kind, example_id))
        mark_credits(session)


def credits_of(context: ArchiveContext, video_id: str) -> list[Credits]:
    with context.database.read() as session:
        result = session.get(PlaceResult, get_video(session, video_id).id)
        if result is None:
            return []
        layout = read_videos(session, PlaceVideo.video_id == video_id)[video_id].layout
    spans = {kind: layout[slice(*shots)] for kind, shots in result.credits.items()}
    return [
        Credits(kind=kind, weight=weight, start_ms=shots["start_ms"][0], end_ms=shots["end_ms"][-1])
        for kind, weight in WEIGHTS.items()
        if (shots := spans.get(kind)) is not None
    ]


def _add(
    context: ArchiveContext,
    kind: CreditsKind,
    examples: Sequence[dict[str, Any]],
    collection: str | None,
) -> TaughtCredits:
    with context.database.write() as session:
        alike = select(CreditsExample.view).filter_by(kind=kind, collection=collection)
        known = set(session.scalars(alike))
        for columns in examples:
            if columns["view"] not in known:
                session.add(CreditsExample(kind=kind, collection=collection, **columns))
        mark_credits(session, *([PlaceVideo.collection == collection] if collection else []))
        count = sum(kind in credits for credits in session.scalars(select(PlaceResult.credits)))
    listed = list_credits_examples(context, kind, Paging(limit=1000)).results
    return TaughtCredits(examples=listed, video_count=count)


def _examples(kind: CreditsKind) -> Select[CreditsExample]:
    query = select(CreditsExample).filter_by(kind=kind)
    return query.order_by(CreditsExample.added_at, CreditsExample.id)


def _get_example(session: Session, kind: CreditsKind, example_id: str) -> CreditsExample:
    example = session.scalar(_examples(kind).filter_by(id=example_id))
    if example is None:
        raise NotFoundError(f"The {kind} credits have no example {example_id}.")
    return example
