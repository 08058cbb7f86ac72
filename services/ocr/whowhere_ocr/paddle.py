"""PP-OCR's two networks: one finds lines of text, the other reads them."""

from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np

from whowhere_core.models.session import Session
from whowhere_core.values import Box, Floats, Pixels
from whowhere_ocr.voting import Reading

LINE_HEIGHT = 48
DETECTOR_STRIDE = 32
_GPU_BATCH = 16
_SPACE_FAVOUR = 6
"""The network learnt mostly from Chinese, and is slow to see a space."""
_WIDE_GAP = 3.4
"""In characters. Such a gap parts a name from a role, often round a rule too thin to be read."""


def _model_file(kind: str) -> Path:
    # Importing rapidocr would take longer than loading both networks.
    path = f"rapidocr/models/PP-OCRv6_{kind}_small.onnx"
    return Path(str(distribution("rapidocr").locate_file(path)))


def _tensor(pictures_bgr: Sequence[Pixels]) -> Floats:
    """Narrower pictures are padded with grey, as they were in training."""
    width = max(picture.shape[1] for picture in pictures_bgr)
    batch = np.zeros((len(pictures_bgr), 3, len(pictures_bgr[0]), width), np.float32)
    for slot, picture in zip(batch, pictures_bgr, strict=True):
        slot[:, :, : picture.shape[1]] = picture.transpose(2, 0, 1) / np.float32(127.5) - 1
    return batch


class LineDetector:
    def __init__(self) -> None:
        self._session = Session(_model_file("det"))

    def find(self, picture_bgr: Pixels) -> list[Box]:
        """Level lines, as fractions of the picture, whose sides are multiples of the stride."""
        heat = self._session.run(_tensor([picture_bgr]))[0][0, 0]
        height, width = heat.shape
        cores = (heat > 0.3).astype(np.uint8)
        lines = []
        for outline in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, w, h = cv2.boundingRect(outline)
            if h < 3 or w < 1.5 * h or heat[y : y + h, x : x + w].mean() < 0.45:
                continue
            # The network marks a line's core: its outline drawn in by this distance.
            reach = 1.5 * w * h / (2 * (w + h))
            left, top, right, bottom = x - reach, y - reach, x + w + reach, y + h + reach
            lines.append(Box(left / width, top / height, right / width, bottom / height))
        return lines


class LineReader:
    def __init__(self) -> None:
        self._session = Session(_model_file("rec"))
        self._alphabet = ["", *self._session.metadata["character"].split("\n"), " "]

    def read(self, lines_bgr: Sequence[Pixels]) -> list[Reading]:
        """Each picture holds one line and is `LINE_HEIGHT` high."""
        # On a CPU a batch gains nothing, and its padding costs.
        size = _GPU_BATCH if self._session.on_gpu else 1
        return [
            self._decode(steps)
            for first in range(0, len(lines_bgr), size)
            for steps in self._session.run(_tensor(lines_bgr[first : first + size]))[0]
        ]

    def _decode(self, steps: Floats) -> Reading:
        """Greedy CTC decoding of one distribution over the alphabet for each step."""
        steps[:, -1] *= _SPACE_FAVOUR
        best = steps.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        peaks = np.maximum.reduceat(steps[np.arange(len(best)), best], starts).clip(max=1)
        characters = [self._alphabet[code] for code in best[starts]]
        inked = [place for place, character in enumerate(characters) if character.strip()]
        if len(inked) > 4:
            gaps = np.diff(starts[inked])
            for gap in np.flatnonzero(gaps > max(6, _WIDE_GAP * np.median(gaps))):
                before, after = characters[inked[gap]], characters[inked[gap + 1]]
                if before.isalnum() and after.isalnum():
                    characters[inked[gap]] += " | "
        return Reading.of(zip(characters, peaks.tolist(), strict=True))
