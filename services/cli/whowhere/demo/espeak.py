"""Run as a script: speaks a text with eSpeak NG, and writes 16-bit samples to standard output.

The library keeps state between texts, so only a fresh process gives the same sound every time.
"""

import ctypes
import sys
from pathlib import Path

_SYNCHRONOUS = 2
_BY_CHARACTER = _UTF_8 = 1


def _write(samples: int, count: int, _events: int) -> int:
    sys.stdout.buffer.write(ctypes.string_at(samples, 2 * count) if count else b"")
    return 0


def speak(folder: Path, voice: str, text: bytes) -> None:
    library = ctypes.CDLL(str(next(folder.glob("*espeak-ng.*"))))
    library.espeak_Initialize(_SYNCHRONOUS, 0, bytes(folder / "espeak-ng-data"), 0)
    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
        _write
    )
    library.espeak_SetSynthCallback(callback)
    library.espeak_ng_SetRandSeed(ctypes.c_long(1))
    if library.espeak_SetVoiceByName(voice.encode()):
        sys.exit(f"eSpeak NG has no voice {voice}.")
    size = ctypes.c_size_t(len(text) + 1)
    library.espeak_Synth(text, size, 0, _BY_CHARACTER, 0, _UTF_8, None, None)


if __name__ == "__main__":
    speak(Path(sys.argv[1]), sys.argv[2], sys.stdin.buffer.read())
