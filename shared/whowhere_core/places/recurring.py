"""Grouping scenes that look alike into unnamed places, with no examples."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from sqlalchemy import Row, delete, exists, select, update
from sqlalchemy.orm import Session, aliased

from whowhere_core.archive.database import new_id
from whowhere_core.evidence.places import View
from whowhere_core.places.results import announce_change
from whowhere_core.places.tables import Place, PlaceExample, PlaceResult, PlaceScene, PlaceVideo
from whowhere_core.places.views import MATCHERS, LaidOut, read_videos
from whowhere_core.values import Floats, unit

_RECENT_SCENES = 2000
"""A new scene is compared with these only, so that a video costs the same in any archive."""
_LEAST_CLARITY = 0.2
_SCALE = 500
_MOMENTS = 12

Earlier = Sequence[Row[int, int, str | None, str, bytes]]


def earlier_scenes(session: Session, video_id: str, collection: str | None) -> Earlier:
    """The latest in the collection, and the video's own, so that a re-index keeps its places."""
    scene = PlaceScene
    query = select(scene.id, scene.video_key, scene.place_id, scene.method, scene.summary).where(
        scene.collection == collection
    )
    own = query.join(PlaceVideo).where(PlaceVideo.video_id == video_id, scene.place_id.is_not(None))
    others = query.join(PlaceVideo).where(PlaceVideo.video_id != video_id)
    latest = others.order_by(scene.id.desc()).limit(_RECENT_SCENES)
    return [*session.execute(own), *session.execute(latest)]


def group_scenes(session: Session, video: LaidOut, views: Sequence[View], earlier: Earlier) -> None:
    """Each scene joins the group of the scenes that it is most like, or starts one with them."""
    if not views:
        return
    method = next(iter(views[0].descriptors))
    matcher = MATCHERS[method]
    scenes = _summarise(video, matcher.summaries([view.descriptors[method] for view in views]))
    if not scenes:
        return
    for scene in scenes:
        scene.method = method
    earlier = [row for row in earlier if row.method == method]
    summaries = _vectors([*(row.summary for row in earlier), *(it.summary for it in scenes)])
    known = [row.place_id for row in earlier]
    groups = _join(summaries[len(earlier) :] @ summaries.T, known, matcher.same_place)
    created = set(groups) - {None, *known}
    session.add_all(Place(id=group, collection=video.collection) for group in created)
    session.flush()
    for scene, group in zip(scenes, groups[len(earlier) :], strict=True):
        scene.place_id = group
    session.add_all(scenes)
    touched = {video.key}
    for row, group in zip(earlier, groups, strict=False):
        if group != row.place_id:
            session.execute(
                update(PlaceScene).where(PlaceScene.id == row.id).values(place_id=group)
            )
            touched.add(row.video_key)
    list_groups(session, read_videos(session, PlaceVideo.key.in_(touched)).values())


def _join(likeness: Floats, known: list[str | None], least: float) -> list[str | None]:
    """The group of each earlier scene and then each new one, which has a row of `likeness`.

    A new scene is linked to its nearest earlier and nearest new scene. Ids are permanent, so a
    link between two groups that exist is left for a user to make.
    """
    np.fill_diagonal(likeness[:, len(known) :], -1)
    links = [
        (row[nearest], len(known) + at, nearest)
        for at, row in enumerate(likeness)
        for first, side in ((0, row[: len(known)]), (len(known), row[len(known) :]))
        if side.max(initial=-1) >= least
        for nearest in [first + int(side.argmax())]
    ]
    groups = [*known, *[None] * len(likeness)]
    joined = DisjointSet(scene for _, *pair in links for scene in pair)
    for _, one, other in sorted(links, reverse=True):
        ids = {groups[joined[one]], groups[joined[other]]} - {None}
        if len(ids) < 2:
            joined.merge(one, other)
            groups[joined[one]] = next(iter(ids), None)
    for members in joined.subsets():
        group = groups[joined[min(members)]] or new_id()
        for scene in members:
            groups[scene] = group
    return groups


