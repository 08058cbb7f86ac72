"""Equation 2 of the search paper: a linear combination of ranks."""

import numpy as np

from whowhere_core.values import Floats


def fuse_ranks(first: Floats, second: Floats, weight: float) -> Floats:
    """The first's own scores, dealt out again in the order of the fused ranks.

    So the result keeps the first's scale, and a threshold on it still means the same.
    """
    fused = weight * _ranks(first) + (1 - weight) * _ranks(second)
    return np.sort(first)[_ranks(fused.astype(np.float32)).astype(np.intp)]


def _ranks(scores: Floats) -> Floats:
    """From 0 for the lowest. Equal scores share the mean of their ranks."""
    _, which, counts = np.unique(scores, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - (counts + 1) / 2)[which].astype(np.float32)
    return ranks
