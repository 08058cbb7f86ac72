"""A Gaussian mixture of all of a section's speech, and speakers as adaptations of it.

Frames are aligned with its components once. Any stretch is then held as statistics that add up:
for each component, the summed offsets of its frames in standard deviations, then their count.
"""

import numpy as np

from whowhere_core.values import Floats
from whowhere_speech.gaussians import Doubles

_DOUBLINGS, _ROUNDS, _MOST_FRAMES = 4, 3, 20_000
_MEAN_RELEVANCE, _WEIGHT_RELEVANCE = 12, 100


def gains(stretches: Doubles, models: Doubles) -> Doubles:
    """Each stretch's log likelihood under each adapted model, less that under the mixture."""
    return np.asarray(np.tensordot(stretches, models, ((-2, -1), (-2, -1))))


class Mixture:
    def __init__(self, frames: Floats) -> None:
        """Trained by splitting each component in turn, so the same sound gives the same result."""
        frames = frames[:: max(2, len(frames) // _MOST_FRAMES)]
        floor = 0.02 * frames.var(axis=0) + 1e-3
        self._means = frames.mean(axis=0, keepdims=True)
        self._variances = np.maximum(frames.var(axis=0, keepdims=True), floor)
        self._weights = np.ones(1, np.float32)
        for _ in range(_DOUBLINGS):
            widest = self._variances == self._variances.max(axis=1, keepdims=True)
            apart = 0.8 * np.sqrt(self._variances) * widest
            self._means = np.vstack([self._means - apart, self._means + apart])
            self._variances = np.tile(self._variances, (2, 1))
            self._weights = np.tile(self._weights / 2, 2)
            for _ in range(_ROUNDS):
                shares = self._shares(frames)
                counts = shares.sum(axis=0) + 1e-3
                self._means = shares.T @ frames / counts[:, None]
                squares = shares.T @ frames**2 / counts[:, None]
                self._variances = np.maximum(squares - self._means**2, floor)
                self._weights = counts / counts.sum()

    def statistics(self, frames: Floats) -> Doubles:
        """Of `(..., frames, dimensions)`."""
        shares = self._shares(frames).swapaxes(-1, -2)
        counts = shares.sum(axis=-1, keepdims=True)
        offsets = (shares @ frames - counts * self._means) / np.sqrt(self._variances)
        return np.concatenate([offsets, counts], axis=-1, dtype=float)

    def adapted(self, speakers: Doubles) -> Doubles:
        """Each speaker's model, by maximum a posteriori adaptation of the means and weights."""
        counts = speakers[..., -1:]
        shifts = speakers[..., :-1] / (counts + _MEAN_RELEVANCE)
        total = counts.sum(axis=-2, keepdims=True)
        gain = (counts / self._weights[:, None] + _WEIGHT_RELEVANCE) / (total + _WEIGHT_RELEVANCE)
        constant = np.log(gain) - (shifts**2).sum(axis=-1, keepdims=True) / 2
        return np.concatenate([shifts, constant], axis=-1)

    def cross_likelihood_ratio(self, one: Doubles, others: Doubles) -> Doubles:
        """How much better than the mixture each explains the other's frames, in nats a frame."""
        there = gains(others, self.adapted(one)) / others[..., -1].sum(axis=-1)
        back = gains(one, self.adapted(others)) / one[..., -1].sum()
        return np.asarray(there + back)

    def _shares(self, frames: Floats) -> Floats:
        """Each component's share of each frame."""
        means, variances = self._means, self._variances
        scores = frames @ (means / variances).T - frames**2 @ (0.5 / variances).T
        scores += np.log(self._weights) - (means**2 / variances + np.log(variances)).sum(axis=1) / 2
        shares: Floats = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), -30))
        shares /= shares.sum(axis=-1, keepdims=True)
        return shares
