"""Tesseract as a second reader, whose errors differ and which knows more scripts."""

import os
import shutil
import subprocess
from collections.abc import Sequence

import cv2

from whowhere_core.errors import UnavailableError
from whowhere_core.values import Pixels
from whowhere_ocr.voting import Reading

_TIMEOUT_S = 120
_WORD_LEVEL = "5"
_STRAYS = " ([{|‘'`_~"


class TesseractUnavailableError(UnavailableError):
    code = "tesseract_unavailable"


class Tesseract:
    def __init__(self, languages: str) -> None:
        """Languages are named as Tesseract names them: `eng+fra`."""
        if shutil.which("tesseract") is None:
            raise TesseractUnavailableError(
                "WHOWHERE_TESSERACT is set, but the tesseract program is not installed."
            )
        installed = _run(["--list-langs"]).splitlines()[1:]
        if missing := [name for name in languages.split("+") if name not in installed]:
            raise TesseractUnavailableError(
                f"WHOWHERE_TESSERACT names {', '.join(missing)}, which Tesseract does not have. "
                f"Install that language, or choose from: {', '.join(installed)}."
            )
        self._languages = languages

    def read(self, lines_bgr: Sequence[Pixels]) -> list[Reading]:
        """The lines go as the pages of one file: starting the program is most of the cost."""
        pages = [cv2.cvtColor(line, cv2.COLOR_BGR2GRAY) for line in lines_bgr]
        table = _run(
            ["stdin", "stdout", "-l", self._languages, "--psm", "7", "tsv"],
            cv2.imencodemulti(".tiff", pages)[1].tobytes(),
        )
        words: list[list[tuple[str, float]]] = [[] for _ in pages]
        for row in table.splitlines():
            level, page, *_, percent, text = row.split("\t")
            if level == _WORD_LEVEL:
                words[int(page) - 1].append((f"{text} ", float(percent) / 100))
        return [_trimmed(Reading.of(line)) for line in words]


def _trimmed(reading: Reading) -> Reading:
    """It takes the edges of a caption's plate for punctuation."""
    start = len(reading.text) - len(reading.text.lstrip(_STRAYS))
    end = len(reading.text.rstrip(_STRAYS))
    return Reading(reading.text[start:end], reading.certainties[start:end])


def _run(arguments: list[str], given: bytes = b"") -> str:
    done = subprocess.run(
        ["tesseract", *arguments],
        input=given,
        capture_output=True,
        timeout=_TIMEOUT_S,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    )
    if done.returncode:
        reason = " ".join(done.stderr.decode(errors="replace").split())[-200:]
        raise TesseractUnavailableError(f"Tesseract failed: {reason}")
    return done.stdout.decode()
