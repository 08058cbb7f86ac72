from contextlib import closing
from pathlib import Path

import click

from whowhere.archive_options import archive_option


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@archive_option
def command(folder: Path, directory: Path | None) -> None:
    """Copy the archive into a new FOLDER. The server may keep running."""
    from whowhere.opening import open_archive, settings_for
    from whowhere_core.access.audit import audit_shell
    from whowhere_core.backup.saving import back_up

    with closing(open_archive(settings_for(directory), create=False)) as context:
        try:
            receipt = back_up(context, folder)
        except OSError as error:
            raise click.ClickException(f"The backup is incomplete: {error}") from error
        audit_shell(context, "backup", "whowhere backup")
    click.echo(f"Backed up to {folder}. Videos: {receipt.videos}.")
