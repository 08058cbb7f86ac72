"""Frontal and profile cascades, as in the face-naming paper. They come with OpenCV."""

from collections.abc import Iterator
from pathlib import Path
from threading import local

import cv2
import numpy as np
from cv2.data import haarcascades

from whowhere_core.media.frame import Frame
from whowhere_core.values import Box, Pixels
from whowhere_face.detection import Detection, from_square, strongest

_PROFILE_SIDE = 416
_LEAST_PX = 20
_VOTES, _SCORES = (2, 4, 9), (0.66, 0.81, 0.93)


class Cascades(local):
    """A cascade keeps scratch space, so each thread has its own."""

    def __init__(self) -> None:
        self._frontal, self._profile = (
            cv2.CascadeClassifier(str(Path(haarcascades, f"haarcascade_{name}.xml")))
            for name in ("frontalface_alt2", "profileface")
        )

    def detect(self, frame: Frame, longest_side: int) -> list[Detection]:
        gray = frame.gray(frame.fitted(longest_side))
        least_px = max(_LEAST_PX, max(gray.shape) // 22)
        faces = [_face(frame, *found) for found in _squares(self._frontal, gray, least_px)]
        if longest_side < _PROFILE_SIDE:
            return strongest(faces)  # Profiles cost three times as much, and can wait.
        gray = frame.gray(frame.fitted(_PROFILE_SIDE))
        for square, votes in _squares(self._profile, gray, _LEAST_PX):
            faces.append(_face(frame, square, votes, turned=-1))
        # The profile cascade knows only faces that look left.
        for mirrored, votes in _squares(self._profile, gray[:, ::-1].copy(), _LEAST_PX):
            square = mirrored._replace(left=1 - mirrored.right, right=1 - mirrored.left)
            faces.append(_face(frame, square, votes, turned=1))
        return strongest(faces)


def _squares(
    cascade: cv2.CascadeClassifier, gray: Pixels, least_px: int
) -> Iterator[tuple[Box, int]]:
    height, width = gray.shape
    squares, votes = cascade.detectMultiScale2(gray, 1.25, 1, minSize=(least_px, least_px))
    for (x, y, w, h), count in zip(squares, votes, strict=True):
        box = Box(x / width, y / height, (x + w) / width, (y + h) / height)
        yield Box(*map(float, box)), int(count)


def _face(frame: Frame, square: Box, votes: int, turned: int = 0) -> Detection:
    """A turned or tilted head gets few votes, as clutter does. Its colour tells them apart."""
    weight = 2.7 if _is_skin(frame, square) else 1
    score = float(np.interp(votes * weight, _VOTES, _SCORES)) - 0.04 * abs(turned)
    return from_square(square, score, turned)


def _is_skin(frame: Frame, square: Box) -> bool:
    """By hue alone, in which light and dark skin differ little."""
    across, down = 0.25 * square.width, 0.2 * square.height
    middle = Box(
        square.left + across, square.top + down, square.right - across, square.bottom - down
    )
    _, red, blue = cv2.cvtColor(frame.bgr((12, 12), middle), cv2.COLOR_BGR2YCrCb).T - 128.0
    return bool(np.mean((red > 5) & (red < 50) & (blue < 0.3 * red) & (blue > -1.3 * red)) > 0.7)
