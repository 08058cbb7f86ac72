"""Who speaks when."""

from collections.abc import Iterable, Iterator

import numpy as np

from whowhere_core.evidence.document import Findings
from whowhere_core.evidence.speech import Envelope
from whowhere_core.extras import import_extra
from whowhere_core.models.catalogue import SEGMENTATION
from whowhere_core.models.files import can_fetch
from whowhere_core.settings import Profile
from whowhere_core.values import Floats
from whowhere_speech.classic import GaussianDiarizer
from whowhere_speech.loudness import LoudnessSegmenter
from whowhere_speech.pieces import Segmenter
from whowhere_speech.segmentation import ModelSegmenter
from whowhere_speech.settings import SpeechSettings
from whowhere_speech.spectra import FRAME_MS, Block, read_blocks
from whowhere_speech.standard import EmbeddingDiarizer
from whowhere_speech.turns import Diarizer, find_turns


class SpeechService:
    def __init__(self, profile: Profile, settings: SpeechSettings | None = None) -> None:
        self._diarizer = _choose_diarizer(profile, settings or SpeechSettings())
        self.tag = self._diarizer.tag

    def listen(self, chunks: Iterable[Floats]) -> Findings:
        """Take 16 kHz mono sound from time 0, in chunks of any length."""
        powers = [np.zeros(0, np.float32)]

        def blocks() -> Iterator[Block]:
            for block in read_blocks(chunks):
                powers.append(block.power)
                yield block

        turns = find_turns(self._diarizer, blocks())
        return Findings(speech_turns=turns, envelope=_envelope(np.concatenate(powers)))


def _choose_diarizer(profile: Profile, settings: SpeechSettings) -> Diarizer:
    classic = profile is Profile.CLASSIC
    voices = settings.voices or ("gmm" if classic else "campplus")
    if voices == "pyannote":
        module = import_extra("whowhere_speech.pyannote_pipeline", "pyannote")
        diarizer: Diarizer = module.PyannoteDiarizer(settings.pyannote_pipeline)
        return diarizer
    detector = settings.speech_detector or (
        "loudness" if classic and not can_fetch(SEGMENTATION) else "model"
    )
    segmenter: Segmenter = ModelSegmenter() if detector == "model" else LoudnessSegmenter()
    return GaussianDiarizer(segmenter) if voices == "gmm" else EmbeddingDiarizer(segmenter)


def _envelope(power: Floats) -> Envelope:
    rms = np.sqrt((power[:-1:2] + power[1::2]) / 2)
    # Documents keep four decimals, which would flatten a quiet recording.
    return Envelope(step_ms=2 * FRAME_MS, values=rms / rms.max(initial=1e-6))
