"""Keeping track of where each video's programme starts and ends."""

import numpy as np
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from whowhere_core.evidence.places import View
from whowhere_core.places.credits import STILL, WEIGHTS, find_by_examples, find_repeat
from whowhere_core.places.results import announce_change
from whowhere_core.places.settings import PlaceSettings
from whowhere_core.places.tables import CreditsExample, PlaceResult, PlaceVideo

_RECENT_VIDEOS = 30
"""A new video is compared with these only, so that it costs the same in any archive."""

_VIDEOS = select(PlaceVideo.key, PlaceVideo.collection, PlaceVideo.ends, PlaceResult).join(
    PlaceResult, PlaceResult.video_id == PlaceVideo.video_id
)


def find_repeated_credits(session: Session, video: PlaceVideo, result: PlaceResult) -> None:
    """Mark the credits of a video that was just indexed, and of earlier ones that share them."""
    others = _VIDEOS.where(PlaceVideo.collection == video.collection, PlaceVideo.key != video.key)
    recent = others.order_by(PlaceVideo.key.desc()).limit(_RECENT_VIDEOS)
    touched = {video.key}
    for key, _, ends, other in session.execute(recent).all():
        stills = np.frombuffer(video.ends, STILL), np.frombuffer(ends, STILL)
        for kind in WEIGHTS:
            found = find_repeat(stills, (result.shot_count, other.shot_count), kind) or []
            for side, shots in zip((result, other), found, strict=False):
                # Two episodes may share a recap as well. The shortest run is what all share.
                if kind not in side.repeats or np.ptp(shots) < np.ptp(side.repeats[kind]):
                    side.repeats = side.repeats | {kind: shots}
                    touched.add(key)
    mark_credits(session, PlaceVideo.key.in_(touched))


def mark_credits(session: Session, *which: ColumnElement[bool]) -> None:
    """An example outranks what was found without one."""
    method = PlaceSettings().credits_method
    examples = [
        (example, View.model_validate_json(example.view or "").glimpses)
        for example in session.scalars(select(CreditsExample))
    ]
    changed = []
    for _, collection, ends, result in session.execute(_VIDEOS.where(*which)):
        credits = dict(result.repeats) if method == "picture" else {}
        for kind in WEIGHTS:
            glimpses = [
                glimpse
                for example, glimpses in examples
                if example.kind == kind and example.collection in (None, collection)
                for glimpse in glimpses
            ]
            stills = np.frombuffer(ends, STILL)
            if shots := find_by_examples(stills, result.shot_count, kind, glimpses, method):
                credits[kind] = shots
        if credits != result.credits:
            result.credits = credits
            changed.append(result.video_id)
    announce_change(session, changed)
