"""Speech cut into pieces that are short enough to hold one voice."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from whowhere_core.values import Floats
from whowhere_speech.gaussians import bic_distance, moments
from whowhere_speech.spectra import Block, cepstra

Flags = NDArray[np.bool_]

SECTION_PIECES = 600
"""About a quarter of an hour of talk. Clustering is quadratic, so it takes this much at a time."""

# In frames of 10 ms.
_SHORTEST_RUN = 10
_STEP, _SHORTEST, _LONGEST, _CONTEXT = 5, 70, 250, 200
_LEAST_ALONE, _ENOUGH_ALONE = 30, 50


class Segmenter(Protocol):
    tag: str

    def activity(self, block: Block) -> Flags:
        """For each frame, which strands are talking."""


@dataclass(frozen=True, slots=True)
class Piece:
    start: int
    """In frames from time 0."""
    strand: int
    """Shared by nearby pieces that the segmenter took for one voice. It is often wrong."""
    bands: Floats
    alone: Flags
    """The frames that nobody else talks over."""

    @property
    def end(self) -> int:
        return self.start + len(self.bands)

    @property
    def clear(self) -> bool:
        """Whether enough of it is heard alone to tell whose voice it is."""
        return bool(self.alone.sum() >= _ENOUGH_ALONE)

    @property
    def voice(self) -> Floats:
        """The bands that show the voice best."""
        return self.bands[self.alone] if self.alone.sum() >= _LEAST_ALONE else self.bands


def runs(flags: Flags) -> list[list[int]]:
    """The start and end of each stretch that is true."""
    return list(np.flatnonzero(np.diff(np.pad(flags, 1))).reshape(-1, 2).tolist())


def sections_of_pieces(blocks: Iterable[Block], segmenter: Segmenter) -> Iterator[list[Piece]]:
    """In order of time."""
    pieces = (piece for block in blocks for piece in _cut(block, segmenter.activity(block)))
    while section := list(islice(pieces, SECTION_PIECES)):
        yield section


def _cut(block: Block, activity: Flags) -> Iterator[Piece]:
    alone = activity.sum(axis=1) == 1
    spans = [
        (start + left, start + right, column)
        for column, active in enumerate(activity.T)
        for start, end in runs(active)
        if end - start >= _SHORTEST_RUN
        for left, right in _split_at_changes(block.bands[start:end])
    ]
    for start, end, column in sorted(spans):
        # Copies, or a word in each minute would keep every block in memory.
        bands, flags = block.bands[start:end].copy(), alone[start:end].copy()
        yield Piece(block.start + start, block.start + column, bands, flags)


def _split_at_changes(bands: Floats) -> Iterator[tuple[int, int]]:
    """The segmenter misses many changes of voice, so long runs are cut where the sound changes."""
    if len(bands) <= _LONGEST:
        yield 0, len(bands)
        return
    steps = len(bands) // _STEP
    each = moments(cepstra(bands[: steps * _STEP], 13).reshape(steps, _STEP, -1))
    so_far = np.cumsum(np.pad(each, [(1, 0), (0, 0), (0, 0)]), axis=0)
    at, reach = np.arange(1, steps), _CONTEXT // _STEP
    before = so_far[at] - so_far[np.maximum(at - reach, 0)]
    after = so_far[np.minimum(at + reach, steps)] - so_far[at]
    change, frames = bic_distance(before, after), at * _STEP
    pending = [(0, len(bands))]
    while pending:
        start, end = pending.pop()
        if end - start <= _LONGEST:
            yield start, end
            continue
        allowed = (frames >= start + _SHORTEST) & (frames <= end - _SHORTEST)
        best = int(frames[allowed][change[allowed].argmax()])
        pending += [(start, best), (best, end)]
