"""Finding faces in one frame."""

from dataclasses import dataclass
from typing import Protocol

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
