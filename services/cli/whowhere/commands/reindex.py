from pathlib import Path

import click

from whowhere.archive_options import archive_option


@click.command()
@archive_option
@click.option(
    "--profile",
    type=click.Choice(["standard", "classic"]),
    help="Convert the archive to this profile, or confirm the one that it fell back to.",
)
@click.option(
    "--captions",
    is_flag=True,
    help="Read the captions again, to find names that only a new name list makes known.",
)
def command(directory: Path | None, profile: str | None, captions: bool) -> None:
    """Bring an archive up to date with the models.

    It decodes only where a model changed, and the archive stays searchable. If it is cut short,
    run it again: it goes on where it stopped.
    """
    from contextlib import closing

    from rich.console import Console
    from rich.progress import track

    from whowhere.archive import Archive
    from whowhere.opening import check_models, open_archive, settings_for
    from whowhere_core.jobs import reindex
    from whowhere_core.settings import Profile

    if profile:
        unset = settings_for(directory).model_copy(update={"profile": None})
        with closing(open_archive(unset, create=False)) as context:
            if not unset.redis_url:
                check_models(Profile(profile))
            reindex.change_profile(context, Profile(profile))
    faults = []
    with Archive(directory, profile, create=False) as archive:
        plan = reindex.start_reindex(archive.context, captions=captions)
        count = len(plan.job_ids)
        click.echo(f"Videos to rebuild: {count}. Of those, to decode again: {plan.decoded}.")
        console = Console(stderr=True)
        ended = archive.wait(plan.job_ids)
        for job in track(
            ended, "Reindexing", count, console=console, disable=not console.is_terminal
        ):
            errors = (stage.error for stage in job.stages.values())
            cancelled = "Its job was cancelled." if job.state == "cancelled" else None
            if error := job.error or cancelled or next(filter(None, errors), None):
                faults.append(f"{job.filename}: {error}")
        faults += reindex.finish_reindex(archive.context)
    faults += [f"Offline, so not decoded again: {source.location}" for source in plan.offline]
    for fault in faults:
        click.echo(fault, err=True)
    if faults:
        raise SystemExit(1)
    click.echo("The archive is up to date.")
