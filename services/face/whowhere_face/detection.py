"""Finding faces in one frame."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from whowhere_core.media.frame import Frame
from whowhere_core.values import Box, Floats


@dataclass(frozen=True, slots=True)
class Detection:
    box: Box
    score: float
    """0.9 or so for a plain face; under 0.7 for what may be none."""
    landmarks: Floats
    """Eyes, nose tip and mouth corners, left to right on screen, as (5, 2) fractions."""


class Detector(Protocol):
    def detect(self, frame: Frame, longest_side: int) -> list[Detection]:
        """Look at the frame shrunk to that size."""


def from_square(square: Box, score: float, turned: float = 0) -> Detection:
    """For detectors that give only a square from the brows to the chin.

    `turned` is -1 for a profile that looks left, and 1 for one that looks right.
    """
    points = np.array([(0.3, 0.39), (0.7, 0.39), (0.5, 0.6), (0.35, 0.79), (0.65, 0.79)])
    if turned:
        points[:, 0] = (
            0.5 + (points[:, 0] - 0.5) / 2 + turned * np.array([0.2, 0.2, 0.35, 0.2, 0.2])
        )
    landmarks = points * (square.width, square.height) + square[:2]
    left, top, right, bottom = square
    box = Box(
        left + 0.1 * square.width, top, right - 0.1 * square.width, bottom + 0.05 * square.height
    )
    return Detection(box, score, landmarks.astype(np.float32))


def strongest(faces: Iterable[Detection]) -> list[Detection]:
    """One detection for each face that was found several times."""
    kept: list[Detection] = []
    for face in sorted(faces, key=lambda face: -face.score):
        if all(face.box.shared_area(k.box) < 0.4 * min(face.box.area, k.box.area) for k in kept):
            kept.append(face)
    return kept
