"""Time and memory for ten minutes of video and for three hours.

python -m benchmarks.length [--command index]
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.footage import programme, repeated, run


@click.command(help=__doc__)
@click.option("--command", type=click.Choice(["identify", "index"]), default="identify")
def main(command: str) -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        piece = programme(folder / "piece.mp4", 120, (640, 360))
        archive = ["--archive", folder / "archive"] if command == "index" else []
        run(command, piece, *archive)
        costs = []
        for minutes in (10, 180):
            video = repeated(piece, folder / f"{minutes}.mp4", minutes // 2)
            costs.append(cost := run(command, video, *archive))
            print(f"{minutes} minutes: {cost.cpu_s:.0f} CPU seconds, {cost.peak_mb:.0f} MB")
    short, long = costs
    cpu, memory = long.cpu_s / short.cpu_s, long.peak_mb / short.peak_mb
    print(f"18 times the length: {cpu:.1f} times the CPU, {memory:.2f} times the memory")


if __name__ == "__main__":
    main()
