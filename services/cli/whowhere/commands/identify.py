from pathlib import Path

import click


@click.command()
@click.argument("videos", nargs=-1, required=True, type=Path)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write DIR/<stem>.json.",
    metavar="DIR",
)
@click.option("--profile", type=click.Choice(["standard", "classic"]), help="Which models to use.")
@click.option(
    "--audio-track",
    "audio_tracks",
    type=int,
    multiple=True,
    help="A sound track to hear, from 1. Repeat it to mix several.",
)
@click.option("--program", type=int, help="The programme to read from a transport stream.")
@click.option("--start-timecode", help="In place of the file's own, such as 10:00:00:00.")
def command(
    videos: tuple[Path, ...],
    out: Path | None,
    profile: str | None,
    audio_tracks: tuple[int, ...],
    program: int | None,
    start_timecode: str | None,
) -> None:
    """Name the people in each video, with no archive."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from whowhere.engine import Engine, choose_profile
    from whowhere.identifying import gather_evidence
    from whowhere.results import report_each
    from whowhere_core.identification import Identification
    from whowhere_core.settings import Profile
    from whowhere_core.video import Source

    chosen, notice = choose_profile(Profile(profile) if profile else None)
    engine, console = Engine(chosen), Console(stderr=True)
    choices = {
        "audio_tracks": list(audio_tracks) or None,
        "program": program,
        "start_timecode": start_timecode,
    }

    def identify(path: Path) -> Identification:
        source = Source.of(path).model_copy(update=choices)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task, done = bar.add_task(escape(source.filename), total=1), dict[str, float]()

            def advance(stage: str, fraction: float) -> None:
                done[stage] = fraction
                bar.update(task, completed=min(done.values()))

            return engine.resolve(gather_evidence(engine, source, advance, notice))

    report_each(videos, out, identify)
