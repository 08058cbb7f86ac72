"""Storing a video's views, and reading those of many videos for a comparison."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from whowhere_core.evidence.places import Method, View
from whowhere_core.people.sql import batches, insert_rows
from whowhere_core.people.tables import row_id
from whowhere_core.places.descriptors import Integers
from whowhere_core.places.matching import Matcher, Shelf
from whowhere_core.places.paper_matching import GlobalMatcher, WordMatcher
from whowhere_core.places.region_matching import RegionMatcher
from whowhere_core.places.scenes import SHOT, Layout, shot_at
from whowhere_core.places.tables import PlaceDescriptor, PlaceSegment, PlaceVideo

MATCHERS: Mapping[Method, Matcher] = {
    Method.REGIONS: RegionMatcher(even_odds=0.62, spread=0.025, same_place=0.85),
    Method.TEXTURES: RegionMatcher(even_odds=0.835, spread=0.012, same_place=0.97),
    Method.WORDS: WordMatcher(),
    Method.GLOBAL: GlobalMatcher(),
}
_METHOD_SHIFT = 21


def descriptor_id(video_key: int, method: Method, view: int = 0) -> int:
    return row_id(video_key, list(Method).index(method) << _METHOD_SHIFT | view)


def store_views(session: Session, video_key: int, views: Sequence[View]) -> None:
    for method in views[0].descriptors if views else ():
        descriptors = [view.descriptors[method] for view in views]
        first_id = descriptor_id(video_key, method)
        rows = [
            {"id": first_id + number, "video_key": video_key, "data": data}
            for number, data in enumerate(descriptors)
        ]
        insert_rows(session, PlaceDescriptor, rows)
        data = MATCHERS[method].segment(descriptors)
        session.add(
            PlaceSegment(video_key=video_key, method=method, view_count=len(views), data=data)
        )


def read_descriptors(session: Session, ids: Sequence[int]) -> dict[int, bytes]:
    query = select(PlaceDescriptor.id, PlaceDescriptor.data)
    return {
        row.id: row.data
        for batch in batches(ids)
        for row in session.connection().execute(query.where(PlaceDescriptor.id.in_(batch)))
    }


@dataclass(frozen=True)
class LaidOut:
    """An indexed video."""

    key: int
    video_id: str
    collection: str | None
    layout: Layout

    def view_at(self, time_ms: int) -> int | None:
        shot = shot_at(self.layout, time_ms)
        if shot is None or self.layout["view"][shot] < 0:
            return None
        return int(self.layout["view"][shot])


def read_videos(session: Session, *which: ColumnElement[bool]) -> dict[str, LaidOut]:
    query = select(PlaceVideo.key, PlaceVideo.video_id, PlaceVideo.collection, PlaceVideo.layout)
    return {
        video_id: LaidOut(key, video_id, collection, np.frombuffer(layout, SHOT))
        for key, video_id, collection, layout in session.execute(query.where(*which))
    }


@dataclass(frozen=True)
class StoredShelf(Shelf):
    ids: Callable[[Integers], list[int]]
    """Those of the views' descriptors."""
    spans: dict[int, slice]
    """By a video's key, where its views are."""


class Holdings:
    """The views of some videos, read once however many places are compared with them."""

    def __init__(self, session: Session, *which: ColumnElement[bool]) -> None:
        self._session, self.which = session, which
        self.videos = read_videos(session, *which)

    @cached_property
    def shelves(self) -> dict[Method, StoredShelf]:
        segment = PlaceSegment
        query = select(segment.method, segment.video_key, segment.view_count, segment.data)
        found: dict[Method, list[tuple[int, int, bytes]]] = {}
        for method, key, count, data in self._session.connection().execute(
            query.join(PlaceVideo).where(*self.which)
        ):
            found.setdefault(Method(method), []).append((key, count, data))
        return {it: self._shelve(it, sorted(found[it])) for it in Method if it in found}

    def _shelve(self, method: Method, rows: list[tuple[int, int, bytes]]) -> StoredShelf:
        keys, counts, segments = zip(*rows, strict=True)
        ends = np.cumsum(counts)
        starts = ends - counts
        offsets = np.array([descriptor_id(key, method) for key in keys]) - starts

        def ids(views: Integers) -> list[int]:
            return list(map(int, views + offsets[np.searchsorted(ends, views, "right")]))

        def descriptors(views: Integers) -> list[bytes]:
            wanted = ids(views)
            by_id = read_descriptors(self._session, wanted)
            return [by_id[each] for each in wanted]

        spans = dict(zip(keys, map(slice, starts.tolist(), ends.tolist()), strict=True))
        return StoredShelf(segments, int(ends[-1]), descriptors, ids, spans)
