"""The sound, a minute at a time, with Kaldi's filter banks for each frame of 10 ms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from whowhere_core.media.sound import SAMPLE_RATE
from whowhere_core.values import Floats

FRAME_MS = 10
FRAME_SAMPLES = SAMPLE_RATE * FRAME_MS // 1000
BANDS = 80
HERTZ_EDGES = 700 * np.expm1(np.linspace(np.log1p(20 / 700), np.log1p(8000 / 700), BANDS + 2))

_BLOCK_SAMPLES, _SHORTEST_BLOCK_SAMPLES = 64 * SAMPLE_RATE, 10 * SAMPLE_RATE
_WIDTH, _FFT = 400, 512
_PRE_EMPHASIS = 0.97
_TAPER = (np.hanning(_WIDTH) ** 0.85).astype(np.float32)
_HERTZ = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    """In frames from time 0."""
    sound: Floats
    bands: Floats
    """For each frame, the logarithm of each mel band's power."""
    power: Floats
    """For each frame, the mean square of the sound from 600 to 3000 Hz."""


def read_blocks(chunks: Iterable[Floats]) -> Iterator[Block]:
    """The last block takes in a short remainder, which the models would hear out of context."""
    held, start = np.zeros(0, np.float32), 0
    for chunk in chunks:
        held = np.concatenate([held, chunk])
        while len(held) >= _BLOCK_SAMPLES + _SHORTEST_BLOCK_SAMPLES:
            yield _analyse(held[:_BLOCK_SAMPLES], start)
            held, start = held[_BLOCK_SAMPLES:], start + _BLOCK_SAMPLES // FRAME_SAMPLES
    if whole := len(held) // FRAME_SAMPLES * FRAME_SAMPLES:
        yield _analyse(held[:whole], start)


def cepstra(bands: Floats, count: int) -> Floats:
    """The first `count` mel cepstra of each frame. The first is its loudness."""
    return bands @ _COSINES[:, :count]


def _analyse(sound: Floats, start: int) -> Block:
    margin = (_WIDTH - FRAME_SAMPLES) // 2
    padded = np.pad(sound - sound.mean(), (margin + 1, margin), "reflect")
    emphasised = padded[1:] - _PRE_EMPHASIS * padded[:-1]
    frames = sliding_window_view(emphasised, _WIDTH)[::FRAME_SAMPLES]
    # In parts that stay in the processor's cache.
    parts = np.array_split(frames, 1 + len(frames) // 200)
    power = np.concatenate(
        [np.abs(np.fft.rfft(part * _TAPER, _FFT)) ** 2 @ _FILTERS for part in parts]
    )
    # Kaldi's floor is fixed. This one follows the level, so that a quiet recording loses nothing.
    floor = max(1e-7 * power.mean(), 1e-30)
    return Block(start, sound, np.log(np.maximum(power[:, :BANDS], floor)), power[:, BANDS].copy())


def _mel_filters() -> Floats:
    edges = np.log1p(HERTZ_EDGES / 700)
    distance = np.abs(np.log1p(_HERTZ / 700)[:, None] - edges[1:-1]) / (edges[1] - edges[0])
    return np.asarray(np.maximum(0, 1 - distance), np.float32)


def _envelope_filter() -> Floats:
    """Undoes the pre-emphasis and the taper, so that a tone gives its own mean square."""
    emphasis = np.abs(1 - _PRE_EMPHASIS * np.exp(-2j * np.pi * _HERTZ / SAMPLE_RATE)) ** 2
    passed = (_HERTZ >= 600) & (_HERTZ <= 3000)
    return np.asarray(2 * passed / (emphasis * _FFT * (_TAPER**2).sum()), np.float32)


def _cosines() -> Floats:
    angles = np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, np.arange(BANDS))
    return np.asarray(np.cos(angles) * np.sqrt(2 / BANDS), np.float32)


_FILTERS = np.column_stack([_mel_filters(), _envelope_filter()])
_COSINES = _cosines()
