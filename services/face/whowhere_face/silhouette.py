"""The face-naming paper's upper body: cut out by GrabCut, as a space-time colour histogram."""

import cv2
import numpy as np
from numpy.typing import NDArray

from whowhere_core.values import Floats
from whowhere_face.clothing import colour_weights
from whowhere_face.portrait import Portrait

_HEAD, _CHEST = np.s_[:26, 12:36], np.s_[27:42, 8:40]
"""Described apart, because a frame's edge or a caption often hides the chest."""


def describe_silhouette(portraits: list[Portrait]) -> Floats:
    masks = [_upper_body(portrait) for portrait in portraits]
    return np.concatenate([_histogram(portraits, masks, part) for part in (_HEAD, _CHEST)])


def _histogram(
    portraits: list[Portrait], masks: list[NDArray[np.bool_]], part: tuple[slice, slice]
) -> Floats:
    """Over all the portraits, each colour's mass, and the mean and variance of where it lies."""
    colours, places = [], []
    for portrait, mask in zip(portraits, masks, strict=True):
        colours.append(portrait.bust_bgr[part][mask[part]])
        places.append(np.argwhere(mask[part]) / mask.shape)
    weights, place = colour_weights(np.concatenate(colours)), np.concatenate(places)
    mass = weights.sum(axis=0)
    mean = place.T @ weights / (mass + 1e-6)
    variance = np.maximum(0, place.T**2 @ weights / (mass + 1e-6) - mean**2)
    return np.vstack([mass / max(1, len(place)), mean, variance]).astype(np.float32).ravel()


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
    mask[max(_HEAD[0].stop, portrait.bust_rows_seen) :] = cv2.GC_BGD
    return np.isin(mask, (cv2.GC_FGD, cv2.GC_PR_FGD))
