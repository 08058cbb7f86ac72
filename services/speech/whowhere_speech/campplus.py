"""CAM++, which turns a second or two of speech into a vector that stands for the voice."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from whowhere_core.models.catalogue import CAMPLUS
from whowhere_core.values import Floats, unit
from whowhere_speech.sessions import load

_DIMENSIONS = 192
LONGEST_FRAMES = 180
_LENGTHS = (60, 100, 140, LONGEST_FRAMES)
"""Stretches are brought to one of these numbers of frames, so that they can run in batches."""
_BATCH = 8


class VoiceEmbedder:
    def __init__(self) -> None:
        self._session = load(CAMPLUS)

    def embed(self, stretches: Sequence[Floats]) -> Floats:
        """A unit vector for each stretch of filter banks."""
        by_length = defaultdict(list)
        for number, bands in enumerate(stretches):
            by_length[min(_LENGTHS, key=lambda n: abs(n - len(bands)))].append(number)
        vectors = np.zeros((len(stretches), _DIMENSIONS), np.float32)
        for length, numbers in by_length.items():
            for chosen in np.array_split(numbers, -(-len(numbers) // _BATCH)):
                batch = np.stack([_middle(stretches[number], length) for number in chosen])
                vectors[chosen] = self._session.run(batch - batch.mean(axis=1, keepdims=True))[0]
        return unit(vectors)


def _middle(bands: Floats, length: int) -> Floats:
    """A stretch that is too short repeats."""
    return bands.take(np.arange(length) + max(0, len(bands) - length) // 2, axis=0, mode="wrap")
