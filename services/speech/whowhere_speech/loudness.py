"""Speech found without a model: sound above the background that rises and falls with syllables."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from whowhere_core.values import Floats
from whowhere_speech.pieces import Flags, runs
from whowhere_speech.spectra import HERTZ_EDGES, Block

# In frames of 10 ms.
_SYLLABLE, _PHRASE, _BACKGROUND, _LONGEST_PAUSE, _MARGIN = 25, 150, 300, 20, 4

_VOICE_BANDS = (HERTZ_EDGES[1:-1] > 200) & (HERTZ_EDGES[1:-1] < 2000)
_ABOVE_BACKGROUND_DB, _BELOW_PEAK_DB = 6, 25
_LEAST_SWING_DB = 2.5


class LoudnessSegmenter:
    """It hears neither overlap nor who talks, so all speech is one strand."""

    tag = "loudness"

    def activity(self, block: Block) -> Flags:
        power = np.exp(block.bands[:, _VOICE_BANDS]).sum(axis=1)
        level_db = _around(10 * np.log10(power), 3).mean(axis=1)
        nearby_db = _around(level_db, _BACKGROUND)
        loud = level_db > np.maximum(
            nearby_db.min(axis=1) + _ABOVE_BACKGROUND_DB, nearby_db.max(axis=1) - _BELOW_PEAK_DB
        )
        swing_db = np.abs(level_db - _around(level_db, _SYLLABLE).mean(axis=1))
        speech = loud & (_around(swing_db, _PHRASE).mean(axis=1) > _LEAST_SWING_DB)
        speech = np.asarray(_around(speech, 2 * _MARGIN + 1).any(axis=1))
        for start, end in runs(~speech):
            if start and end < len(speech) and end - start <= _LONGEST_PAUSE:
                speech[start:end] = True
        return np.asarray(speech[:, None])


def _around(values: Floats, width: int) -> Floats:
    """For each frame, the `width` values centred on it."""
    padded = np.pad(values, (width // 2, (width - 1) // 2), "symmetric")
    return sliding_window_view(padded, width)
