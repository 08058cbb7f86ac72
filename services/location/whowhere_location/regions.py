"""A place as a few regions, each the mean of patches that look alike, with their colours."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.fft import dct

from whowhere_core.places.descriptors import REGION_SIZE, pack_regions
from whowhere_core.values import Floats, unit
from whowhere_location.backdrop import Backdrop

_SHOT_REGIONS = 15
"""As many as fit one database page. More were measured to find no more."""
_EXAMPLE_REGIONS, _CLOSE_UP_REGIONS = 32, 16
_MOST_PATCHES = 1000
_COLOUR_WAVES = 64
_COLOUR_TOLERANCE = (0.2, 0.2, 0.7)
"""In the logarithm of red to green, of yellow to blue, and of brightness, which lighting moves."""


class RegionDescriber:
    def __init__(
        self, patch_vectors: Callable[[Sequence[Backdrop]], Iterator[Floats]], colour_share: float
    ) -> None:
        """`patch_vectors` gives each picture's kept patches as unit vectors of 384 numbers."""
        self._patch_vectors = patch_vectors
        self._gains = np.sqrt([1 - colour_share, colour_share], dtype=np.float32)
        # Stored descriptors depend on these numbers, and only the old generator's never change.
        random = np.random.RandomState(1)
        red, yellow, light = (random.normal(size=(_COLOUR_WAVES, 3)) / _COLOUR_TOLERANCE).T
        waves_bgr = np.array([-yellow, yellow / 2 - red, yellow / 2 + red]) + light / 3
        self._waves_bgr = waves_bgr.astype(np.float32)
        self._signs = random.choice([-1, 1], REGION_SIZE).astype(np.float32)

    def describe_shots(self, shots: Sequence[Sequence[Backdrop]]) -> list[bytes]:
        looks = self._patch_vectors([frame for frames in shots for frame in frames])
        return [
            self._regions(np.concatenate([next(looks) for _ in frames]), frames, _SHOT_REGIONS)
            for frames in shots
        ]

    def describe_example(self, example: Backdrop) -> bytes:
        """Examples are few, so they can afford more regions and the close-ups that shots show."""
        pictures = [example, *example.close_ups()]
        return b"".join(
            self._regions(looks, [it], _EXAMPLE_REGIONS if it is example else _CLOSE_UP_REGIONS)
            for it, looks in zip(pictures, self._patch_vectors(pictures), strict=True)
        )

    def _regions(self, looks: Floats, frames: Sequence[Backdrop], count: int) -> bytes:
        colours = np.concatenate([self._colours(frame) for frame in frames])
        step = -(-len(looks) // _MOST_PATCHES)
        looks, colours = looks[::step], colours[::step]
        patches = self._join(looks, colours)
        distances = np.sqrt(np.maximum(0, 2 - 2 * patches @ patches.T))
        tree = linkage(distances[np.triu_indices(len(patches), 1)], "ward")
        labels = fcluster(tree, count, "maxclust")
        members = (labels == np.unique(labels)[:, None]).astype(np.float32)
        regions = self._join(members @ looks, members @ colours)
        # A rotation, which spreads a few large numbers over all so that four bits will do.
        rotated = np.asarray(dct(regions * self._signs, norm="ortho"), np.float32)
        return pack_regions(rotated, np.count_nonzero(members, axis=1))

    def _join(self, looks: Floats, colours: Floats) -> Floats:
        return np.hstack([unit(looks) * self._gains[0], unit(colours) * self._gains[1]])

    def _colours(self, frame: Backdrop) -> Floats:
        """Random Fourier features, whose dot products say how alike two patches' colours are."""
        size = [cells * 3 for cells in frame.grid]
        pixels = frame.patches(cv2.resize(frame.fitted_bgr, size, interpolation=cv2.INTER_AREA))
        # The offset keeps the noise in shadows from passing for colour.
        phases = np.log(pixels.reshape(len(pixels), -1, 3) + 12) @ self._waves_bgr
        return np.hstack([np.cos(phases).mean(axis=1), np.sin(phases).mean(axis=1)])
