"""The paper's first method: Opponent RootSIFT at Harris corners, as a bag of visual words."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from whowhere_core.places.descriptors import Integers, pack_words
from whowhere_core.values import Floats, Pixels
from whowhere_location.backdrop import Backdrop

VOCABULARY_FILE = Path(__file__).with_name("vocabulary.npy")
_LEVELS, _LEVEL_RATIO = 5, 2**0.5
_CORNERS = 400
"""At the finest level. Each coarser one has half the area, and half as many."""
_OPPONENT_BGR = np.array(
    [[0, -1 / 2, 1 / 2, 128], [-1 / 2, 1 / 4, 1 / 4, 128], [1 / 3, 1 / 3, 1 / 3, 0]]
)


def local_features(backdrop: Backdrop) -> Floats:
    """384 numbers for each corner that is not on a person, at every level of a pyramid."""
    sift = cv2.SIFT.create()
    found = [np.zeros((0, 384), np.float32)]
    for level in range(_LEVELS):
        height, width = (round(n / _LEVEL_RATIO**level) for n in backdrop.picture_bgr.shape[:2])
        if min(height, width) < 16:
            break
        scaled = cv2.resize(backdrop.picture_bgr, (width, height), interpolation=cv2.INTER_AREA)
        planes = cv2.split(cv2.transform(scaled, _OPPONENT_BGR))
        if points := _corners(
            np.asarray(planes[2]), backdrop.mask(width, height), _CORNERS >> level
        ):
            found.append(np.hstack([sift.compute(plane, points)[1] for plane in planes]))
    features = np.concatenate(found)
    roots: Floats = np.sqrt(features / np.maximum(features.sum(axis=1, keepdims=True), 1))
    return roots


def _corners(grey: Pixels, mask: Pixels, count: int) -> list[cv2.KeyPoint]:
    corners = cv2.goodFeaturesToTrack(grey, count, 1e-4, 4, mask=mask, useHarrisDetector=True)
    # Upright, since cameras are.
    return [] if corners is None else [cv2.KeyPoint(x, y, 4, 0) for x, y in corners.reshape(-1, 2)]


def halves(features: Floats) -> list[Floats]:
    """The upper and the lower half of each feature's cells, in all three colour planes."""
    cells = features.reshape(len(features), 3, 2, 64)
    return [cells[:, :, half].reshape(len(features), 192) for half in (0, 1)]


class WordDescriber:
    """A word is a pair of centres, one for each half of a feature: 256 by 256 words."""

    def __init__(self) -> None:
        self._centres = np.load(VOCABULARY_FILE).astype(np.float32)

    def describe_shots(self, shots: Sequence[Sequence[Backdrop]]) -> list[bytes]:
        return [pack_words(np.concatenate([self._words(it) for it in frames])) for frames in shots]

    def describe_example(self, example: Backdrop) -> bytes:
        return self.describe_shots([[example]])[0]

    def _words(self, frame: Backdrop) -> Integers:
        upper, lower = (
            (half @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
            for half, centres in zip(halves(local_features(frame)), self._centres, strict=True)
        )
        words: Integers = upper << 8 | lower
        return words
