"""Carrying a person into a repeat of their camera shot in which the face was missed."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from whowhere_core.evidence.faces import FaceTrack, Shot
from whowhere_core.time import Timeline
from whowhere_core.values import Box, Floats

_REACH_MS = 120_000
_SAME_CAMERA = 0.95
_LOOK_SHAPE = (9, 16)


def missed_faces(
    shots: list[Shot], tracks: list[FaceTrack], person_of: Mapping[str, int]
) -> Iterator[tuple[Shot, FaceTrack]]:
    """Each shot that lacks someone whom all its repeats show in one spot, with one such track."""
    looks = Timeline(
        s for s in shots if s.look is not None and s.look.size == math.prod(_LOOK_SHAPE)
    )
    faces = Timeline(track for track in tracks if track.box)
    for shot in looks:
        nearby = shot.widened(_REACH_MS)
        present = faces.during(shot)
        witnesses = [
            track
            for other in looks.during(nearby)
            if other is not shot and _same_camera(other, shot)
            for track in faces.during(other)
            if track.overlap_ms(other) > 0.8 * other.duration_ms
            and _is_still_there(track, other, shot)
        ]
        for track in sorted(witnesses, key=lambda track: abs(track.start_ms - shot.start_ms)):
            person = person_of[track.id]
            is_seen = any(
                person_of[face.id] == person or _same_spot(face, track) for face in present
            )
            in_that_spot = {person_of[other.id] for other in witnesses if _same_spot(other, track)}
            if not is_seen and in_that_spot == {person}:
                present.append(track)
                yield shot, track


def _same_camera(first: Shot, second: Shot) -> bool:
    return (
        first.look is not None
        and second.look is not None
        and bool(first.look @ second.look > _SAME_CAMERA)
    )


def _same_spot(first: FaceTrack, second: FaceTrack) -> bool:
    return bool(first.box and second.box and first.box.iou(second.box) > 0.1)


def _is_still_there(track: FaceTrack, seen_in: Shot, shot: Shot) -> bool:
    """The same camera may show an empty chair."""
    if track.box is None or seen_in.look is None or shot.look is None:
        return False
    then, now = (_cells(look, track.box) for look in (seen_in.look, shot.look))
    return then.size >= 4 and bool(
        np.linalg.norm(then - now) < 0.35 * np.linalg.norm(then - then.mean())
    )


def _cells(look: Floats, box: Box) -> Floats:
    (rows, columns), (left, top, right, bottom) = _LOOK_SHAPE, box.clipped()
    return look.reshape(_LOOK_SHAPE)[
        int(top * rows) : math.ceil(bottom * rows), int(left * columns) : math.ceil(right * columns)
    ]
