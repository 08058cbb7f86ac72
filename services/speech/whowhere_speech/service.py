"""Who speaks when."""

from collections.abc import Iterable

import numpy as np

from whowhere_core.evidence.document import Findings
from whowhere_core.evidence.speech import Envelope, SpeechTurn
from whowhere_core.models.catalogue import CAMPLUS, SEGMENTATION
from whowhere_core.models.files import fetch
from whowhere_core.models.session import Session
from whowhere_core.settings import Profile
from whowhere_core.values import Floats, unit
from whowhere_speech.spectra import ENVELOPE_STEP_MS, FRAME_SAMPLES, analyse

_POWERSET = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]])


class SpeechService:
    def __init__(self, profile: Profile) -> None:
        self._segmenter = Session(fetch(SEGMENTATION))
        self._embedder = Session(fetch(CAMPLUS))
        self.tag = "pyannote-3.0+campplus/0"

    def listen(self, chunks: Iterable[Floats]) -> Findings:
        spans, vectors, powers, at = [], [], [np.zeros(0, np.float32)], 0
        for chunk in chunks:
            if len(chunk) < 10 * FRAME_SAMPLES:
                break
            bands, power = analyse(chunk)
            powers.append(power)
            scores = self._segmenter.run(chunk[None, None])[0][0]
            nearest = ((np.arange(len(bands)) + 0.5) * FRAME_SAMPLES - 360) // 270
            active = _POWERSET[scores.argmax(1)][nearest.clip(0, len(scores) - 1).astype(int)]
            for row in active.T:
                for start, end in np.flatnonzero(np.diff(np.pad(row, 1))).reshape(-1, 2):
                    if end - start >= 40:
                        part = bands[max(start, (start + end) // 2 - 100) : end][:200]
                        vectors.append(unit(self._embedder.run((part - part.mean(0))[None])[0][0]))
                        spans.append((int(at + start) * 10, int(at + end) * 10))
            at += len(bands)
        labels = [1] * len(spans)
        if len(spans) > 1:
            from scipy.cluster.hierarchy import fclusterdata

            labels = list(fclusterdata(np.array(vectors), 0.6, "distance", "cosine", 2, "average"))
        turns = [
            SpeechTurn(
                id=str(n), start_ms=span[0], end_ms=span[1], speaker=f"s{label}", embedding=vector
            )
            for n, (span, label, vector) in enumerate(zip(spans, labels, vectors, strict=True))
        ]
        values = np.sqrt(np.concatenate(powers)[: at // 2 * 2].reshape(-1, 2).mean(1))
        return Findings(
            speech_turns=sorted(turns, key=lambda turn: turn.start_ms),
            envelope=Envelope(step_ms=ENVELOPE_STEP_MS, values=values),
        )
