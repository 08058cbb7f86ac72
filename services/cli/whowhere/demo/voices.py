"""Synthetic speech. No voice here imitates a real one."""

import subprocess
import sys
from dataclasses import dataclass
from functools import cache

import av
import numpy as np

from whowhere.demo import espeak
from whowhere.demo.material import packaged
from whowhere_core.media.sound import SAMPLE_RATE
from whowhere_core.values import Floats

# The people are real, so they say nothing that could be taken for a quotation.
_SENTENCES = (
    "This voice is synthetic and the words were written for a test.",
    "A small boat crossed the harbour early in the morning.",
    "Seven yellow lamps hang above the long wooden table.",
    "The weather will be mild with some rain in the evening.",
    "Please keep the second window open until we come back.",
    "Every shelf in this room holds about forty books.",
    "The last train leaves the valley at a quarter past nine.",
    "Fresh bread and warm coffee are waiting in the kitchen.",
)
_LOUDNESS_RMS = 0.08
_PAUSE = np.zeros(SAMPLE_RATE // 10, np.float32)


@dataclass(frozen=True, slots=True)
class Voice:
    espeak_name: str
    played_at_hz: int = 22_050
    """eSpeak NG makes 22,050 samples a second. Another rate gives the voice another throat."""


def talk(voice: Voice, seconds: float, first_sentence: int = 0) -> Floats:
    """Mono samples at `SAMPLE_RATE`, cut off when the time is up."""
    wanted = round(seconds * SAMPLE_RATE)
    pieces: list[Floats] = []
    while sum(map(len, pieces)) <= wanted:
        sentence = _SENTENCES[(first_sentence + len(pieces) // 2) % len(_SENTENCES)]
        pieces += [_spoken(voice, sentence), _PAUSE]
    fade = np.minimum(1, np.arange(wanted, 0, -1, dtype=np.float32) / 400)
    return (np.concatenate(pieces)[:wanted] * fade).astype(np.float32)


@cache
def _spoken(voice: Voice, sentence: str) -> Floats:
    command = [
        sys.executable,
        "-IS",
        espeak.__file__,
        packaged("espeakng_loader"),
        voice.espeak_name,
    ]
    output = subprocess.check_output(list(map(str, command)), input=sentence.encode())
    frame = av.AudioFrame.from_ndarray(np.frombuffer(output, np.int16)[None], "s16", "mono")
    frame.sample_rate = voice.played_at_hz
    samples = av.AudioResampler("flt", "mono", SAMPLE_RATE).resample(frame)[0].to_ndarray()[0]
    audible = np.flatnonzero(np.abs(samples) > 0.01)
    samples = samples[audible[0] : audible[-1]]
    return np.asarray(samples * (_LOUDNESS_RMS / samples.std()), np.float32)
