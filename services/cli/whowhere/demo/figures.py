"""A portrait as a puppet: cut out, scaled, and with a jaw that opens."""

from functools import lru_cache
from typing import cast

import cv2
import numpy as np
from PIL import ImageColor

from whowhere.demo.cast import Portrait
from whowhere.demo.material import sample
from whowhere_core.values import Pixels

OPENINGS = 8
"""The steps from a closed mouth to a wide open one."""

# A figure's extent around the middle of its face, in face heights.
HALF_WIDTH, ABOVE, BELOW = 1.8, 1.1, 1.7

_JAW_DROP = 0.075
_INSIDE_MOUTH = (22, 16, 48, 255)


@lru_cache(maxsize=128)
def figure(portrait: Portrait, face_px: int, opening: int = 0, blurred: bool = False) -> Pixels:
    """BGRA. `blurred` hides the eyes and nose, as for a protected source."""
    if opening:
        return _opened(figure(portrait, face_px, 0, blurred), portrait, face_px, opening / OPENINGS)
    cut_out = _cut_out(portrait, face_px)
    if blurred:
        top, bottom = round((ABOVE - 0.4) * face_px), round((ABOVE + 0.12) * face_px)
        left, right = round((HALF_WIDTH - 0.5) * face_px), round((HALF_WIDTH + 0.5) * face_px)
        upper_face = cut_out[top:bottom, left:right, :3]
        upper_face[:] = cv2.GaussianBlur(upper_face, (0, 0), face_px / 9)
    return cut_out


def paste(canvas: Pixels, layer_bgra: Pixels, left: float, top: float) -> None:
    """Draws in place, at a position that may lie between pixels or off the canvas."""
    x, y = max(0, int(left)), max(0, int(top))
    height, width = layer_bgra.shape[:2]
    under = canvas[y : int(top + height), x : int(left + width)]
    if not under.size:
        return
    shift = np.array([[1, 0, left - x], [0, 1, top - y]], np.float32)
    over = cv2.warpAffine(layer_bgra, shift, under.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    alpha = cv2.extractChannel(over, 3).astype(np.float32) / 255
    under[:] = cv2.blendLinear(cv2.cvtColor(over, cv2.COLOR_BGRA2BGR), under, alpha, 1 - alpha)


def _placement(portrait: Portrait, face_px: float) -> cv2.typing.MatLike:
    """From the file's pixels to the figure's."""
    x, y, width, height = portrait.face_xywh
    middle = x + width / 2, y + height / 2
    matrix = cv2.getRotationMatrix2D(middle, portrait.tilt_degrees, face_px / height)
    matrix[:, 2] += np.array([HALF_WIDTH, ABOVE]) * face_px - middle
    return matrix


def _cut_out(portrait: Portrait, face_px: int) -> Pixels:
    picture = cv2.cvtColor(np.asarray(sample(portrait.file)), cv2.COLOR_RGB2BGRA)
    points = np.array([point.split(",") for point in portrait.outline.split()], np.int32)
    unit = portrait.face_xywh[3]
    mask = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [points], (255,))
    picture[..., 3] = cv2.GaussianBlur(mask, (0, 0), unit / 100)
    size = round(2 * HALF_WIDTH * unit), round((ABOVE + BELOW) * unit)
    upright = cv2.warpAffine(picture, _placement(portrait, unit), size)
    if portrait.jacket:
        upright = _with_jacket(cast(Pixels, upright), portrait.jacket, unit)
    scale = face_px / unit
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cast(Pixels, cv2.resize(upright, None, fx=scale, fy=scale, interpolation=method))


def _with_jacket(head: Pixels, colour: str, unit: int) -> Pixels:
    down, across = np.mgrid[: head.shape[0], : head.shape[1]] / unit
    across, down = np.abs(across - HALF_WIDTH), down - ABOVE
    shoulder = 0.47 + 0.3 * across + (across / 1.13) ** 12
    light = 1.15 - 0.4 * across**2
    jacket = np.clip(np.array(ImageColor.getrgb(colour)[::-1]) * light[..., None], 0, 255)
    dressed = jacket.astype(np.uint8)
    outside = down < shoulder
    dressed[outside] = head[outside, :3]
    paste(dressed, head, 0, 0)
    alpha = np.clip((down - shoulder) * unit / 2, 0, 1) * 255
    return np.dstack([dressed, np.maximum(alpha.astype(np.uint8), head[..., 3])])


def _opened(closed: Pixels, portrait: Portrait, face_px: int, share: float) -> Pixels:
    lips_x, lips_y = _placement(portrait, face_px) @ np.array([*portrait.lips_xy, 1])
    half_lips = portrait.lips_width / portrait.face_xywh[3] * face_px / 2
    y, x = np.mgrid[: closed.shape[0], : closed.shape[1]].astype(np.float32)
    below = y - lips_y
    # The drop is as wide as the lips at the lips, as the jaw lower down, and ends in the neck.
    reach = half_lips + np.clip(below, 0, face_px * 0.15)
    drop = share * _JAW_DROP * face_px * np.clip(1 - ((x - lips_x) / reach) ** 2, 0, 1)
    drop *= (below > -1) * np.clip(2 - below / (0.28 * face_px), 0, 1)
    moved = cv2.remap(closed, x, (y - drop).astype(np.float32), cv2.INTER_LINEAR)
    gap = (np.clip(drop - below, 0, 1) * np.clip(below + 1, 0, 1) * np.clip(drop, 0, 1))[..., None]
    return cast(Pixels, (moved * (1 - gap) + gap * _INSIDE_MOUTH).astype(np.uint8))
