"""Finding the shots that come from one camera position."""

from collections import deque

import cv2
import numpy as np

from whowhere_core.values import Floats
from whowhere_location.backdrop import Backdrop

_SIZE = (32, 18)
_REMEMBERED = 200
_SIFT_WINDOW = 8
_SIFT_MATCHES = 20


class Cameras:
    """Knows a camera position again by its background, wherever the people have moved to."""

    def __init__(self) -> None:
        self._pictures = np.zeros((_REMEMBERED, _SIZE[0] * _SIZE[1], 3), np.float32)
        self._clear = np.zeros((_REMEMBERED, _SIZE[0] * _SIZE[1]), np.float32)
        self._views = np.zeros(_REMEMBERED, int)
        self._count = 0

    def recognise(self, backdrop: Backdrop, view: int) -> int:
        """The earlier view that shows the same. If none does, this is remembered as `view`."""
        small = cv2.resize(backdrop.fitted_bgr, _SIZE, interpolation=cv2.INTER_AREA)
        picture = small.reshape(-1, 3).astype(np.float32)
        clear = backdrop.without_people(_SIZE).ravel()
        if self._count and clear.any():
            shared = self._clear[: self._count] * clear
            differences = np.abs(self._pictures[: self._count] - picture) @ np.full(3, 1 / 3, "f4")
            difference = (differences * shared).sum(axis=1) / np.maximum(shared.sum(axis=1), 1)
            difference[shared.sum(axis=1) < 0.7 * clear.sum()] = np.inf
            # Two bare walls differ little, so what counts is the difference beside the contrast.
            contrast = np.abs(picture[clear] - picture[clear].mean(axis=0)).mean()
            if difference.min() <= 0.3 * contrast + 0.5:
                return int(self._views[difference.argmin()])
        slot = self._count if self._count < _REMEMBERED else int(self._views.argmin())
        self._pictures[slot], self._clear[slot], self._views[slot] = picture, clear, view
        self._count = min(_REMEMBERED, self._count + 1)
        return view


class SiftThreads:
    """The paper's threads: a shot joins a recent one with which it shares enough SIFT points."""

    def __init__(self) -> None:
        self._sift = cv2.SIFT.create(500)
        self._matcher = cv2.BFMatcher()
        self._recent: deque[tuple[Floats, int]] = deque(maxlen=_SIFT_WINDOW)

    def recognise(self, backdrop: Backdrop, thread: int) -> int:
        """The earlier thread that this continues, or else `thread`."""
        picture = backdrop.picture_bgr
        _, points = self._sift.detectAndCompute(picture, backdrop.mask(*picture.shape[1::-1]))
        if points is None or len(points) < _SIFT_MATCHES:
            return thread
        found = np.asarray(points, np.float32)
        counts = [(self._matches(found, earlier), label) for earlier, label in self._recent]
        most, label = max(counts, default=(0, thread))
        thread = label if most >= _SIFT_MATCHES else thread
        self._recent.append((found, thread))
        return thread

    def _matches(self, points: Floats, others: Floats) -> int:
        pairs = self._matcher.knnMatch(points, others, k=2)
        return sum(best.distance < 0.7 * second.distance for best, second in pairs)
