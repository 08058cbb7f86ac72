from pathlib import Path

import click

from whowhere.archive_options import archive_option


@click.command()
@archive_option
@click.option(
    "--from",
    "origin",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="An embedded archive to copy, whole, into the empty database at WHOWHERE_DATABASE_URL.",
)
def command(directory: Path | None, origin: Path | None) -> None:
    """Make or update the archive's tables, or move an archive to PostgreSQL."""
    from contextlib import closing

    from whowhere.local_workers import being_worked
    from whowhere.opening import bind, open_archive, settings_for
    from whowhere_core.archive.move import copy_archive
    from whowhere_core.archive.schema import migrate

    settings = settings_for(directory)
    if origin:
        if not settings.database_url:
            raise click.UsageError("Set WHOWHERE_DATABASE_URL to the database to move into.")
        embedded = settings_for(origin).model_copy(
            update=dict.fromkeys(["database_url", "files_url", "redis_url", "profile"])
        )
        with (
            closing(open_archive(embedded, create=False)) as source,
            closing(bind(settings)) as target,
        ):
            if being_worked(source):
                raise click.ClickException(f"Stop the server on {origin} first.")
            migrate(target.database)
            copy_archive(source, target)
        click.echo(f"Copied {origin}, which is unchanged.")
    with closing(open_archive(settings)) as context:
        click.echo(f"The archive is up to date, with the {context.profile} profile.")
