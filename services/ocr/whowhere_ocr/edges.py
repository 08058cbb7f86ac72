"""Where text may have appeared, judged without a network.

Overlaid text is a dense row of sharp edges that stay on the same pixels. Only edges that rise
from left to right are used: every stroke has one, and a crawl seldom puts two in one place.
"""

from collections import deque
from itertools import chain
from typing import cast

import cv2
import numpy as np

from whowhere_core.media.frame import Frame, Size
from whowhere_core.values import Box, Pixels

_AREA = 640 * 360
_CELL = 4
_SHARP, _FAINT = 44, 16
"""Steps in brightness over two pixels. An edge is born at the first and lives to the second."""
STILL_SAMPLES = 3
_KEPT_SAMPLES = 16
_WINDOW = (7, 2)
"""In cells: a short word in small type."""
_DENSE, _NEW = 0.11 * 255, 0.08 * 255


def _above(strengths: Pixels, least: float) -> Pixels:
    return cast(Pixels, cv2.threshold(strengths, least, 255, cv2.THRESH_BINARY)[1])


def _density(mask: Pixels) -> Pixels:
    for _ in range(2):  # Halving has a fast path that quartering lacks.
        mask = cast(Pixels, cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return cast(Pixels, cv2.blur(mask, _WINDOW))


class Imprint:
    """The edges of one line, by which it is followed without being read again."""

    def __init__(self, strengths: Pixels, rows: slice, columns: slice) -> None:
        patch = strengths[rows, columns]
        across, down = np.nonzero(np.greater(patch.T, max(_FAINT, patch.max(initial=0) // 2)))
        self._places = (down + rows.start) * strengths.shape[1] + across + columns.start
        self._least = patch[down, across] * np.float32(0.4)
        # Stretches of about three letters: one changed word must end the line.
        count = max(1, min(len(across) // 24, patch.shape[1] // max(1, 2 * len(patch))))
        self._divide(count, share=0.7)

    def _divide(self, count: int, *, share: float) -> None:
        self._starts = np.arange(count) * len(self) // count
        self._needed = share * np.diff(self._starts, append=len(self))

    def loosen(self) -> None:
        """Let some of the characters change."""
        self._divide(1, share=0.35)

    def __len__(self) -> int:
        return len(self._places)

    def shows_in(self, strengths: Pixels) -> bool:
        kept = np.add.reduceat(strengths.take(self._places) > self._least, self._starts, dtype=int)
        return bool((kept > self._needed).all())


class StillEdges:
    """The last few samples of a video, and which of their edges have been looked at."""

    def __init__(self, displayed: Size) -> None:
        scale = (_AREA / (displayed[0] * displayed[1])) ** 0.5
        width, height = (max(2, round(side * scale / _CELL)) * _CELL for side in displayed)
        self.size = width, height
        self.samples: deque[tuple[int, Pixels]] = deque(maxlen=_KEPT_SAMPLES)
        """Times and edge strengths, the latest last."""
        self._still: Pixels = np.zeros((height, width), np.uint8)
        self._known: Pixels = np.zeros((height, width), np.uint8)
        self._changes: deque[list[Box]] = deque(maxlen=STILL_SAMPLES - 1)

    def add(self, frame: Frame, time_ms: int) -> None:
        gray = frame.gray(self.size, still=True)
        strengths = np.zeros_like(gray)
        cv2.subtract(gray[:, 2:], gray[:, :-2], strengths[:, 1:-1])
        self.samples.append((time_ms, strengths))
        self._known &= _above(strengths, _FAINT)
        self._still = strengths
        for _, earlier in list(self.samples)[-STILL_SAMPLES:-1]:
            self._still = np.minimum(self._still, earlier)
        self._changes.append([])
        for box in chain.from_iterable(self._changes):
            self._still[self._window(box)] = 0

    @property
    def is_ready(self) -> bool:
        return len(self.samples) >= STILL_SAMPLES

    def new_regions(self) -> list[Box]:
        """Text-like patches with edges that have not been looked at."""
        still = _above(self._still, _SHARP)
        fresh = _density(still & ~self._known) > _NEW
        if not fresh.any():
            return []
        density = _density(still)
        moving = _density(_above(self.samples[-1][1], _SHARP)) // 2 > density
        dense = ((density > _DENSE) & ~moving).astype(np.uint8)
        # Words join into lines, so that a line is always looked at whole.
        joined = cv2.dilate(dense, np.ones((1, 5), np.uint8))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
        counts = np.bincount(labels[fresh & (dense > 0)], minlength=len(stats))
        rows, columns = dense.shape
        return [
            Box(x / columns, y / rows, (x + w) / columns, (y + h) / rows)
            for (x, y, w, h, _), count in zip(stats.tolist(), counts, strict=True)
            if count >= 8 and w >= 11
        ]

    def mark_known(self, box: Box) -> None:
        window = self._window(box)
        self._known[window] = _above(self.samples[-1][1], _FAINT)[window]

    def forget(self, box: Box) -> None:
        self._known[self._window(box)] = 0

    def note_change(self, box: Box) -> None:
        """Its text has gone. The edges that the next text shares with it are not still yet."""
        self.forget(box)
        self._changes[-1].append(box)
        self._still[self._window(box)] = 0

    def imprint(self, box: Box) -> Imprint | None:
        """None if what the box holds is moving."""
        window = self._window(box)
        imprint = Imprint(self._still, *window)
        latest = Imprint(self.samples[-1][1], *window)
        return imprint if len(imprint) >= max(12, 0.45 * len(latest)) else None

    def _window(self, box: Box) -> tuple[slice, slice]:
        width, height = self.size
        left, top, right, bottom = box.clipped()
        return (
            slice(round(top * height), round(bottom * height)),
            slice(round(left * width), round(right * width)),
        )
