"""Bottom-up clustering of anything whose statistics add up."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from whowhere_speech.gaussians import Doubles

Labels = NDArray[np.intp]
Affinity = Callable[[Doubles, Doubles], Doubles]
"""Of one cluster's statistics with each of several others'. Above zero means the same voice."""


def agglomerate(statistics: Doubles, affinity: Affinity) -> Labels:
    """Join the closest two clusters until none are alike. Labels count from 0."""
    statistics = statistics.copy()
    count = len(statistics)
    labels = np.arange(count)
    scores = np.full((count, count), -np.inf, np.float32)
    for one in range(1, count):
        scores[one, :one] = scores[:one, one] = affinity(statistics[one], statistics[:one])
    while count and scores.flat[best := scores.argmax()] > 0:
        kept, gone = divmod(int(best), count)
        statistics[kept] += statistics[gone]
        labels[labels == gone] = kept
        scores[gone] = scores[:, gone] = -np.inf
        others = np.isfinite(scores[kept])
        scores[kept, others] = scores[others, kept] = affinity(statistics[kept], statistics[others])
    return np.unique(labels, return_inverse=True)[1]


def totals(statistics: Doubles, labels: Labels) -> Doubles:
    """Each cluster's statistics."""
    sums = np.zeros((labels.max(initial=-1) + 1, *statistics.shape[1:]))
    np.add.at(sums, labels, statistics)
    return sums


def regroup(statistics: Doubles, labels: Labels, affinity: Affinity) -> Labels:
    """Carry on from clusters already made."""
    return agglomerate(totals(statistics, labels), affinity)[labels]
