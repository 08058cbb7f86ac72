"""How alike face tracks look, as log odds that they show one person."""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from whowhere_core.evidence.faces import FaceTrack
from whowhere_core.time import Timeline
from whowhere_core.values import Floats, unit

SURE = 8.0
STRANGERS = -2.2
"""The log odds for two tracks of which nothing is known."""

_NEAR_IDENTICAL, _SAME_LABEL = 5.2, 6.0
_COSINES, _FACE_ODDS = (0.05, 0.25, 0.44, 0.6, 0.75), (-SURE, -4.5, 0, 5, SURE)
_COEFFICIENTS, _CLOTHING_ODDS = (0.5, 0.8, 0.92, 0.98), (-1, -0.3, 0.6, 1.8)
_HEADS, _HEAD_ODDS = (0.55, 0.77, 0.84, 0.93), (-3, 0, 2.2, 6.5)
_CHESTS, _CHEST_ODDS = (0.5, 0.8, 0.95), (-0.3, 0.3, 1.8)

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
    likeness, leaders = (
        Likeness([[track] for track in tracks], crowd=0),
        np.zeros(len(tracks), np.intp),
    )
    for at in sorted(range(len(tracks)), key=lambda at: -tracks[at].quality):
        odds = likeness.odds(at, leaders[: len(groups)])
        odds[[group_of[other] for other in apart.get(tracks[at].id, ()) if other in group_of]] = 0
        if odds.max(initial=0) > _NEAR_IDENTICAL:
            group = int(odds.argmax())
        else:
            leaders[group := len(groups)] = at
            groups.append([])
        groups[group].append(tracks[at])
        group_of[tracks[at].id] = group
    return groups


class Likeness:
    """Compares groups a row at a time, so that memory does not grow with their square."""

    def __init__(
        self, groups: list[list[FaceTrack]], *, crowd: float = 0.7, still: Collection[int] = ()
    ) -> None:
        self._is_still = np.array([at in still for at in range(len(groups))], bool)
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
        self._crowd = crowd * math.log(max(1, len(groups) / 40))

    def odds(self, group: int, others: Indices | slice = slice(None)) -> Floats:
        trust = np.minimum(self.trust[group], self.trust[others])
        by_face = np.interp(self._faces[others] @ self._faces[group], _COSINES, _FACE_ODDS)
        odds: Floats = trust * by_face + (1 - trust) * STRANGERS - self._crowd
        if self._has_silhouette[group]:
            head, chest = (
                _histogram_likeness(mine, theirs)
                for mine, theirs in zip(
                    np.split(self._silhouettes[group], 2),
                    np.split(self._silhouettes[others], 2, axis=1),
                    strict=True,
                )
            )
            by_colour = np.interp(head, _HEADS, _HEAD_ODDS) + np.interp(chest, _CHESTS, _CHEST_ODDS)
            if self._is_still[group]:
                # Photographs are taken on different days, so their colours may well differ.
                by_colour = np.where(self._is_still[others], by_colour.clip(0), by_colour)
            odds += by_colour * self._has_silhouette[others]
        elif self._has_clothes[group]:
            alike = self._clothes[others] @ self._clothes[group]
            odds += np.interp(alike, _COEFFICIENTS, _CLOTHING_ODDS) * self._has_clothes[others]
        odds[self._labels[others] == self._labels[group]] = _SAME_LABEL
        return odds.clip(-SURE, SURE)


def _histogram_likeness(one: Floats, others: Floats) -> Floats:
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