def list_groups(session: Session, videos: Iterable[LaidOut]) -> None:
    """Write down which shots each group has in these videos, less those that were rejected."""
    changed = []
    for video in videos:
        grouped = select(PlaceScene.place_id, PlaceScene.number).where(
            PlaceScene.video_key == video.key, PlaceScene.place_id.is_not(None)
        )
        rejections = select(PlaceExample.place_id, PlaceExample.time_ms).where(
            PlaceExample.video_id == video.video_id, PlaceExample.rejected
        )
        rejected = {
            (it, video.view_at(time_ms or 0)) for it, time_ms in session.execute(rejections)
        }
        groups: dict[str, list[int]] = defaultdict(list)
        for place_id, number in session.execute(grouped.order_by(PlaceScene.number)):
            shots = np.flatnonzero(video.layout["scene"] == number)
            if not any((place_id, view) in rejected for view in video.layout["view"][shots]):
                groups[str(place_id)] += shots.tolist()
        result = session.get_one(PlaceResult, video.video_id)
        if result.groups != groups:
            result.groups = dict(groups)
            changed.append(video.video_id)
    announce_change(session, changed)


def typical_moments(session: Session, place: Place) -> list[tuple[str, int]]:
    """Videos and times that between them show what a group holds."""
    rejected = select(PlaceExample.video_id).where(
        PlaceExample.place_id == place.id, PlaceExample.rejected
    )
    rows = session.execute(
        select(PlaceVideo.video_id, PlaceScene.time_ms, PlaceScene.method, PlaceScene.summary)
        .join(PlaceVideo)
        .where(PlaceScene.place_id == place.id, PlaceVideo.video_id.not_in(rejected))
        .order_by(PlaceScene.id.desc())
        .limit(500)
    ).all()
    rows = [row for row in rows if row.method == rows[0].method]
    if not rows:
        return []
    summaries = _vectors([row.summary for row in rows])
    likeness = summaries @ summaries.T
    # Each pick is the one that most improves how well the scenes are covered, which an odd one
    # out does last.
    covered, chosen = np.zeros(len(rows)), []
    for _ in range(_MOMENTS):
        gains = np.maximum(likeness - covered, 0).sum(axis=1)
        if gains.max() <= 0.01:
            break
        chosen.append(rows[int(gains.argmax())])
        covered = np.maximum(covered, likeness[gains.argmax()])
    return [(row.video_id, row.time_ms) for row in chosen]


def drop_empty_groups(session: Session, place_ids: Iterable[str]) -> None:
    session.flush()
    merged = aliased(Place)
    session.execute(
        delete(Place).where(
            Place.id.in_(list(place_ids)),
            Place.name.is_(None),
            Place.merged_into.is_(None),
            ~exists().where(PlaceScene.place_id == Place.id),
            ~exists().where(PlaceExample.place_id == Place.id),
            ~exists().where(merged.merged_into == Place.id),
        )
    )


def _summarise(video: LaidOut, view_summaries: Floats) -> list[PlaceScene]:
    scenes = []
    order = np.argsort(video.layout["scene"], kind="stable")
    for shots in np.split(video.layout[order], np.cumsum(np.bincount(video.layout["scene"]))[:-1]):
        if shots["clarity"].max(initial=0) < _LEAST_CLARITY:
            continue
        clearest = shots[shots["clarity"].argmax()]
        summary = unit(shots["say"] @ view_summaries[shots["view"]]) * _SCALE
        scenes.append(
            PlaceScene(
                video_key=video.key,
                collection=video.collection,
                number=int(clearest["scene"]),
                time_ms=int(clearest["start_ms"] + clearest["end_ms"]) // 2,
                summary=summary.round().clip(-127, 127).astype(np.int8).tobytes(),
            )
        )
    return scenes


def _vectors(summaries: list[bytes]) -> Floats:
    numbers = np.frombuffer(b"".join(summaries), np.int8).reshape(len(summaries), -1)
    return unit(numbers.astype(np.float32))
