"""Following a face from frame to frame, and measuring how its lips move."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from whowhere_core.evidence.faces import Mouth
from whowhere_core.media.frame import Frame
from whowhere_core.values import Box, Pixels
from whowhere_face.detection import Detection
from whowhere_face.shots import likeness

SIZE = (48, 64)
_MOUTH_Y = 40
_FACE_HEIGHT = 64
"""In pixels of the patch, which runs from the eyes to under the chin."""

# Windows as wide as the mouth, on the nose, the upper lip and the lower lip.
_POINTS = np.array([(SIZE[0] / 2, _MOUTH_Y + y) for y in (-14, -7, 5)], np.float32)
_WINDOW = (17, 9)
MOUTH = np.s_[_MOUTH_Y - 8 : _MOUTH_Y + 12, 13:35]
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03)

Activity = Callable[[Pixels, Pixels], float]
"""Another measure of how much the lips moved between two patches."""


@dataclass(frozen=True, slots=True)
class LipSample:
    time_ms: int
    opening: float
    """Face heights a second."""
    contrast: float
    """Change in the mouth's contrast, which teeth and shadow raise as it opens."""
    activity: float


def mouth_of(samples: list[LipSample], start_ms: int) -> Mouth:
    times, opening, contrast, activity = np.array(
        [(s.time_ms - start_ms, s.opening, s.contrast, s.activity) for s in samples], np.float32
    ).T
    # Each is scaled by its own usual size and squashed, so that a turn of the head is no louder.
    opening, contrast = (
        np.tanh(v / (3 * np.median(np.abs(v)) + 1e-6)) for v in (opening, contrast)
    )
    return Mouth(times_ms=times, opening=0.6 * opening + 0.4 * contrast, activity=activity)


def _contrast(patch: Pixels) -> float:
    mean, deviation = cv2.meanStdDev(patch[MOUTH])
    return float(deviation[0, 0] / (mean[0, 0] + 1))


class LipFollower:
    """A window that stays on one face between detections."""

    def __init__(self, frame: Frame, face: Detection, activity: Activity | None = None) -> None:
        x, y = face.landmarks[3:].mean(axis=0).tolist()
        self._step_y = face.box.height / _FACE_HEIGHT
        self._step_x = self._step_y * frame.size[1] / frame.size[0]
        self._left, self._top = x - self._step_x * SIZE[0] / 2, y - self._step_y * _MOUTH_Y
        self._activity = activity
        self._time_ms, self._patch = frame.time_ms, self._cut(frame)
        self._lag = (0.0, 0.0)
        self.moved = (0.0, 0.0)
        """How far the face has gone since the detection, in fractions of the picture."""

    def follow(self, frame: Frame) -> LipSample | None:
        """None when the window no longer shows the same face."""
        before, patch = self._patch, self._cut(frame)
        seconds = (frame.time_ms - self._time_ms) / 1000
        self._time_ms, self._patch = frame.time_ms, patch
        is_unlike = cv2.norm(patch, before, cv2.NORM_L1) > 15 * patch.size
        if is_unlike and likeness(patch, before) < 0.1:
            return None
        arrived = cv2.calcOpticalFlowPyrLK(
            before, patch, _POINTS, _POINTS.copy(), winSize=_WINDOW, maxLevel=1, criteria=_CRITERIA
        )[0]
        (head_x, head_y), (_, upper), (_, lower) = (arrived - _POINTS).clip(-8, 8).tolist()
        opening = (lower - (upper + head_y) / 2) / _FACE_HEIGHT / seconds
        activity = self._activity(before, patch) if self._activity else abs(opening) * 10
        self._keep_up(frame, head_x, head_y)
        return LipSample(frame.time_ms, opening, _contrast(patch) - _contrast(before), activity)

    def _keep_up(self, frame: Frame, head_x: float, head_y: float) -> None:
        self.moved = self.moved[0] + head_x * self._step_x, self.moved[1] + head_y * self._step_y
        self._lag = lag_x, lag_y = self._lag[0] + head_x, self._lag[1] + head_y
        if max(abs(lag_x), abs(lag_y)) > 1.5:
            self._left += lag_x * self._step_x
            self._top += lag_y * self._step_y
            self._lag, self._patch = (0.0, 0.0), self._cut(frame)

    def _cut(self, frame: Frame) -> Pixels:
        right, bottom = self._left + SIZE[0] * self._step_x, self._top + SIZE[1] * self._step_y
        return frame.gray(SIZE, Box(self._left, self._top, right, bottom))
