from pathlib import Path
from typing import Any

import click

from whowhere.archive_options import archive_option
from whowhere.search_options import search_options


@click.command()
@search_options
@click.option(
    "--picture",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Shots with this picture's face or, if it has none, its place.",
)
@click.option("--of", type=click.Choice(["face", "place"]), help="Which the picture is of.")
@click.option("--json", "as_json", is_flag=True, help="Print what GET /search would answer.")
@archive_option
def command(
    directory: Path | None, picture: Path | None, of: Any, as_json: bool, **options: Any
) -> None:
    """Find shots by person, place, words on screen or picture, best first."""
    from contextlib import closing

    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from whowhere.opening import open_archive, settings_for
    from whowhere.search_options import query_from
    from whowhere_core.access.audit import audit_shell
    from whowhere_core.search.shots import Picture, search
    from whowhere_core.time import clock_time

    query = query_from(options)
    example = Picture(picture.name, picture.read_bytes(), of) if picture else None
    with closing(open_archive(settings_for(directory), create=False)) as context:
        found = search(context, query, example)
        audit_shell(context, "search", "whowhere search", [*query.person, query.location])
    for warning in found.warnings:
        click.echo(f"Warning: {warning}", err=True)
    if as_json:
        click.echo(found.model_dump_json(indent=1))
    elif found.results:
        columns = ("Score", "Video", "In", "Out", *["Text"] * bool(query.text))
        table = Table(*columns, box=None)
        for hit in found.results:
            cells = (
                f"{hit.score:.2f}",
                hit.title or hit.filename or hit.video_id,
                hit.timecode_in or clock_time(hit.start_ms),
                hit.timecode_out or clock_time(hit.end_ms),
                " / ".join(hit.text),
            )
            table.add_row(*map(Text, cells[: len(columns)]))
        Console().print(table)
        click.echo(f"{len(found.results)} of {found.total} shots.")
    else:
        click.echo(f"This page is past the last of {found.total}." if found.total else "No shots.")
