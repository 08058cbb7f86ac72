"""Each region of a view takes its best match among all the regions of a place's examples.

That is too slow for a large archive. There, it is done for a sample and for the views whose
summary is nearest. A linear fit to those answers then estimates the rest, and its best are checked.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whowhere_core.places.descriptors import (
    REGION_SIZE,
    Integers,
    pool_regions,
    unpack_regions,
)
from whowhere_core.places.matching import Question, Shelf, fuse_examples
from whowhere_core.values import Floats

_SCALE = 127 / 5 * REGION_SIZE**0.5
"""A byte holds five times the spread of a unit vector's numbers."""
_MOST_EXAMPLE_REGIONS = 1200
_VIEWS_AT_ONCE = 250
_SUMMARIES_AT_ONCE = 1024
_RIDGE = 0.05


@dataclass
class RegionMatcher:
    even_odds: float
    spread: float
    same_place: float
    most_checked: int = 6000
    stands_alone: bool = True

    def summaries(self, descriptors: Sequence[bytes]) -> Floats:
        return pool_regions(descriptors)

    def segment(self, descriptors: Sequence[bytes]) -> bytes:
        return bytes((pool_regions(descriptors) * _SCALE).round().clip(-127, 127).astype(np.int8))

    def similarities(self, question: Question, shelf: Shelf) -> Floats:
        regions, _, starts = unpack_regions(question.examples)
        if question.fusion == "joint":
            regions, starts = _most_distinct(regions), starts[:1]

        def check(views: Integers) -> Floats:
            chunks = np.split(views, range(_VIEWS_AT_ONCE, len(views), _VIEWS_AT_ONCE))
            found = [_match(shelf.descriptors(chunk), regions, starts) for chunk in chunks]
            return fuse_examples(np.concatenate(found), question.fusion)

        if shelf.view_count <= self.most_checked:
            return check(np.arange(shelf.view_count))
        summaries = np.frombuffer(b"".join(shelf.segments), np.int8).reshape(-1, REGION_SIZE)
        nearness = _scan(summaries, pool_regions(question.examples))
        sample = np.linspace(0, len(summaries) - 1, self.most_checked // 6).astype(np.intp)
        first = np.union1d(sample, _best(nearness, self.most_checked // 3))
        known = check(first)
        slopes, offset = _fit((summaries[first] / _SCALE).astype(np.float32), known)
        estimates = _scan(summaries, slopes[None]) + offset
        estimates[first] = -np.inf
        second = _best(estimates, self.most_checked // 2)
        estimates[first], estimates[second] = known, check(second)
        return estimates


def _match(descriptors: list[bytes], example_regions: Floats, example_starts: Integers) -> Floats:
    regions, weights, starts = unpack_regions(descriptors)
    best = np.maximum.reduceat(regions @ example_regions.T, example_starts, axis=1)
    return np.add.reduceat(best * weights[:, None], starts)


def _most_distinct(regions: Floats) -> Floats:
    """Many examples repeat one another, and each region kept costs as much for every view."""
    if len(regions) <= _MOST_EXAMPLE_REGIONS:
        return regions
    repetition = np.tril(regions @ regions.T, -1).max(axis=1)
    return regions[_best(-repetition, _MOST_EXAMPLE_REGIONS)]


def _best(values: Floats, count: int) -> Integers:
    return np.sort(np.argpartition(values, -count)[-count:])


def _scan(summaries: NDArray[np.int8], vectors: Floats) -> Floats:
    """Each summary's largest dot product with the vectors, a cache-sized block at a time."""
    scaled = (vectors / _SCALE).astype(np.float32)
    blocks = np.split(summaries, range(_SUMMARIES_AT_ONCE, len(summaries), _SUMMARIES_AT_ONCE))
    return np.concatenate([(scaled @ block.astype(np.float32).T).max(axis=0) for block in blocks])


def _fit(summaries: Floats, similarities: Floats) -> tuple[Floats, np.float32]:
    centre, level = summaries.mean(axis=0), similarities.mean()
    centred = summaries - centre
    moments = centred.T @ centred + _RIDGE * np.eye(REGION_SIZE, dtype=np.float32)
    slopes = np.linalg.solve(moments, centred.T @ (similarities - level)).astype(np.float32)
    return slopes, np.float32(level - centre @ slopes)
