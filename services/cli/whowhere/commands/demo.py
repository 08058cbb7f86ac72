import os
from pathlib import Path

import click

from whowhere.archive_options import host_option, port_option, profile_option

_KEPT_SETTINGS = {f"WHOWHERE_{name}" for name in ("PROFILE", "MODELS_DIR", "CACHE_DIR", "DEVICE")}


@click.command()
@click.option(
    "--archive",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="The demo's own archive. By default, `demo` in your data folder.",
)
@click.option("--no-serve", is_flag=True, help="Stop after the search.")
@host_option
@port_option
@profile_option
@click.pass_context
def command(
    ctx: click.Context,
    directory: Path | None,
    no_serve: bool,
    host: str,
    port: int,
    profile: str | None,
) -> None:
    """Compose a short programme, index it, search it, and serve the result."""
    # The user's own database, queue and watch folder must never meet the demo.
    for name in list(os.environ):
        if name.upper().startswith("WHOWHERE_") and name.upper() not in _KEPT_SETTINGS:
            del os.environ[name]

    from platformdirs import user_data_path
    from rich.console import Console

    from whowhere.archive import Archive
    from whowhere.commands import search, serve
    from whowhere.demo import magazine
    from whowhere.demo.examples import room_examples
    from whowhere.results import people_table

    directory = directory or user_data_path("whowhere") / "demo"
    with Archive(directory, profile) as archive:
        click.echo("Composing a short programme from free pictures and synthetic voices…")
        path = magazine.film(archive.context.settings.archive)
        click.echo("Indexing it…")
        video = archive.index(path, title=magazine.TITLE)
        click.echo(f"Teaching the rooms: {', '.join(room.name for room in magazine.ROOMS)}…\n")
        for room in magazine.ROOMS:
            archive.locations.teach(room.name, room_examples(room))
        Console().print(people_table("Who was found", archive.identification(video.id)))
    person, room = magazine.SEARCHED
    click.secho(f'\nwhowhere search --person "{person.name}" --location {room.name}', bold=True)
    ctx.invoke(search.command, directory=directory, person=(person.name,), location=room.name)
    if not no_serve:
        click.echo()
        ctx.invoke(serve.command, directory=directory, host=host, port=port)
