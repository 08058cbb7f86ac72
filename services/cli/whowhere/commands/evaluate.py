from pathlib import Path

import click

_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")


@click.group()
def command() -> None:
    """Score results against your own reference."""


@command.command()
@click.argument("reference", metavar="REFERENCE.csv", type=Path)
@click.argument("results", metavar="RESULT.json...", nargs=-1, required=True, type=Path)
@_json_option
def faces(reference: Path, results: tuple[Path, ...], as_json: bool) -> None:
    """Precision, recall, F and EGER of the names on screen at keyframes.

    The reference has the columns video, time and name, with a row for each person at each keyframe.
    """
    from whowhere.evaluation.faces import FaceScore, read_sightings, score_faces
    from whowhere.evaluation.inputs import by_video, read_identification
    from whowhere.evaluation.report import figures, show

    found = by_video((path.stem, read_identification(path)) for path in results)
    scores = score_faces(read_sightings(reference), found)
    names = "precision", "recall", "f", "eger", "correct", "confused", "missed", "inserted"
    each = {video: figures(score, names) for video, score in scores.items()}
    show("video", each, figures(sum(scores.values(), FaceScore()), names), as_json=as_json)


@command.command()
@click.argument("reference", metavar="REFERENCE.rttm", type=Path)
@click.argument("results", metavar="RESULT.json|.rttm...", nargs=-1, required=True, type=Path)
@click.option(
    "--collar",
    type=click.FloatRange(0, 60),
    default=0,
    metavar="SECONDS",
    help="Leave out this much on each side of the reference's boundaries.",
)
@click.option("--skip-overlap", is_flag=True, help="Leave out where several people talk at once.")
@click.option("--uem", type=Path, metavar="FILE", help="Score only the regions in this UEM file.")
@_json_option
def speakers(
    reference: Path,
    results: tuple[Path, ...],
    collar: float,
    skip_overlap: bool,
    uem: Path | None,
    as_json: bool,
) -> None:
    """The diarization error rate (DER) of who speaks when."""
    from whowhere.evaluation.inputs import by_video
    from whowhere.evaluation.report import figures, show
    from whowhere.evaluation.speakers import SpeakerScore, read_regions, read_speech, score_speakers

    scores = score_speakers(
        read_speech(reference),
        by_video(recording for path in results for recording in read_speech(path).items()),
        collar_s=collar,
        skip_overlap=skip_overlap,
        regions=read_regions(uem) if uem else None,
    )
    names = "der", "speech_s", "missed_s", "false_s", "confused_s"
    each = {video: figures(score, names) for video, score in scores.items()}
    show("video", each, figures(sum(scores.values(), SpeakerScore()), names), as_json=as_json)


@command.command()
@click.argument("qrels", type=Path)
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=Path)
@_json_option
def search(qrels: Path, runs: tuple[Path, ...], as_json: bool) -> None:
    """The average precision of each topic of a TREC run, and their mean (MAP)."""
    from statistics import fmean

    from whowhere.evaluation.report import show
    from whowhere.evaluation.search import read_judgements, read_run, score_search

    scores = score_search(read_judgements(qrels), read_run(runs))
    each = {topic: {"ap": score} for topic, score in scores.items()}
    show("topic", each, {"ap": fmean(scores.values())}, as_json=as_json)
