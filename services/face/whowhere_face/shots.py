"""Shot boundaries: cuts, dissolves and wipes, but not flashes."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from whowhere_core.media.frame import Frame
from whowhere_core.time import Span
from whowhere_core.values import Floats, Pixels, unit

LATENCY_MS = 3000
"""A boundary is reported at most this long after it happened."""

_SIZE = (64, 36)
_ABOVE_CAPTIONS = 26
_LEAST_CUT = 3.0
_FLASH_MS = 240
_DISSOLVE_SPANS_MS = (480, 960, 1920)
_DISSOLVE_STEP_MS = 120

Difference = Callable[[Pixels, Pixels], float]


def pixel_difference(before: Pixels, after: Pixels) -> float:
    """Capped at each pixel, so that it measures how much of the picture changed."""
    return cv2.mean(cv2.threshold(cv2.absdiff(before, after), 24, 0, cv2.THRESH_TRUNC)[1])[0]


def _distance(first: Pixels, second: Pixels) -> float:
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


def likeness(first: Pixels, second: Pixels) -> float:
    """Correlation, which light does not change. 0 when either picture is blank."""
    a, b = (picture.ravel() - np.float32(cv2.mean(picture)[0]) for picture in (first, second))
    return float(a @ b / np.sqrt((a @ a + a.size) * (b @ b + b.size)))


@dataclass(frozen=True, slots=True)
class _Glimpse:
    time_ms: int
    whole: Pixels
    picture: Pixels
    change: float


class ShotDetector:
    def __init__(self, difference: Difference = pixel_difference) -> None:
        self._difference = difference
        self._recent: list[_Glimpse] = []
        self._judged = 0
        """How many of the recent frames have been judged as cuts or not."""
        self._motion = [0.0]
        self._boundary_ms = 0
        self._settled_ms = 70  # The first frames show how much the picture moves.
        self._dissolve: tuple[float, int] | None = None
        self._dissolve_checked_ms = 0
        self.change = 0.0
        """Between the last two frames: about 0 when still, and over 3 at a cut."""
        self.jumped = False
        """Whether the last frame may turn out to open a shot."""

    def see(self, frame: Frame) -> list[int]:
        """The times of boundaries that have become certain."""
        whole = frame.gray(_SIZE)
        picture, recent = whole[:_ABOVE_CAPTIONS], self._recent
        before = self.change
        self.change = self._difference(recent[-1].picture, picture) if recent else 0.0
        self.jumped = self.change > max(_LEAST_CUT, 2 * before)
        recent.append(_Glimpse(frame.time_ms, whole, picture, self.change))
        boundaries = self._judge_cuts(frame.time_ms - _FLASH_MS)
        judged_ms = recent[max(0, self._judged - 1)].time_ms
        if judged_ms - self._dissolve_checked_ms >= _DISSOLVE_STEP_MS:
            self._dissolve_checked_ms = judged_ms
            boundaries += self._judge_dissolve(judged_ms)
            stale = min(self._index_at(judged_ms - LATENCY_MS - 1000), self._judged - 1)
            del recent[:stale]
            self._judged -= stale
        return boundaries

    def finish(self) -> list[int]:
        boundaries = self._judge_cuts(self._recent[-1].time_ms - 1)
        return boundaries + self._take_dissolve()

    def look_of(self, shot: Span) -> Floats:
        """A coarse picture of a shot that has just ended, as a unit vector without its mean."""
        at = self._index_at(max(shot.middle_ms, shot.end_ms - 1000) + 1) - 1
        coarse = cv2.resize(self._recent[max(0, at)].whole, (16, 9), interpolation=cv2.INTER_AREA)
        return unit((coarse - coarse.mean()).astype(np.float32).ravel())

    def _index_at(self, time_ms: int) -> int:
        return bisect_left(self._recent, time_ms, key=lambda glimpse: glimpse.time_ms)

    def _judge_cuts(self, until_ms: int) -> list[int]:
        boundaries = []
        while self._judged < len(self._recent) and self._recent[self._judged].time_ms <= until_ms:
            glimpse = self._recent[self._judged]
            if glimpse.time_ms >= self._settled_ms:
                if self._is_cut(self._judged):
                    boundaries.append(glimpse.time_ms)
                    self._boundary_ms, self._settled_ms = glimpse.time_ms, glimpse.time_ms + 100
                    self._motion, self._dissolve = [0.0], None
                elif glimpse.time_ms >= self._settled_ms:
                    self._motion = [*self._motion[-4:], glimpse.change]
            self._judged += 1
        return boundaries

    def _is_cut(self, at: int) -> bool:
        change = self._recent[at].change
        # The largest recent change, not the mean: converted film repeats some frames.
        if change < max(_LEAST_CUT, 1.5 * max(self._motion) + 2):
            return False
        before, after = self._recent[at - 1].picture, self._recent[at:]
        for glimpse in after[1:]:
            if self._difference(before, glimpse.picture) < change / 2:
                self._settled_ms = glimpse.time_ms + 1  # A flash: the same picture came back.
                return False
        motion_after = sorted(glimpse.change for glimpse in after[2:])[-2:-1] or [0.0]
        return change > 1.3 * motion_after[0] + 1.5 and likeness(before, after[-1].picture) < 0.97

    def _judge_dissolve(self, now_ms: int) -> list[int]:
        """Halfway through a dissolve or a wipe, every pixel lies between two unlike pictures."""
        last = self._recent[self._index_at(now_ms)].picture
        for span_ms in _DISSOLVE_SPANS_MS:
            if now_ms - span_ms < self._boundary_ms:
                break
            first = self._recent[self._index_at(now_ms - span_ms)].picture
            apart = _distance(first, last)
            if apart < 12:
                continue
            middle = self._recent[self._index_at(now_ms - span_ms // 2)]
            to_first, to_last = _distance(middle.picture, first), _distance(middle.picture, last)
            detour = to_first + to_last - apart
            strength = 2 * min(to_first, to_last) - 0.3 * apart - 5 * detour
            best = self._dissolve[0] if self._dissolve else 0
            if strength > best and likeness(first, last) < 0.6:
                self._dissolve = strength, middle.time_ms
        is_over = self._dissolve and now_ms - self._dissolve[1] > _DISSOLVE_SPANS_MS[-1] // 2 + 200
        return self._take_dissolve() if is_over else []

    def _take_dissolve(self) -> list[int]:
        if self._dissolve is None:
            return []
        self._boundary_ms, self._dissolve = self._dissolve[1], None
        return [self._boundary_ms]
