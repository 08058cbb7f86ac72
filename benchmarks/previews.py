"""What a piece of a preview costs, near the start of a file and near its end.

python -m benchmarks.previews [VIDEO...]
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2

from benchmarks.footage import programme, repeated
from whowhere_core.media.probe import probe
from whowhere_core.previews.encoding import encode_piece
from whowhere_core.previews.playback import PIECE_MS
from whowhere_core.previews.seeking import Seeker
from whowhere_core.time import Span
from whowhere_core.video import Source


def measure(video: Path) -> None:
    source = Source.of(video)
    duration_ms = probe(source).duration_ms or 0
    seeker = Seeker(source, duration_ms)
    for share in (0.1, 0.9):
        start_ms, began = int(duration_ms * share // PIECE_MS) * PIECE_MS, time.process_time()
        encode_piece(seeker, Span(start_ms=start_ms, end_ms=start_ms + PIECE_MS))
        cpu_s = time.process_time() - began
        print(
            f"{video.name} at {start_ms / 60_000:.1f} minutes: {cpu_s:.2f} CPU seconds, "
            f"{cpu_s * 1000 / PIECE_MS:.0%} of the time that it plays for"
        )


@click.command(help=__doc__)
@click.argument("videos", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(videos: tuple[Path, ...]) -> None:
    cv2.setNumThreads(1)
    with TemporaryDirectory() as temporary:
        if not videos:
            minute = programme(Path(temporary, "minute.mp4"), 60)
            videos = (repeated(minute, Path(temporary, "three-hours.ts"), 180),)
        for video in videos:
            measure(video)


if __name__ == "__main__":
    main()
