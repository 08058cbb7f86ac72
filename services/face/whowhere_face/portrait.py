"""A face cut out of its frame, and how good a look at the person it is."""

from dataclasses import dataclass
from typing import Self, cast

import cv2
import numpy as np

from whowhere_core.media.frame import Frame
from whowhere_core.values import Box, Floats, Pixels
from whowhere_face.detection import Detection

_SIDE = 160
_MARGIN = 1.5
"""The picture's side, in face heights."""
_BUST_SIZE = (48, 64)

TEMPLATE = np.array(
    [
        [38.2946, 51.6963],
        [73.5318, 51.5014],
        [56.0252, 71.7366],
        [41.5493, 92.3655],
        [70.7299, 92.2041],
    ]
)
"""Where OpenCV's FaceRecognizerSF puts the five landmarks in a 112-pixel crop."""


@dataclass(frozen=True, slots=True)
class Portrait:
    time_ms: int
    picture_bgr: Pixels
    aligned_bgr: Pixels
    """112 pixels square, on the template."""
    bust_bgr: Pixels
    """Head and chest: 3 face widths by 3.2 face heights, from 0.3 above the face."""
    bust_rows_seen: int
    """How many of its rows lie inside the frame."""
    quality: float

    @classmethod
    def cut(cls, frame: Frame, face: Detection) -> Self:
        (x, y), box = face.box.centre, face.box
        half_height = box.height * _MARGIN / 2
        half_width = half_height * frame.size[1] / frame.size[0]
        around = Box(x - half_width, y - half_height, x + half_width, y + half_height)
        picture = frame.bgr((_SIDE, _SIDE), around)
        landmarks = ((face.landmarks - around[:2]) / (around.width, around.height) * _SIDE).astype(
            np.float32
        )
        aligned = cv2.warpAffine(
            picture, _similarity(landmarks), (112, 112), borderMode=cv2.BORDER_REPLICATE
        )
        top = box.top - 0.3 * box.height
        bust = Box(x - 1.5 * box.width, top, x + 1.5 * box.width, top + 3.2 * box.height)
        rows_seen = int(min(1, (1 - top) / bust.height) * _BUST_SIZE[1])
        quality = _quality(picture, face, landmarks, box.height * frame.size[1])
        return cls(
            frame.time_ms,
            picture,
            cast(Pixels, aligned),
            frame.bgr(_BUST_SIZE, bust),
            rows_seen,
            quality,
        )


def _similarity(landmarks: Floats) -> Floats:
    """The least-squares turn, scale and shift onto the template, as an affine matrix."""
    source, target = landmarks @ [1, 1j], TEMPLATE @ [1, 1j]
    centred = source - source.mean()
    turn = np.vdot(centred, target - target.mean()) / max(1e-6, np.vdot(centred, centred).real)
    shift = target.mean() - turn * source.mean()
    return np.array(
        [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]], np.float32
    )


def _eye_detail(picture_bgr: Pixels, eyes: Floats) -> float:
    """Texture around the eyes, against their brightness: 0.04 or so, and under 0.005 if hidden.

    It is the mixed derivative, which is blind to the straight edges of a bar or a mosaic.
    """
    detail = 1.0
    for x, y in eyes.astype(int).clip(16, _SIDE - 16).tolist():
        patch = cv2.cvtColor(picture_bgr[y - 13 : y + 9, x - 14 : x + 12], cv2.COLOR_BGR2GRAY)
        smooth = cv2.GaussianBlur(patch.astype(np.float32), (7, 7), 1.2)
        mixed = np.abs(cv2.Sobel(smooth, -1, 1, 1)[3:-3, 3:-3]).ravel()
        detail *= np.partition(mixed, mixed.size // 2)[mixed.size // 2] / (cv2.mean(patch)[0] + 20)
    return float(detail**0.5)


def _quality(picture_bgr: Pixels, face: Detection, landmarks: Floats, height_px: float) -> float:
    left_eye, right_eye, nose = landmarks[:3]
    across = right_eye - left_eye
    turned = abs((nose - (left_eye + right_eye) / 2) @ across) / max(1e-6, across @ across)
    return float(
        np.interp(_eye_detail(picture_bgr, landmarks[:2]), (0.005, 0.015, 0.035), (0, 0.9, 1))
        * np.interp(height_px, (14, 36, 90), (0, 0.85, 1))
        * np.interp(face.score, (0.5, 0.8, 0.9), (0.3, 0.75, 1))
        * np.interp(turned, (0.15, 0.6, 1.3), (1, 0.85, 0.5))
    )
