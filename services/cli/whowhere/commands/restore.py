from pathlib import Path

import click

from whowhere.archive_options import archive_option

_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("backup", type=_FOLDER)
@click.option(
    "--erasures-from",
    "newer",
    type=_FOLDER,
    multiple=True,
    help="A newer backup or archive, which knows who was erased or protected since.",
)
@click.option("--yes", is_flag=True, help="Replace what the archive holds without asking.")
@archive_option
def command(backup: Path, newer: tuple[Path, ...], yes: bool, directory: Path | None) -> None:
    """Put a backup back. The server may keep running, and people erased since stay erased."""
    from contextlib import closing

    from sqlalchemy.exc import DatabaseError

    from whowhere.opening import bind, settings_for
    from whowhere_core.access.audit import audit_shell
    from whowhere_core.archive.schema import migrate
    from whowhere_core.archive.videos import VideoFilter, list_videos
    from whowhere_core.backup.restoring import is_witness, read_receipt, restore
    from whowhere_core.paging import Paging

    receipt, settings = read_receipt(backup), settings_for(directory)
    if settings.archive.is_relative_to(backup):
        raise click.UsageError("Name an archive to restore into that is outside the backup.")
    offered = {*newer, receipt.origin or settings.archive} - {settings.archive}
    witnesses = {folder for folder in offered if is_witness(settings, folder)}
    if unreadable := offered.intersection(newer) - witnesses:
        raise click.UsageError(f"{unreadable.pop()} is not a backup or archive that can be opened.")
    settings.archive.mkdir(parents=True, exist_ok=True)
    when = f"{receipt.made_at:%Y-%m-%d %H:%M} UTC"
    try:
        with closing(bind(settings)) as context:
            migrate(context.database)
            held = list_videos(context, VideoFilter(), Paging(limit=1)).total
            if held and not yes:
                click.confirm(f"What was added or changed since {when} is lost. Go on?", abort=True)
            restore(context, backup, witnesses)
            audit_shell(context, "restore", "whowhere restore")
    except OSError as error:
        raise click.ClickException(f"The restore stopped. Run it again: {error}") from error
    except DatabaseError as error:
        raise click.ClickException(
            f"The restore stopped: {error.orig}. If the archive is damaged, restore into a new one."
        ) from error
    click.echo(f"Restored the archive as it was at {when}. Videos: {receipt.videos}.")
    if not held and not witnesses:
        click.echo(
            "Nothing here knows who was erased after that. Erase them again, or restore again "
            "with --erasures-from a newer backup.",
            err=True,
        )
