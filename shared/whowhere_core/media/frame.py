"""A decoded picture. Nothing is converted until someone asks for those pixels."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol, Self, cast

import cv2
import numpy as np

from whowhere_core.evidence.document import Findings
from whowhere_core.values import WHOLE, Box, Floats, Pixels

Size = tuple[int, int]
"""Width and height."""


class Frame:
    """Upright 8-bit YUV planes. Boxes are fractions, so the pixels need not be square."""

    __slots__ = ("_planes", "_to_bgr", "interlaced", "size", "time_ms")

    def __init__(
        self,
        time_ms: int,
        planes: Sequence[Pixels],
        size: Size,
        *,
        interlaced: bool = False,
        bt709: bool = False,
        full_range: bool = False,
    ) -> None:
        self.time_ms = time_ms
        self.size = size
        """As displayed, in square pixels."""
        self.interlaced = interlaced
        self._planes = planes
        self._to_bgr = _yuv_to_bgr(bt709, full_range)

    @classmethod
    def of_picture(cls, picture_bgr: Pixels, time_ms: int = 0) -> Self:
        y, cr, cb = cv2.split(cv2.cvtColor(picture_bgr, cv2.COLOR_BGR2YCrCb))
        height, width = y.shape
        return cls(time_ms, cast(list[Pixels], [y, cb, cr]), (width, height), full_range=True)

    @property
    def luma(self) -> Pixels:
        """The stored brightness plane, with both fields. It costs nothing; do not write to it."""
        return self._planes[0]

    def fitted(self, longest_side: int) -> Size:
        """The displayed shape, shrunk if need be."""
        width, height = self.size
        scale = min(1, longest_side / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))

    def gray(self, size: Size, box: Box = WHOLE, *, still: bool = False) -> Pixels:
        """Of an interlaced picture one field is used, unless what the box holds is `still`."""
        return self._resampled(self.luma, size, box, still)

    def bgr(self, size: Size, box: Box = WHOLE, *, still: bool = False) -> Pixels:
        yuv = cv2.merge([self._resampled(plane, size, box, still) for plane in self._planes])
        return cast(Pixels, cv2.transform(yuv, self._to_bgr))

    def _resampled(self, plane: Pixels, size: Size, box: Box, still: bool) -> Pixels:
        if self.interlaced and not still:
            plane = plane[::2]
        height, width = plane.shape
        across, down = box.width * width / size[0], box.height * height / size[1]
        # Linear sampling sees two pixels a side, so a stronger reduction goes through double size.
        double = max(across, down) > 2.1
        if double:
            size, across, down = (size[0] * 2, size[1] * 2), across / 2, down / 2
        if box is WHOLE:
            result = cv2.resize(plane, size, interpolation=cv2.INTER_LINEAR)
        else:
            left, top = box.left * width + (across - 1) / 2, box.top * height + (down - 1) / 2
            result = cv2.warpAffine(
                plane,
                np.array([[across, 0, left], [0, down, top]]),
                size,
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
        if double:
            result = cv2.resize(result, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return cast(Pixels, result)


class FrameConsumer(Protocol):
    """One analyser's pass over one video. It may hold on to a few frames, never to all."""

    def see(self, frame: Frame) -> None:
        """Called for every frame, in order of time."""

    def finish(self, end_ms: int) -> Findings: ...


@cache
def _yuv_to_bgr(bt709: bool, full_range: bool) -> Floats:
    red, blue = (0.2126, 0.0722) if bt709 else (0.299, 0.114)
    green = 1 - red - blue
    u, v = 2 * (1 - blue), 2 * (1 - red)
    matrix = np.array([[1, u, 0], [1, -u * blue / green, -v * red / green], [1, 0, v]])
    if not full_range:
        matrix *= [255 / 219, 255 / 224, 255 / 224]
    offset = -matrix @ [0 if full_range else 16, 128, 128]
    return np.column_stack([matrix, offset]).astype(np.float32)
