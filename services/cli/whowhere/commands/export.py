from contextlib import closing
from pathlib import Path
from typing import Any

import click

from whowhere.archive_options import archive_option
from whowhere.search_options import query_from, search_options

_FORMATS = ["csv", "vtt", "ebucore", "mmif", "rttm", "otio", "edl", "avid", "trec"]


@click.command()
@click.argument("video_id", metavar="[VIDEO]", required=False)
@click.option("--format", type=click.Choice(_FORMATS), required=True)
@click.option(
    "--out", type=Path, help="A file, or a folder to save it in. By default, standard output."
)
@click.option(
    "--handles-ms",
    type=click.IntRange(0),
    default=1000,
    show_default=True,
    help="Added before and after each hit.",
)
@click.option("--name", help="The sequence's name, or the TREC run's topic.")
@search_options
@archive_option
def command(
    video_id: str | None,
    format: Any,
    out: Path | None,
    handles_ms: int,
    name: str | None,
    directory: Path | None,
    **options: Any,
) -> None:
    """Write the result for a VIDEO, given by id or external id, or a search's shots.

    A search gives up to 10,000 shots, unless --limit says otherwise.
    """
    from typing import get_args

    from whowhere.opening import open_archive, settings_for
    from whowhere_core.access.audit import audit_shell
    from whowhere_gateway.exports import formats, gathering

    if bool(video_id) == any(options.values()):
        raise click.UsageError("Name a video or give a search, such as --person, but not both.")
    if format not in get_args(formats.VideoFormat if video_id else formats.SearchFormat):
        raise click.UsageError(f"A {'video' if video_id else 'search'} has no {format} export.")
    with closing(open_archive(settings_for(directory), create=False)) as context:
        if video_id:
            subjects = [gathering.video_known_as(context, video_id)]
            file = formats.export_video(gathering.identified_video(context, *subjects), format)
        else:
            limit = max(1, options.pop("limit") or gathering.MAX_SHOTS)
            query = query_from(options).model_copy(update={"limit": limit})
            selection, total = gathering.found_shots(context, query, name, handles_ms)
            click.echo(f"{len(selection.hits)} of {total} shots.", err=True)
            file = formats.export_selection(selection, format)
            subjects = [*query.person, query.location or "", *query.video]
        audit_shell(context, "export", "whowhere export", subjects)

    is_split = file.media_type == "application/zip"
    if not out:
        if is_split:
            raise click.UsageError("The list has to be split into a ZIP, so give --out.")
        click.echo(file.content, nl=False)
        return
    path = out / file.filename if out.is_dir() else out.with_suffix(".zip") if is_split else out
    try:
        path.write_bytes(file.content)
    except OSError as error:
        raise click.FileError(str(path), error.strerror) from error
    click.echo(f"Wrote {path}.", err=True)
