"""Kaldi's filter banks, one every 10 ms, and the loudness that lips are compared with."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from whowhere_core.media.sound import SAMPLE_RATE
from whowhere_core.values import Floats

FRAME_MS = 10
FRAME_SAMPLES = SAMPLE_RATE * FRAME_MS // 1000
BANDS = 80
ENVELOPE_STEP_MS = 20

_WIDTH, _FFT = 400, 512
_PRE_EMPHASIS = 0.97
_TAPER = (np.hanning(_WIDTH) ** 0.85).astype(np.float32)
_HERTZ = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)


def _mel_filters() -> Floats:
    edges = np.linspace(*np.log1p(np.array([20, SAMPLE_RATE / 2]) / 700), BANDS + 2)
    distance = np.abs(np.log1p(_HERTZ / 700)[:, None] - edges[1:-1]) / (edges[1] - edges[0])
    return np.asarray(np.maximum(0, 1 - distance), np.float32)


def _envelope_filter() -> Floats:
    """Undoes the pre-emphasis and the taper, so that a tone gives its own mean square."""
    emphasis = np.abs(1 - _PRE_EMPHASIS * np.exp(-2j * np.pi * _HERTZ / SAMPLE_RATE)) ** 2
    passed = (_HERTZ >= 400) & (_HERTZ <= 3000)
    return np.asarray(2 * passed / (emphasis * _FFT * (_TAPER**2).sum()), np.float32)


_FILTERS = np.column_stack([_mel_filters(), _envelope_filter()])


def analyse(sound: Floats) -> tuple[Floats, Floats]:
    """For each 10 ms: the logarithm of each band's power, and the power from 400 to 3000 Hz."""
    frames = len(sound) // FRAME_SAMPLES
    margin = (_WIDTH - FRAME_SAMPLES) // 2
    padded = np.pad(sound, (margin + 1, margin), "reflect")
    emphasised = padded[1:] - _PRE_EMPHASIS * padded[:-1]
    tapered = np.zeros((frames, _FFT), np.float32)
    windows = sliding_window_view(emphasised, _WIDTH)[::FRAME_SAMPLES]
    np.multiply(windows, _TAPER, out=tapered[:, :_WIDTH])
    spectrum = np.fft.rfft(tapered)
    power = (spectrum.real**2 + spectrum.imag**2) @ _FILTERS
    return np.log(np.maximum(power[:, :BANDS], 1e-12)), power[:, BANDS].copy()
