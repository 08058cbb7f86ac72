"""A picture, and which of its parts show the place and not the people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from whowhere_core.values import Box, Pixels

PATCH = 14
"""The side of a patch, in pixels of `Backdrop.fitted_bgr`."""
_PATCHES = 252
_FEWEST_PATCHES = 6
_BODY = ((-0.3, -0.3, 0.3, 0.1), (-0.9, 0.95, 0.9, 0.7), (-1.4, 1.45, 1.4, 6))
"""Head, shoulders and trunk: what is added to each edge of the face's box, in face sizes."""
_LOGOS = (Box(0, 0, 0.14, 0.17), Box(0.86, 0, 1, 0.17))
"""Where channels put theirs, which would make any two of their shots a little alike."""
_BLACK = 20
_ZOOM = 0.56
_LONGEST_SIDE = 480


@dataclass(frozen=True)
class Backdrop:
    picture_bgr: Pixels
    faces: list[Box]
    logos: Sequence[Box] = ()

    @classmethod
    def of(cls, picture_bgr: Pixels, faces: list[Box]) -> Self:
        """No larger than a keyframe, and without the black bars of a letterbox or a pillarbox."""
        if (scale := _LONGEST_SIDE / max(picture_bgr.shape[:2])) < 1:
            size = [max(1, round(side * scale)) for side in picture_bgr.shape[1::-1]]
            picture_bgr = np.asarray(cv2.resize(picture_bgr, size, interpolation=cv2.INTER_AREA))
        grey = cv2.cvtColor(picture_bgr, cv2.COLOR_BGR2GRAY)
        across, down = (_bar(grey.max(axis=axis) > _BLACK) for axis in (0, 1))
        inside = cls(picture_bgr, faces).cropped(Box(across, down, 1 - across, 1 - down))
        return replace(inside, logos=_LOGOS)

    def cropped(self, part: Box) -> Self:
        height, width = self.picture_bgr.shape[:2]
        rows = slice(int(part.top * height), int(np.ceil(part.bottom * height)))
        columns = slice(int(part.left * width), int(np.ceil(part.right * width)))
        origin, size = np.tile(part[:2], 2), np.tile([part.width, part.height], 2)
        faces, logos = (
            [Box(*((box - origin) / size).tolist()) for box in boxes]
            for boxes in (self.faces, self.logos)
        )
        return type(self)(self.picture_bgr[rows, columns], faces, logos)

    def close_ups(self) -> list[Self]:
        """Its four corners as a longer lens would show them, a little out of focus."""
        soft_bgr = np.asarray(cv2.GaussianBlur(self.picture_bgr, (0, 0), 0.85), np.uint8)
        blurred = replace(self, picture_bgr=soft_bgr)
        corners = [(x, y) for y in (0, 1 - _ZOOM) for x in (0, 1 - _ZOOM)]
        parts = [blurred.cropped(Box(x, y, x + _ZOOM, y + _ZOOM)) for x, y in corners]
        return [part for part in parts if part.without_people((16, 9)).mean() > 0.3]

    def without_people(self, size: tuple[int, int]) -> NDArray[np.bool_]:
        """For each cell of a grid of (columns, rows), whether it is clear of bodies and logos."""
        scale = np.tile(size, 2) * 4
        bodies = np.zeros((scale[1], scale[0]), np.float32)
        parts = [it + np.array(_BODY) * np.tile([it.width, it.height], 2) for it in self.faces]
        edges = np.vstack([np.reshape(self.logos, (-1, 4)), *parts]) * scale
        for left, top, right, bottom in np.maximum(edges, 0).round().astype(int):
            bodies[top:bottom, left:right] = 1
        return cv2.resize(bodies, size, interpolation=cv2.INTER_AREA) < 0.3

    def mask(self, width: int, height: int) -> Pixels:
        """The same for each pixel, as OpenCV's detectors take it."""
        clear = self.without_people(self.grid).astype(np.uint8)
        return np.asarray(cv2.resize(clear, (width, height), interpolation=cv2.INTER_NEAREST))

    @cached_property
    def grid(self) -> tuple[int, int]:
        """Columns and rows of patches, about as many for a picture of any shape."""
        height, width = self.picture_bgr.shape[:2]
        rows = int(np.clip(round((_PATCHES * height / width) ** 0.5), 6, 36))
        return round(_PATCHES / rows), rows

    @cached_property
    def fitted_bgr(self) -> Pixels:
        size = [cells * PATCH for cells in self.grid]
        return np.asarray(cv2.resize(self.picture_bgr, size, interpolation=cv2.INTER_AREA))

    @cached_property
    def kept(self) -> NDArray[np.bool_]:
        """The patches to describe, row by row. All, when people leave too few."""
        clear = self.without_people(self.grid).ravel()
        return clear if clear.sum() >= _FEWEST_PATCHES else np.ones_like(clear)

    def patches(self, plane: NDArray[np.generic]) -> NDArray[np.float32]:
        """The kept patches of a picture laid over the grid, as (patch, row, column, channel)."""
        columns, rows = self.grid
        side = len(plane) // rows
        cells = plane.reshape(rows, side, columns, side, -1).swapaxes(1, 2)
        return cells.reshape(rows * columns, side, side, -1)[self.kept].astype(np.float32)

    @property
    def clarity(self) -> float:
        if self.fitted_bgr[::4, ::4].std(axis=(0, 1)).max() < 3:
            return 0
        tallest = max((face.height for face in self.faces), default=0)
        # A large face means a long lens, and so a small, blurred piece of the room.
        in_focus = 0.25 / np.clip(tallest, 0.25, 0.6)
        return round(max(0.02, float(self.without_people(self.grid).mean() * in_focus)), 3)


def _bar(lit: NDArray[np.bool_]) -> float:
    """The share of these lines that is black at both ends. Past a third it is a dark scene."""
    share = min(int(lit.argmax()), int(lit[::-1].argmax())) / len(lit)
    return share if share < 0.36 else 0
