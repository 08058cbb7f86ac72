"""The two papers' measures that rest on dense optical flow."""

from typing import cast

import cv2
import numpy as np

from whowhere_core.values import Floats, Pixels
from whowhere_face.lips import MOUTH
from whowhere_face.shots import pixel_difference

_DIRECTIONS = 8
_LEAST_MOTION_PX = 0.1


def _flow(before: Pixels, after: Pixels) -> Floats:
    start = np.zeros((*before.shape, 2), np.float32)
    return cast(Floats, cv2.calcOpticalFlowFarneback(before, after, start, 0.5, 2, 7, 2, 5, 1.1, 0))


def displaced_frame_difference(before: Pixels, after: Pixels) -> float:
    """What is left of the difference once motion is undone: the search paper's sign of a cut."""
    rows, columns = np.indices(before.shape, np.float32)
    flow = _flow(before, after)
    undone = cv2.remap(
        after,
        columns + flow[..., 0],
        rows + flow[..., 1],
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return pixel_difference(before, cast(Pixels, undone))


def flow_entropy(before: Pixels, after: Pixels) -> float:
    """The face-naming paper's lip activity: how disordered the directions of the mouth's flow are.

    From 0 when all its pixels keep still or move as one, to 1.
    """
    flow = _flow(before, after)
    across, down = (flow[MOUTH] - np.median(flow, axis=(0, 1))).reshape(-1, 2).T
    direction = np.round(np.arctan2(down, across) / (2 * np.pi) * _DIRECTIONS) % _DIRECTIONS
    direction[np.hypot(across, down) < _LEAST_MOTION_PX] = _DIRECTIONS  # Stillness has a bin too.
    shares = np.unique(direction, return_counts=True)[1] / len(direction)
    return float(-(shares * np.log(shares)).sum() / np.log(_DIRECTIONS + 1))
