"""The face-naming paper's upper body: cut out by GrabCut, as a space-time colour histogram."""

import cv2
import numpy as np
from numpy.typing import NDArray

from whowhere_core.values import Floats
from whowhere_face.clothing import colour_weights
from whowhere_face.portrait import Portrait

_ROWS = 44
"""Lower down there is more often a caption or a desk than a person."""


def describe_silhouette(portraits: list[Portrait]) -> Floats:
    """Over all the portraits, each colour's mass, and the mean and variance of where it lies."""
    colours, places = [], []
    for portrait in portraits:
        rows, columns = np.nonzero(_upper_body(portrait))
        colours.append(colour_weights(portrait.bust_bgr[rows, columns]))
        places.append(np.column_stack([columns, rows]) / portrait.bust_bgr.shape[1::-1])
    weights, place = np.concatenate(colours), np.concatenate(places)
    mass = weights.sum(axis=0) + 1e-6
    mean = place.T @ weights / mass
    variance = np.maximum(0, place.T**2 @ weights / mass - mean**2)
    return np.vstack([mass / mass.sum(), mean, variance]).astype(np.float32).ravel()


def _upper_body(portrait: Portrait) -> NDArray[np.bool_]:
    """Seeded from the face: it and the chest are the person, and the upper corners are not."""
    mask = np.full(portrait.bust_bgr.shape[:2], cv2.GC_PR_BGD, np.uint8)
    mask[:20, :9] = mask[:20, -9:] = cv2.GC_BGD
    mask[30:, 7:-7] = mask[2:30, 15:-15] = cv2.GC_PR_FGD
    mask[9:40, 20:-20] = cv2.GC_FGD
    cv2.setRNGSeed(0)  # GrabCut starts from k-means.
    cv2.grabCut(
        portrait.bust_bgr,
        mask,
        (0, 0, 0, 0),
        np.zeros((1, 65)),
        np.zeros((1, 65)),
        1,
        cv2.GC_INIT_WITH_MASK,
    )
    mask[max(26, min(_ROWS, portrait.bust_rows_seen)) :] = cv2.GC_BGD
    return np.isin(mask, (cv2.GC_FGD, cv2.GC_PR_FGD))
