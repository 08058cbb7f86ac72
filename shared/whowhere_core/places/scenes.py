"""Scenes: shots that share a place, so that a close-up can borrow it from the others."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.places.settings import Context
from whowhere_core.time import Timeline
from whowhere_core.values import Floats

SHOT = np.dtype(
    [(name, "<i4") for name in ("start_ms", "end_ms", "view", "thread", "scene")]
    + [("clarity", "<f4"), ("say", "<f4")]
)
"""`view` is -1 for a shot with no keyframe. `say` is the shot's share in its scene's place."""
Layout = NDArray[Any]
"""One `SHOT` for each shot of a video."""

UNSEEN = -30.0
"""The strength of a shot that shows nothing."""
_CLEAR = 0.5
_THREAD_REACH, _CUTAWAY_REACH, _PERSON_REACH = 8, 4, 5
"""In shots."""
_SAME_FACE, _SAME_CLOTHES, _SAME_CLOTHES_ALONE = 0.45, 0.9, 0.96
_OWN_SAY = 0.4
_LEAST_PULL, _CLOSE_UP_PULL = 2.5, 5.0
"""How far, in log-odds, a scene can move a wide shot, and how much further a close-up."""


def lay_out(evidence: Evidence) -> Layout:
    layout = np.zeros(len(evidence.shots), SHOT)
    layout["start_ms"] = [shot.start_ms for shot in evidence.shots]
    layout["end_ms"] = [shot.end_ms for shot in evidence.shots]
    layout["view"], layout["thread"] = -1, -1 - np.arange(len(layout))
    for number, view in enumerate(evidence.views or []):
        for glimpse in view.glimpses:
            if (shot := shot_at(layout, glimpse.time_ms)) is not None:
                layout[["view", "thread", "clarity"]][shot] = number, view.thread, view.clarity
    tracks = Timeline(evidence.face_tracks or [])
    people = [
        [track for track in tracks.during(shot) if shot.start_ms <= track.middle_ms < shot.end_ms]
        for shot in evidence.shots
    ]
    layout["scene"] = _find_scenes(layout, people)
    # A camera that the editor cuts back to has still seen the place only once.
    _, same, repeats = np.unique(layout[["scene", "view"]], return_inverse=True, return_counts=True)
    say = layout["clarity"] / repeats[same]
    layout["say"] = say / np.maximum(np.bincount(layout["scene"], say), 1e-9)[layout["scene"]]
    return layout


def shot_at(layout: Layout, time_ms: int) -> int | None:
    shot = int(np.searchsorted(layout["start_ms"], time_ms, "right")) - 1
    return shot if shot >= 0 and time_ms < layout["end_ms"][shot] else None


def in_context(layout: Layout, view_strengths: Floats, context: Context) -> Floats:
    """Each shot's strength, given those of the views and what its neighbours show."""
    seen = layout["clarity"] > 0
    own = np.where(seen, np.append(view_strengths, UNSEEN)[layout["view"]], UNSEEN)
    if context == "scene":
        scene = np.bincount(layout["scene"], own * layout["say"])[layout["scene"]]
        # Scenes are guesses too, so they settle a doubt and never overrule a plain sight.
        reach = _LEAST_PULL + _CLOSE_UP_PULL * (1 - layout["clarity"]) ** 2
        pull = (1 - _OWN_SAY * layout["clarity"]) * (scene - own)
        own = np.where(seen, own + pull.clip(-reach, reach), UNSEEN)
    elif context != "none":
        thread = np.unique(layout["thread"], return_inverse=True)[1]
        pooled = np.bincount(thread, own) / np.bincount(thread)
        if context == "thread_max":
            np.maximum.at(pooled, thread, own)
        own = pooled[thread]
    return own.astype(np.float32)


def _find_scenes(layout: Layout, people: list[list[FaceTrack]]) -> list[int]:
    threads, clarity = layout["thread"].tolist(), layout["clarity"].tolist()
    scenes = DisjointSet(range(len(layout)))
    returned_to = set()
    for earlier, shot in _pairs(len(layout), _THREAD_REACH):
        if threads[earlier] == threads[shot] and clarity[shot]:
            scenes.merge(earlier, shot)
            returned_to.add(shot)
            # A cutaway with no one in it may well show somewhere else.
            for between in range(earlier + 1, shot if shot - earlier <= _CUTAWAY_REACH else 0):
                if people[between]:
                    scenes.merge(shot, between)

    def stands_alone(shot: int) -> bool:
        members = scenes.subset(shot)
        return bool(members & returned_to) and any(clarity[member] >= _CLEAR for member in members)

    # People keep their clothes when they change rooms, so this never joins two whole scenes.
    for earlier, shot in _pairs(len(layout), _PERSON_REACH):
        if (
            not scenes.connected(earlier, shot)
            and any(_same_outfit(one, other) for one in people[earlier] for other in people[shot])
            and not (stands_alone(earlier) and stands_alone(shot))
        ):
            scenes.merge(earlier, shot)
    numbers: dict[int, int] = {}
    return [numbers.setdefault(scenes[shot], len(numbers)) for shot in range(len(layout))]


def _pairs(count: int, reach: int) -> Iterator[tuple[int, int]]:
    """The nearest first."""
    return ((shot - gap, shot) for gap in range(1, reach + 1) for shot in range(gap, count))


def _same_outfit(one: FaceTrack, other: FaceTrack) -> bool:
    if one.clothing is None or other.clothing is None:
        return False
    clothes = float(one.clothing @ other.clothing)
    if one.embedding is None or other.embedding is None:
        return clothes >= _SAME_CLOTHES_ALONE
    return clothes >= _SAME_CLOTHES and float(one.embedding @ other.embedding) >= _SAME_FACE
