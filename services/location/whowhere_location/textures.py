"""What stands in for DINOv2 where no model can be had: edges and colours around each patch."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from whowhere_core.values import Floats, unit
from whowhere_location.backdrop import PATCH, Backdrop

_DIRECTIONS = 8
_CELL = PATCH // 2
_QUIET = 0.01
"""Edges weaker than this are noise, and are not scaled up to look like a pattern."""


def patch_vectors(backdrops: Sequence[Backdrop]) -> Iterator[Floats]:
    return map(_describe, backdrops)


def _describe(backdrop: Backdrop) -> Floats:
    """As in SIFT, 4 by 4 cells of 8 directions, for brightness and two opponent colours."""
    blue, green, red = np.log(backdrop.fitted_bgr.astype(np.float32) + 12).transpose(2, 0, 1).copy()
    planes = ((blue + green + red) / 3, red - green, (red + green) / 2 - blue)
    cells = np.concatenate([_edge_cells(plane) for plane in planes], axis=2)
    padded = np.pad(cells, ((2, 2), (2, 2), (0, 0)), "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (6, 6), axis=(0, 1))[::2, ::2]
    around = windows[..., [0, 2, 3, 5], :][..., [0, 2, 3, 5]].reshape(len(backdrop.kept), -1)
    roots = np.sqrt(around[backdrop.kept] + _QUIET / 10)
    return unit(roots - roots.mean(axis=1, keepdims=True) * 0.85)


def _edge_cells(plane: Floats) -> Floats:
    smooth = cv2.GaussianBlur(plane, (0, 0), 1)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    size = plane.shape[1] // _CELL, plane.shape[0] // _CELL
    angles = np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
    slopes = (cv2.addWeighted(across, np.cos(a), down, np.sin(a), 0) for a in angles)
    cells = [cv2.resize(np.maximum(s, 0), size, interpolation=cv2.INTER_AREA) for s in slopes]
    return np.asarray(cv2.GaussianBlur(np.stack(cells, axis=2), (0, 0), 0.8), np.float32)
