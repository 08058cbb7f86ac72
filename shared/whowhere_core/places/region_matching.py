"""Each region of a view takes its best match among all the regions of a place's examples.

That is too slow for a large archive. There, it is done for a sample and for the views whose
summary is nearest. A linear fit to those answers then estimates the rest, and its best are checked.
"""

from collections.abc import Callable, Sequence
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
_USUAL_REGIONS, _LUCK = 500, 1.0
_MOST_WIDENING, _MOST_GAIN = 16, 1.2
"""The gain is in log-odds."""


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
        check = self._checker(question, shelf)
        if shelf.view_count <= self.most_checked:
            return check(np.arange(shelf.view_count))
        summaries = _summaries(shelf)
        sample = np.linspace(0, len(summaries) - 1, self.most_checked // 6).astype(np.intp)
        first = np.union1d(sample, _nearest(question, shelf, self.most_checked // 3))
        known = check(first)
        slopes, offset = _fit((summaries[first] / _SCALE).astype(np.float32), known)
        estimates = _scan(summaries, slopes[None]) + offset
        estimates[first] = -np.inf
        second = _best(estimates, self.most_checked // 2)
        estimates[first], estimates[second] = known, check(second)
        return estimates

    def widen(self, question: Question, shelf: Shelf) -> list[int]:
        """Matches from the best to the barest, since the best only repeat the examples."""
        if question.fusion != "joint":
            return []
        views = _nearest(question, shelf, min(shelf.view_count, self.most_checked // 12))
        similarities = self._checker(question, shelf)(views)
        matches = views[np.argsort(-similarities)][: (similarities >= self.even_odds).sum()]
        return list(map(int, matches[:: max(1, -(-len(matches) // _MOST_WIDENING))]))

    def _checker(self, question: Question, shelf: Shelf) -> Callable[[Integers], Floats]:
        examples, _, example_starts = unpack_regions(question.examples)
        if question.fusion == "joint":
            examples, example_starts = _most_distinct(examples), example_starts[:1]
        # The best of more regions is better by chance alone.
        counts = np.diff(example_starts, append=len(examples))
        luck = (_LUCK * self.spread * np.log(counts / _USUAL_REGIONS)).astype(np.float32)
        widening = unpack_regions(question.widening)[0] if question.widening else None

        def match(views: Integers) -> Floats:
            regions, weights, starts = unpack_regions(shelf.descriptors(views))
            best = np.maximum.reduceat(regions @ examples.T, example_starts, axis=1)
            found = np.add.reduceat(best * weights[:, None], starts) - luck
            if widening is not None:
                # No user vouched for these, so they count for less and cannot add much.
                further = (regions @ widening.T).max(axis=1, keepdims=True) - 2 * self.spread
                gains = np.add.reduceat(np.maximum(further - best, 0) * weights[:, None], starts)
                found += np.minimum(gains, _MOST_GAIN * self.spread)
            return fuse_examples(found, question.fusion)

        return lambda views: np.concatenate(
            [match(views[at : at + _VIEWS_AT_ONCE]) for at in range(0, len(views), _VIEWS_AT_ONCE)]
        )


def _summaries(shelf: Shelf) -> NDArray[np.int8]:
    return np.frombuffer(shelf.joined, np.int8).reshape(-1, REGION_SIZE)


def _nearest(question: Question, shelf: Shelf, count: int) -> Integers:
    return _best(_scan(_summaries(shelf), pool_regions(question.examples)), count)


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
