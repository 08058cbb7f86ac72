"""Choosing the pictures that are kept of each shot."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from whowhere_core.engine import Pictures
from whowhere_core.evidence.faces import Keyframe
from whowhere_core.media.frame import Frame
from whowhere_core.pictures import to_jpeg
from whowhere_core.time import Span
from whowhere_core.values import Box, Pixels
from whowhere_face.shots import likeness

Sampling = Literal["auto", "each_second", "ten_a_shot"]

_LONGEST_SIDE = 480
_MOST_HELD = 40
_STRETCH_MS = 8000
"""Under `auto`, each such stretch of a long shot gets a keyframe, if it shows something new."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    time_ms: int
    picture_bgr: Pixels
    faces: list[Box]


class KeyframeChooser:
    def __init__(self, pictures: Pictures, sampling: Sampling) -> None:
        self._pictures, self._sampling = pictures, sampling
        self._step_ms = 100 if sampling == "ten_a_shot" else 1000
        self._held: list[_Candidate] = []
        self._last_kept: _Candidate | None = None
        self._offered_ms = -self._step_ms
        self.keyframes: list[Keyframe] = []

    def is_due(self, time_ms: int) -> bool:
        return time_ms - self._offered_ms >= self._step_ms

    def offer(self, frame: Frame, faces: list[Box]) -> None:
        self._offered_ms = frame.time_ms
        self._held.append(_Candidate(frame.time_ms, frame.bgr(frame.fitted(_LONGEST_SIDE)), faces))
        if self._sampling == "ten_a_shot" and len(self._held) > _MOST_HELD:
            gaps = np.diff([candidate.time_ms for candidate in self._held[:-10]])
            del self._held[1 + int(np.argmin(gaps[:-1] + gaps[1:]))]

    def pass_time(self, shot_so_far: Span) -> None:
        """Store from the settled part of a long shot, so that little is held."""
        start_ms = self._held[0].time_ms if self._held else shot_so_far.end_ms
        if self._sampling != "ten_a_shot" and shot_so_far.end_ms - start_ms >= _STRETCH_MS:
            self._keep_from(shot_so_far.start_ms, start_ms + _STRETCH_MS)

    def close(self, shot: Span) -> None:
        self._keep_from(shot.start_ms, shot.end_ms)

    def _keep_from(self, shot_start_ms: int, until_ms: int) -> None:
        ready = [candidate for candidate in self._held if candidate.time_ms < until_ms]
        del self._held[: len(ready)]
        if ready and self._sampling == "auto":
            middle_ms = (ready[0].time_ms + until_ms) / 2
            middle, last = min(ready, key=lambda c: abs(c.time_ms - middle_ms)), self._last_kept
            is_repeat = last and last.time_ms >= shot_start_ms and _alike(last, middle)
            ready = [] if is_repeat else [middle]
        elif self._sampling == "ten_a_shot" and len(ready) > 10:
            ready = [ready[at] for at in np.linspace(0, len(ready) - 1, 10).round().astype(int)]
        for candidate in ready:
            key = f"keyframe-{candidate.time_ms}.jpg"
            self._pictures[key], self._last_kept = to_jpeg(candidate.picture_bgr), candidate
            self.keyframes.append(
                Keyframe(time_ms=candidate.time_ms, picture=key, faces=candidate.faces)
            )


def _alike(first: _Candidate, second: _Candidate) -> bool:
    a, b = (candidate.picture_bgr[::8, ::8, 1] for candidate in (first, second))
    return a.shape == b.shape and likeness(a, b) > 0.7
