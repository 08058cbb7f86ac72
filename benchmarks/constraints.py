"""The face-naming paper's table: what each kind of constraint adds, in both profiles.

python -m benchmarks.constraints KEYFRAMES.csv VIDEO...

The reference is that of `whowhere evaluate faces`.
"""

from pathlib import Path

import click

from whowhere.engine import Engine
from whowhere.evaluation.faces import FaceScore, read_sightings, score_faces
from whowhere.identifying import gather_evidence
from whowhere_clustering.resolve import resolve
from whowhere_clustering.settings import ClusteringSettings
from whowhere_core.settings import Profile
from whowhere_core.video import Source

SYSTEMS = {
    "Baseline": ClusteringSettings(constraints="baseline"),
    "OPN only": ClusteringSettings(constraints="opn_only"),
    "Lips only": ClusteringSettings(constraints="lips_only"),
    "Cross-modal": ClusteringSettings(constraints="cross_modal"),
    "Full": ClusteringSettings(constraints="full"),
    "Full, λ = 100": ClusteringSettings(fixed_lambda=100),
}


@click.command(help=__doc__)
@click.argument("reference", type=click.Path(exists=True, path_type=Path))
@click.argument("videos", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(reference: Path, videos: tuple[Path, ...]) -> None:
    sightings = read_sightings(reference)
    print("| Profile | System | P | R | F | EGER |\n| --- | --- | --- | --- | --- | --- |")
    for profile in Profile:
        engine = Engine(profile)
        evidence = {v.stem: gather_evidence(engine, Source.of(v), lambda *_: None) for v in videos}
        for system, settings in SYSTEMS.items():
            results = {video: resolve(found, settings) for video, found in evidence.items()}
            score = sum(score_faces(sightings, results).values(), FaceScore())
            rates = (score.precision, score.recall, score.f, score.eger)
            print(f"| {profile} | {system} |", *(f"{100 * (rate or 0):.1f} |" for rate in rates))


if __name__ == "__main__":
    main()
