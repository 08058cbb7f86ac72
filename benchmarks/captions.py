"""The OCR stage's CPU time beside the decoder's, in one pass.

python -m benchmarks.captions VIDEO...
"""

import sys
from time import process_time

import cv2

from whowhere_core.media.container import open_media
from whowhere_core.media.decode import PictureReader
from whowhere_core.settings import Profile
from whowhere_core.video import Source
from whowhere_ocr.service import OcrService


def main(paths: list[str]) -> None:
    cv2.setNumThreads(0)  # As the engine does.
    service = OcrService(Profile.STANDARD)
    for path in paths:
        with open_media(Source.of(path)) as media:
            frames, watcher = PictureReader(media), service.watch()
            began, reading_s = process_time(), 0.0
            for frame in frames:
                reading_s -= process_time()
                watcher.see(frame)
                reading_s += process_time()
            decoding_s = process_time() - began - reading_s
            found = watcher.finish(frames.end_ms)
            reading_s = process_time() - began - decoding_s
        print(
            f"{path}: {len(found.texts or [])} lines in {reading_s:.2f} CPU-seconds, "
            f"{reading_s / decoding_s:.2f} times the decode"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
