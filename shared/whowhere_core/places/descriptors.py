"""How each method's descriptor is laid out in bytes. The service writes and the archive reads."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whowhere_core.values import Floats, unit

Integers = NDArray[np.intp]

REGION_SIZE = 512
GLOBAL_SIZE = 384
VOCABULARY_SIZE = 1 << 16

_REGION = np.dtype([("patches", np.uint8), ("codes", np.uint8, REGION_SIZE // 2)])
_WORD = np.dtype([("word", "<u2"), ("count", "<u2")])
_STEP = 0.335 / REGION_SIZE**0.5
"""The best step for 16 levels of a normal variable, whose spread is that of a unit vector's."""
_LEVELS = ((np.stack(np.divmod(np.arange(256), 16), axis=1) - 7.5) * _STEP).astype(np.float32)


def pack_regions(vectors: Floats, patches: Integers) -> bytes:
    """Unit vectors whose length is spread evenly over their numbers, at four bits a number."""
    levels = np.clip(np.floor(vectors / _STEP) + 8, 0, 15).astype(np.uint8)
    regions = np.zeros(len(vectors), _REGION)
    regions["patches"] = np.minimum(patches, 255)
    regions["codes"] = levels[:, ::2] << 4 | levels[:, 1::2]
    return regions.tobytes()


def unpack_regions(descriptors: Sequence[bytes]) -> tuple[Floats, Floats, Integers]:
    """All their regions' vectors, each one's weight in its descriptor, and where those start."""
    regions = np.frombuffer(b"".join(descriptors), _REGION)
    counts = np.array([len(descriptor) // _REGION.itemsize for descriptor in descriptors])
    starts = np.cumsum(counts) - counts
    # A bare wall counts for more than a teapot, but not in proportion to its size.
    weights = np.sqrt(regions["patches"], dtype=np.float32)
    weights /= np.repeat(np.add.reduceat(weights, starts), counts)
    return _LEVELS.take(regions["codes"], axis=0).reshape(-1, REGION_SIZE), weights, starts


def pool_regions(descriptors: Sequence[bytes]) -> Floats:
    """One unit vector for each descriptor."""
    vectors, weights, starts = unpack_regions(descriptors)
    return unit(np.add.reduceat(vectors * weights[:, None], starts))


def pack_frames(vectors: Floats) -> bytes:
    return vectors.astype("<f2").tobytes()


def unpack_frames(descriptor: bytes) -> Floats:
    return np.frombuffer(descriptor, "<f2").reshape(-1, GLOBAL_SIZE).astype(np.float32)


def pack_words(words: Integers) -> bytes:
    distinct, counts = np.unique(words, return_counts=True)
    bag = np.zeros(len(distinct), _WORD)
    bag["word"], bag["count"] = distinct, np.minimum(counts, 0xFFFF)
    return bag.tobytes()


def unpack_words(descriptor: bytes) -> tuple[Integers, Floats]:
    """The distinct words, and how often each occurs."""
    bag = np.frombuffer(descriptor, _WORD)
    return bag["word"].astype(np.intp), bag["count"].astype(np.float32)
