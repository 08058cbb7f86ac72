"""From the cosine of two vectors to the probability that they are of one person."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whowhere_core.values import Floats, unit

Doubles = NDArray[np.float64]
Kind = Literal["face", "voice", "clothing"]

NAMING = 0.9
"""The least probability at which a match gives a name."""
SUGGESTING = 0.1
DOUBT = 0.4
"""Scales a match that may only be suggested, so that it never passes for likely."""
SAME_FACE = 0.363
"""The cosine that will do when a name or the resolver already says that two faces are one."""

_FEWEST_STRANGERS = 10_000
_SLOPE_BEYOND_TYPICAL = 15


@dataclass(frozen=True, slots=True)
class Calibration:
    """Cosines are close to normal, both between strangers and within one person."""

    stranger_mean: float
    stranger_spread: float
    same_mean: float
    same_spread: float

    def log_odds(self, cosine: ArrayLike, strangers: int) -> Doubles:
        """That a face, one of so many in the archive, is a given person's."""
        cosines = np.asarray(cosine, np.float64)
        # Past a typical match the normal tails would claim more than any sample can show.
        within = np.clip(cosines, self.stranger_mean, self.same_mean)
        odds: Doubles = (
            ((within - self.stranger_mean) / self.stranger_spread) ** 2 / 2
            - ((within - self.same_mean) / self.same_spread) ** 2 / 2
            + np.log(self.stranger_spread / self.same_spread)
            + (cosines - within) * _SLOPE_BEYOND_TYPICAL
            - np.log(max(strangers, _FEWEST_STRANGERS))
        )
        return odds

    def probability(self, cosine: ArrayLike, strangers: int) -> Doubles:
        return logistic(self.log_odds(cosine, strangers))

    def least_cosine(self, probability: float, strangers: int) -> float:
        cosines = np.linspace(0, 1, 1001)
        return float(np.interp(probability, self.probability(cosines, strangers), cosines))


_CALIBRATIONS = {
    "face": Calibration(0.11, 0.09, 0.70, 0.12),
    "voice": Calibration(0.18, 0.12, 0.80, 0.12),
    # Not a measurement: it only ranks, and lets a nearly equal histogram be suggested.
    "clothing": Calibration(0.45, 0.10, 0.97, 0.10),
}


def logistic(log_odds: ArrayLike) -> Doubles:
    probability: Doubles = np.exp(-np.logaddexp(0, np.negative(log_odds)))
    return probability


def model_name(kind: Kind, tag: str, vector: Floats) -> str:
    """Names a vector space. What follows the `/` in a stage's tag leaves its vectors comparable."""
    return f"{kind}:{tag.partition('/')[0]}:{len(vector)}"


def kind_of(model: str) -> str:
    return model.partition(":")[0]


def calibration(model: str) -> Calibration:
    return _CALIBRATIONS[kind_of(model)]


def pack(vectors: Floats) -> bytes:
    return vectors.astype("<f2").tobytes()


def unpack(data: bytes) -> Floats:
    return np.frombuffer(data, "<f2").astype(np.float32)


def average(vectors: Sequence[Floats] | Floats) -> Floats:
    return unit(np.sum(vectors, axis=0))


def group_alike(vectors: Sequence[Floats], *, least_cosine: float) -> list[list[int]]:
    """Each vector in turn joins the group whose mean it is most like, or starts one."""
    groups: list[list[int]] = []
    sums = np.zeros_like(vectors)
    means = np.zeros_like(vectors)
    for number, vector in enumerate(vectors):
        cosines = means[: len(groups)] @ vector
        if groups and cosines.max() >= least_cosine:
            best = int(cosines.argmax())
        else:
            best = len(groups)
            groups.append([])
        groups[best].append(number)
        sums[best] += vector
        means[best] = unit(sums[best])
    return groups
