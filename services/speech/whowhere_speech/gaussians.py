"""Full-covariance Gaussians over cepstra, and the Bayesian information criterion (BIC).

A Gaussian is held as its moments, the sum over frames of z·zᵀ with z = (cepstra, 1), so that
two are joined by adding them.
"""

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

_VARIANCE_FLOOR = 0.1


def moments(frames: NDArray[np.floating]) -> Doubles:
    """Of `(..., frames, dimensions)`."""
    extended = np.concatenate([frames, np.ones((*frames.shape[:-1], 1))], axis=-1)
    return extended.swapaxes(-1, -2) @ extended


def bic_distance(one: Doubles, other: Doubles, *, weight: float = 1, drift: float = 0) -> Doubles:
    """What two Gaussians gain in likelihood over one, as a multiple of the penalty for the second.

    The BIC's own penalty, here times `weight`, tells any two long stretches apart, even of one
    voice. `drift` adds to it what one voice may differ from itself, in nats a frame.
    """
    both = one + other
    dimensions, frames = both.shape[-1] - 1, both[..., -1, -1]
    penalty = weight * dimensions * (dimensions + 3) / 4 * np.log(frames)
    penalty += drift * one[..., -1, -1] * other[..., -1, -1] / frames
    return np.asarray((_cost(both) - _cost(one) - _cost(other)) / penalty)


def _cost(gaussian: Doubles) -> Doubles:
    count = gaussian[..., -1, -1]
    floor = np.diag([_VARIANCE_FLOOR] * (gaussian.shape[-1] - 1) + [0])
    return np.asarray(count / 2 * np.linalg.slogdet(gaussian / count[..., None, None] + floor)[1])
