"""How alike face tracks look, as log odds that they show one person."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.time import Timeline
from whowhere_core.values import Floats, unit

SURE = 8.0
STRANGERS = -2.2
"""The log odds for two tracks of which nothing is known."""
RELIABLE_QUALITY = 0.5

_NEAR_IDENTICAL_COSINE = 0.62
_COSINES, _FACE_ODDS = (0.05, 0.25, 0.44, 0.6, 0.75), (-SURE, -4.5, 0, 5, SURE)
_COEFFICIENTS, _CLOTHING_ODDS = (0.5, 0.8, 0.92, 0.98), (-1, -0.3, 0.6, 1.8)
_SILHOUETTES, _SILHOUETTE_ODDS = (0.5, 0.75, 0.88, 0.96), (-1.5, 0, 2.2, 6)

Indices = NDArray[np.intp]


def seen_together(tracks: Sequence[FaceTrack]) -> dict[str, set[str]]:
    """For each track, those on screen with it."""
    timeline = Timeline(tracks)
    return {
        track.id: {
            other.id
            for other in timeline.during(track)
            if other is not track
            and track.overlap_ms(other) >= min(500, track.duration_ms, other.duration_ms)
            and not (track.box and other.box and track.box.iou(other.box) > 0.3)
        }
        for track in tracks
    }


def merge_near_identical(
    tracks: Sequence[FaceTrack], apart: dict[str, set[str]]
) -> list[list[FaceTrack]]:
    """Groups so sure that the solver need not weigh them. Tracks kept `apart` never share one."""
    groups: list[list[FaceTrack]] = []
    group_of: dict[str, int] = {}
    labelled: dict[str, int] = {}
    faces = _stack([track.embedding for track in tracks])
    sums, means = np.zeros_like(faces), np.zeros_like(faces)
    for at in sorted(range(len(tracks)), key=lambda at: -tracks[at].quality):
        track, group = tracks[at], len(groups)
        barred = [group_of[other] for other in apart.get(track.id, ()) if other in group_of]
        is_reliable = track.quality >= RELIABLE_QUALITY
        if track.cluster is not None:
            if labelled.setdefault(track.cluster, group) not in barred:
                group = labelled[track.cluster]
        elif is_reliable and groups:
            cosines = means[:group] @ faces[at]
            cosines[barred] = 0
            group = int(cosines.argmax()) if cosines.max() > _NEAR_IDENTICAL_COSINE else group
        if group == len(groups):
            groups.append([])
        groups[group].append(track)
        group_of[track.id] = group
        sums[group] += faces[at] * is_reliable
        means[group] = sums[group] / len(groups[group])
    return groups


class Likeness:
    """Compares groups a row at a time, so that memory does not grow with their square."""

    def __init__(self, groups: list[list[FaceTrack]]) -> None:
        self._faces = _stack([_mean(track.embedding for track in group) for group in groups])
        self._clothes = _stack([_mean(track.clothing for track in group) for group in groups])
        self._silhouettes = _stack([group[0].silhouette for group in groups], normalise=False)
        self._labels = np.array(
            [hash(group[0].cluster or (at,)) for at, group in enumerate(groups)]
        )
        self._has_face, self._has_clothes, self._has_silhouette = (
            np.count_nonzero(table, axis=1) > 0
            for table in (self._faces, self._clothes, self._silhouettes)
        )
        quality = np.array([max(track.quality for track in group) for group in groups])
        self.trust: Floats = np.interp(quality, (0.25, 0.7), (0, 1)) * self._has_face
        # Among more strangers, more of them resemble each other by chance.
        self._crowd = 0.7 * math.log(max(1, len(groups) / 40))

    def odds(self, group: int, others: Indices | slice = slice(None)) -> Floats:
        trust = np.minimum(self.trust[group], self.trust[others])
        by_face = np.interp(self._faces[others] @ self._faces[group], _COSINES, _FACE_ODDS)
        odds: Floats = trust * by_face + (1 - trust) * STRANGERS - self._crowd
        if self._has_silhouette[group]:
            alike = _silhouette_likeness(self._silhouettes[group], self._silhouettes[others])
            odds += np.interp(alike, _SILHOUETTES, _SILHOUETTE_ODDS) * self._has_silhouette[others]
        elif self._has_clothes[group]:
            alike = self._clothes[others] @ self._clothes[group]
            odds += np.interp(alike, _COEFFICIENTS, _CLOTHING_ODDS) * self._has_clothes[others]
        odds[self._labels[others] == self._labels[group]] = SURE / 2
        return odds.clip(-SURE, SURE)


def _silhouette_likeness(one: Floats, others: Floats) -> Floats:
    """Bhattacharyya's coefficient, each colour discounted by its Mahalanobis distance."""
    mass, *place = one.reshape(5, -1)
    worn = mass > 0.002
    theirs = others.reshape(-1, 5, len(mass))[:, :, worn]
    mean, variance = np.split(np.array(place)[:, worn], 2)
    distance = ((theirs[:, 1:3] - mean) ** 2 / (theirs[:, 3:] + variance + 1e-3)).sum(axis=1)
    alike: Floats = (np.sqrt(mass[worn] * theirs[:, 0]) * np.exp(-0.25 * distance)).sum(axis=1)
    return alike


def _mean(vectors: Iterable[Floats | None]) -> Floats | None:
    known = [vector for vector in vectors if vector is not None]
    return unit(np.array(known)).mean(axis=0) if known else None


def _stack(vectors: list[Floats | None], *, normalise: bool = True) -> Floats:
    """Zeros stand for what is missing."""
    length = max((len(vector) for vector in vectors if vector is not None), default=1)
    table = np.zeros((len(vectors), length), np.float32)
    for row, vector in zip(table, vectors, strict=True):
        if vector is not None:
            row[:] = vector
    return unit(table) if normalise else table
