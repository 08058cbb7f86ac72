"""From a finished track to evidence."""

from typing import Protocol

import numpy as np

from whowhere_core.engine import Pictures
from whowhere_core.evidence.faces import FaceTrack, Mouth, Sighting
from whowhere_core.pictures import to_jpeg
from whowhere_core.time import Span
from whowhere_core.values import Box, Floats, unit
from whowhere_face.clothing import describe_clothing
from whowhere_face.lips import mouth_of
from whowhere_face.portrait import Portrait
from whowhere_face.shots import likeness
from whowhere_face.silhouette import describe_silhouette
from whowhere_face.tracking import Track

_REACH_MS = 250
"""A face is taken to be there this long before and after its sightings: half a detection step."""
_REACH_TO_CUT_MS = 900
_GHOST_MS = 450


class Embedder(Protocol):
    def embed(self, portraits: list[Portrait]) -> Floats:
        """One unit vector each."""


class TrackDescriber:
    """With no embedder, it describes the upper body and makes no face template."""

    def __init__(self, embedder: Embedder | None, pictures: Pictures | None) -> None:
        self._embedder, self._pictures = embedder, pictures
        self.described: list[FaceTrack] = []

    def add(self, tracks: list[Track], shot: Span) -> None:
        """The tracks' faces go through the model as one batch."""
        tracks = [
            track for track in tracks if _is_a_face(track, shot) and not _is_a_ghost(track, shot)
        ]
        chosen = [_best_portraits(track) for track in tracks]
        batch = [portrait for portraits in chosen for portrait in portraits]
        vectors = iter(self._embedder.embed(batch) if self._embedder and batch else ())
        for track, portraits in zip(tracks, chosen, strict=True):
            embedding = None
            if self._embedder:
                weighted = [next(vectors) * (portrait.quality + 0.05) for portrait in portraits]
                embedding = unit(np.sum(weighted, axis=0))
            self.described.append(self._describe(track, portraits, embedding, shot))

    def _describe(
        self, track: Track, portraits: list[Portrait], embedding: Floats | None, shot: Span
    ) -> FaceTrack:
        track_id, span = str(len(self.described) + 1), _extent(track, shot)
        times = [time_ms for time_ms, _ in track.sightings]
        edges = np.array([face.box for _, face in track.sightings]).T
        key = None
        if self._pictures is not None:
            # Named by its moment and spot, so that a new analysis never puts another face there.
            left, top = (round(edge * 1000) for edge in track.sightings[0][1].box.clipped()[:2])
            key = f"face-{times[0]}-{left}-{top}.jpg"
            self._pictures[key] = to_jpeg(portraits[0].picture_bgr)
        return FaceTrack(
            id=track_id,
            start_ms=span.start_ms,
            end_ms=span.end_ms,
            box=Box(*(np.interp(span.middle_ms, times, edge) for edge in edges)).clipped(),
            path=[Sighting(time_ms=ms, box=face.box.clipped()) for ms, face in track.sightings],
            embedding=embedding,
            quality=round(_typical_quality(track), 3),
            clothing=describe_clothing(portraits),
            silhouette=None if self._embedder else describe_silhouette(portraits),
            mouth=_mouth(track, span),
            portrait=key,
        )


def _is_a_face(track: Track, shot: Span) -> bool:
    """Hands and windows score under 0.8 too, so only a large face that keeps coming back may."""
    best = max((face for _, face in track.sightings), key=lambda face: face.score)
    if len(track.sightings) == 1:
        return best.score > (0.8 if shot.duration_ms < 1500 else 0.88)
    return best.score > 0.8 or (
        best.score > 0.7 and len(track.sightings) > 3 and best.box.height > 0.2
    )


def _is_a_ghost(track: Track, shot: Span) -> bool:
    """The face of the shot before or after, showing through a dissolve or a wipe."""
    lingers = track.ran_in and track.sightings[-1][0] - shot.start_ms < _GHOST_MS
    looms = track.runs_on and shot.end_ms - track.sightings[0][0] < _GHOST_MS
    return (lingers or looms) and shot.duration_ms > 2 * _GHOST_MS


def _typical_quality(track: Track) -> float:
    # Not the very best: one frame in which the blur slipped must not vouch for a hidden face.
    return float(
        np.quantile([portrait.quality for portrait in track.portraits], 0.6, method="lower")
    )


def _best_portraits(track: Track) -> list[Portrait]:
    """The best, and then the best that look different. A longer track is worth more."""
    length_ms = track.sightings[-1][0] - track.sightings[0][0]
    wanted = min(4, 2 + length_ms // 8000)
    best, *others = sorted(track.portraits, key=lambda portrait: -portrait.quality)
    chosen = [best]
    for portrait in others:
        if len(chosen) == wanted or portrait.quality < max(0.3, 0.8 * best.quality):
            break
        face = portrait.aligned_bgr[20:108:2, 20:92:2, 1]
        if all(likeness(face, kept.aligned_bgr[20:108:2, 20:92:2, 1]) < 0.85 for kept in chosen):
            chosen.append(portrait)
    return chosen


def _extent(track: Track, shot: Span) -> Span:
    first_ms, last_ms = track.sightings[0][0], track.sightings[-1][0]
    start_ms = (
        shot.start_ms if first_ms - shot.start_ms < _REACH_TO_CUT_MS else first_ms - _REACH_MS
    )
    end_ms = shot.end_ms if shot.end_ms - last_ms < _REACH_TO_CUT_MS else last_ms + _REACH_MS
    if track.took_over:
        start_ms = first_ms if first_ms - shot.start_ms > _REACH_MS else shot.start_ms
    if track.broken_at_ms is not None and shot.end_ms - track.broken_at_ms > _REACH_MS:
        end_ms = min(end_ms, track.broken_at_ms)
    return Span(start_ms=start_ms, end_ms=max(end_ms, start_ms + 1))


def _mouth(track: Track, span: Span) -> Mouth | None:
    # The first sample of a shot may have been measured across the cut.
    lips = [sample for sample in track.lips if track.sightings[0][0] < sample.time_ms < span.end_ms]
    return mouth_of(lips, span.start_ms) if len(lips) >= 4 else None
