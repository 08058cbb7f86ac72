from pathlib import Path
from typing import Any

import click

from whowhere.archive_options import archive_option, profile_option


@click.command()
@click.argument("paths", nargs=-1)
@click.option(
    "--manifest",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A CSV file with the columns path, external_id, title, aired_on and collection.",
)
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd"]),
    help="How the manifest writes a date such as 01/02/24, where its other dates do not show.",
)
@click.option("--encoding", help="The manifest's, such as cp1250. By default it is detected.")
@click.option("--collection", help="For each video that the manifest gives none.")
@click.option(
    "--audio-track",
    "audio_tracks",
    type=int,
    multiple=True,
    help="A sound track to hear, from 1. Repeat it to mix several.",
)
@click.option("--program", type=int, help="The programme to read from a transport stream.")
@click.option(
    "--priority", type=click.IntRange(-100, 100), default=0, help="Higher goes first. Default 0."
)
@click.option("--no-wait", is_flag=True, help="Only queue the videos, for a server to analyse.")
@click.option("--dry-run", is_flag=True, help="List the files and their details, and add nothing.")
@archive_option
@profile_option
def command(
    paths: tuple[str, ...],
    manifest: Path | None,
    date_order: Any,
    encoding: str | None,
    collection: str | None,
    audio_tracks: tuple[int, ...],
    program: int | None,
    priority: int,
    no_wait: bool,
    dry_run: bool,
    directory: Path | None,
    profile: str | None,
) -> None:
    """Add videos to the archive, where they lie: files, folders or s3:// prefixes.

    Known files are skipped, so a run that was cut short goes on where it stopped. A manifest
    describes the files in PATHS, or lists the files itself when there are none.
    """
    from whowhere.archive import Archive
    from whowhere.indexing import IndexRun, gather
    from whowhere.opening import settings_for
    from whowhere_core.ingest.manifest import Manifest
    from whowhere_core.ingest.tree import Walk

    if not paths and not manifest:
        raise click.UsageError("Name a file, a folder or a --manifest.")
    listed = Manifest(manifest, date_order=date_order, encoding=encoding) if manifest else None
    if listed:
        click.echo(f"The manifest gives: {', '.join(listed.columns)}.", err=True)
    walk = Walk(settings_for(directory).archive)
    common = {"collection": collection, "audio_tracks": audio_tracks, "program": program}
    offers = gather(walk, paths, listed, {name: value for name, value in common.items() if value})
    for fault in walk.faults:
        click.echo(fault, err=True)
    if walk.others:
        click.echo(f"Files passed over, as their names are not videos': {walk.others}.", err=True)
    failed = bool(walk.faults)
    if dry_run:
        for file, details in offers:
            click.echo(f"{file.location}\t{details.model_dump_json(exclude_none=True)}")
    elif offers:
        with Archive(directory, profile) as archive:
            failed |= not IndexRun(archive, offers).run(priority=priority, wait=not no_wait)
    elif not failed:
        raise click.ClickException("No videos were found.")
    if failed:
        raise SystemExit(1)
