"""pyannote's segmentation model, which follows up to three speakers through ten seconds."""

import numpy as np
from numpy.typing import NDArray

from whowhere_core.models.catalogue import SEGMENTATION
from whowhere_core.values import Floats
from whowhere_speech.pieces import Flags
from whowhere_speech.sessions import load
from whowhere_speech.spectra import FRAME_SAMPLES, Block

# In frames of 10 ms.
_WINDOW, _LEAST_OVERLAP, _LEAST_AGREEMENT, _SHORTEST_SOUND = 1000, 100, 15, 20

_HOP_SAMPLES, _FIELD_SAMPLES = 270, 991
_BATCH = 4
_SILENCE_RMS = 1e-6
_POWERSET = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
"""Who talks in each of the model's classes."""


class ModelSegmenter:
    tag = "segmentation-3.0"

    def __init__(self) -> None:
        self._session = load(SEGMENTATION)

    def activity(self, block: Block) -> Flags:
        frames = len(block.bands)
        if frames < _SHORTEST_SOUND:
            return np.zeros((frames, 1), bool)
        width = min(frames, _WINDOW)
        count = 1 + -(-(frames - width) // (_WINDOW - _LEAST_OVERLAP))
        starts = np.linspace(0, frames - width, count).astype(int)
        windows = [block.sound[at * FRAME_SAMPLES : (at + width) * FRAME_SAMPLES] for at in starts]
        return _stitch(self._probabilities(np.stack(windows)), starts) > 0.5

    def _probabilities(self, windows: Floats) -> Floats:
        """Of each speaker in each 10 ms of each window."""
        width = windows.shape[1] // FRAME_SAMPLES
        probabilities = np.zeros((len(windows), width, _POWERSET.shape[1]), np.float32)
        rms = windows.std(axis=1)
        if (heard := rms > _SILENCE_RMS).any():
            # The model's own normalisation gives out below about -50 dB.
            levelled = (windows[heard] / rms[heard, None])[:, None]
            batches = np.array_split(levelled, -(-len(levelled) // _BATCH))
            classes = np.concatenate([self._session.run(batch)[0] for batch in batches])
            centres = (np.arange(width) + 0.5) * FRAME_SAMPLES
            nearest = np.rint((centres - _FIELD_SAMPLES / 2) / _HOP_SAMPLES).astype(int)
            probabilities[heard] = (np.exp(classes) @ _POWERSET).take(nearest, axis=1, mode="clip")
        return probabilities


def _stitch(windows: Floats, starts: NDArray[np.int_]) -> Floats:
    """Someone heard where two windows overlap keeps one column; anyone else gets a new one."""
    count, width, speakers = windows.shape
    total = np.zeros((starts[-1] + width, count * speakers), np.float32)
    weight = np.zeros((len(total), 1), np.float32)
    taper = np.bartlett(width + 2)[1:-1, None] ** 2
    for number, (at, window) in enumerate(zip(starts, windows, strict=True)):
        here = slice(at, at + width)
        together = (total[here] > weight[here] / 2).T.astype(np.float32) @ (window > 0.5)
        columns = np.arange(speakers) + number * speakers
        while together.max() >= _LEAST_AGREEMENT:
            column, speaker = divmod(int(together.argmax()), speakers)
            columns[speaker] = column
            together[column], together[:, speaker] = 0, 0
        total[here, columns] += window * taper
        weight[here] += taper
    return np.asarray(total / weight)
