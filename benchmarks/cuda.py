"""CUDA beside the CPU: the speed of each, and whether they say the same.

python -m benchmarks.cuda [VIDEO...]
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.footage import programme, run
from whowhere.evaluation.faces import FaceScore, Sighting, score_faces
from whowhere.evaluation.speakers import score_speakers, speech_of
from whowhere_core.identification import Identification


@click.command(help=__doc__)
@click.argument("videos", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--device", default="cuda", show_default=True, help="What the CPU is compared with.")
def main(videos: tuple[Path, ...], device: str) -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        clip = programme(folder / "clip.mp4", 10)
        videos = videos or (programme(folder / "programme.mp4", 300),)
        wall_s, results = [], []
        for number, name in enumerate([device, "cpu"]):
            os.environ["WHOWHERE_DEVICE"], out = name, folder / str(number)
            run("identify", clip)  # Prepares this device's graphs.
            wall_s.append(run("identify", *videos, "--out", out).wall_s)
            results.append(
                {p.stem: Identification.model_validate_json(p.read_bytes()) for p in out.iterdir()}
            )
    theirs, cpu = results
    reference = [
        Sighting(video, shot.middle_ms, name)
        for video, result in cpu.items()
        for shot in result.shots
        for name in [None, *names_at(result, shot.middle_ms)]
    ]
    faces = sum(score_faces(reference, theirs).values(), FaceScore())
    speech = [
        {video: speech_of(result) for video, result in side.items()} for side in (cpu, theirs)
    ]
    print(f"{device} is {wall_s[1] / wall_s[0]:.2f} times as fast as the CPU")
    print(f"names on screen, with the CPU's as the reference: F {faces.f}")
    for video, score in score_speakers(*speech).items():
        print(f"speakers in {video}, likewise: DER {score.der}")


def names_at(result: Identification, time_ms: int) -> list[str | None]:
    return [
        p.name
        for p in result.people
        for seen in p.appearances
        if seen.start_ms <= time_ms < seen.end_ms
    ]


if __name__ == "__main__":
    main()
