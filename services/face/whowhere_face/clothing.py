"""What someone wears, as colours."""

import cv2
import numpy as np

from whowhere_core.values import Floats, Pixels, unit
from whowhere_face.portrait import Portrait

_LEVELS = np.array([6, 5, 5])
_RANGES = np.array([[0, 255], [100, 164], [96, 160]])
"""Of L, a and b in OpenCV's 8-bit Lab. Few clothes lie outside."""
_CHEST_TOP = 28


def colour_weights(pixels_bgr: Pixels) -> Floats:
    """Each pixel's share in each colour bin, spread between neighbours so that no edge is sharp."""
    if not pixels_bgr.size:
        return np.zeros((0, _LEVELS.prod()), np.float32)
    lab = cv2.cvtColor(pixels_bgr.reshape(1, -1, 3), cv2.COLOR_BGR2Lab)[0]
    place = np.clip((lab - _RANGES[:, 0]) / np.ptp(_RANGES, axis=1), 0, 1) * (_LEVELS - 1)
    light, red, yellow = (
        np.maximum(0, 1 - np.abs(place[:, axis, None] - np.arange(levels))).astype(np.float32)
        for axis, levels in enumerate(_LEVELS)
    )
    shares: Floats = light[:, :, None, None] * red[:, None, :, None] * yellow[:, None, None, :]
    return shares.reshape(len(lab), -1)


def describe_clothing(portraits: list[Portrait]) -> Floats | None:
    """A unit vector whose dot products are Bhattacharyya coefficients. None if no chest shows."""
    chests = [p.bust_bgr[_CHEST_TOP : min(48, p.bust_rows_seen), 10:38] for p in portraits]
    pixels = np.concatenate([chest[::2, ::2].reshape(-1, 3) for chest in chests])
    return unit(np.sqrt(colour_weights(pixels).sum(axis=0))) if len(pixels) > 20 else None
