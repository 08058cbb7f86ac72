"""Listing places, named and unnamed, with what has been found of each."""

from collections.abc import Collection, Mapping
from typing import Literal

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.videos import Label
from whowhere_core.names import fold
from whowhere_core.paging import Page, Paging
from whowhere_core.people.sql import batches
from whowhere_core.people.tables import IndexedVideo, row_id
from whowhere_core.places.finding import family_of, find_place
from whowhere_core.places.index import PlaceIndex
from whowhere_core.places.moments import PlaceMoment, is_protected
from whowhere_core.places.results import LIKELY
from whowhere_core.places.tables import Place, PlaceExample, PlaceScene, PlaceVideo
from whowhere_core.places.views import read_videos
from whowhere_core.search.tables import ShotRow
from whowhere_core.values import Record

_COVER_VIDEOS = 3


class LocationFilter(Record):
    q: Label | None = None
    """The starts of words of a name, for completion."""
    named: bool | None = None
    """False lists the places that recur and are waiting for a name."""
    collection: Label | None = None
    """Those that apply there."""
    order: Literal["shots", "name"] = "shots"


class Location(Record):
    id: str
    name: str | None
    collection: str | None
    """The only collection in which it is looked for."""
    shot_count: int
    video_count: int
    example_count: int
    thumbnail_url: str | None
    moment: PlaceMoment | None
    """A shot that shows it clearly."""


def get_location(context: ArchiveContext, place: str, collection: str | None = None) -> Location:
    index = context.shared(PlaceIndex)
    counts = index.likely_shots()
    with context.database.read() as session:
        row = find_place(session, place, collection)
        return _describe(session, index, row, counts.get(row.id, {}))


def list_locations(
    context: ArchiveContext, wanted: LocationFilter, paging: Paging
) -> Page[Location]:
    query = select(Place.id, Place.folded).where(Place.merged_into.is_(None))
    for word in fold(wanted.q or "").split():
        query = query.where(Place.folded.startswith(word) | Place.folded.contains(f" {word}"))
    if wanted.named is not None:
        query = query.where(Place.folded.is_not(None) if wanted.named else Place.folded.is_(None))
    if wanted.collection:
        everywhere = Place.collection.is_(None) & Place.folded.is_not(None)
        query = query.where((Place.collection == wanted.collection) | everywhere)
    index = context.shared(PlaceIndex)
    counts = index.likely_shots()
    with context.database.read() as session:
        names = dict(session.execute(query).all())
        shots = {place_id: sum(counts.get(place_id, {}).values()) for place_id in names}
        recurring = _recurring(session, [it for it in names if not names[it]], counts)
        listed = [it for it in names if names[it] or it in recurring]
        by_size = wanted.order == "shots"
        listed.sort(key=lambda it: (not names[it], -shots[it] * by_size, names[it] or "", it))
        results = [
            _describe(session, index, session.get_one(Place, it), counts.get(it, {}))
            for it in listed[paging.offset :][: paging.limit]
        ]
    return Page(results=results, total=len(listed))


def _recurring(
    session: Session, groups: Collection[str], counts: Mapping[str, Mapping[str, int]]
) -> set[str]:
    """The groups that have two scenes left, once named places have taken theirs."""
    recurring = {it for it in groups if len(counts.get(it, {})) > 1}
    pair = PlaceScene.place_id, PlaceVideo.video_id
    twice = select(*pair).join(PlaceVideo).group_by(*pair).having(func.count() > 1)
    for batch in batches(it for it in groups if len(counts.get(it, {})) == 1):
        rows = session.execute(twice.where(PlaceScene.place_id.in_(batch)))
        recurring |= {it for it, video_id in rows if it and video_id in counts[it]}
    return recurring


def _describe(
    session: Session, index: PlaceIndex, place: Place, counts: Mapping[str, int]
) -> Location:
    taught = PlaceExample.place_id.in_(family_of(session, place)) & ~PlaceExample.rejected
    moment, url = _cover(session, index, place, counts)
    pictured = select(PlaceExample.id).where(taught, PlaceExample.video_id.is_(None))
    if url is None and (example_id := session.scalar(pictured.order_by(PlaceExample.added_at))):
        url = f"/locations/{place.id}/examples/{example_id}/picture"
    return Location(
        id=place.id,
        name=place.name,
        collection=place.collection,
        shot_count=sum(counts.values()),
        video_count=len(counts),
        example_count=session.scalar(select(func.count(PlaceExample.id)).where(taught)) or 0,
        thumbnail_url=url,
        moment=moment,
    )


def _cover(
    session: Session, index: PlaceIndex, place: Place, counts: Mapping[str, int]
) -> tuple[PlaceMoment | None, str | None]:
    richest = sorted(counts, key=lambda video_id: (-counts[video_id], video_id))[:_COVER_VIDEOS]
    probabilities = index.held(place.id)
    for video_id in richest:
        video = read_videos(session, PlaceVideo.video_id == video_id).get(video_id)
        likely = probabilities.get(video_id, np.zeros(0, np.float32))
        if video is None or len(likely) != len(video.layout):  # It changed a moment ago.
            continue
        shot = int(((likely >= LIKELY) * (likely + video.layout["clarity"])).argmax())
        start_ms, end_ms = video.layout[["start_ms", "end_ms"]][shot].tolist()
        if is_protected(session, video_id, start_ms, end_ms):
            continue
        key = session.scalar(select(IndexedVideo.key).where(IndexedVideo.video_id == video_id))
        picture = session.scalar(select(ShotRow.picture).filter_by(id=row_id(key or 0, shot)))
        moment = PlaceMoment(video_id=video_id, time_ms=(start_ms + end_ms) // 2)
        return moment, f"/videos/{video_id}/pictures/{picture}" if picture else None
    return None, None
