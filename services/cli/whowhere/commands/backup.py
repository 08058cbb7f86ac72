from pathlib import Path

import click

from whowhere.archive_options import archive_option


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@archive_option
def command(folder: Path, directory: Path | None) -> None:
    """Copy the archive into a new FOLDER. The server may keep running."""
    from whowhere.archive import Archive
    from whowhere_core.access.audit import audit_shell
    from whowhere_core.backup.saving import back_up

    with Archive(directory, create=False) as archive:
        try:
            receipt = back_up(archive.context, folder)
        except OSError as error:
            raise click.ClickException(f"The backup is incomplete: {error}") from error
        audit_shell(archive.context, "backup", "whowhere backup")
    click.echo(f"Backed up to {folder}. Videos: {receipt.videos}.")
