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

    from whowhere.opening import bind, settings_for
    from whowhere_core.access.audit import audit_shell
    from whowhere_core.archive.schema import migrate
    from whowhere_core.archive.videos import VideoFilter, list_videos
    from whowhere_core.backup.restoring import read_receipt, restore
    from whowhere_core.backup.saving import embedded_at
    from whowhere_core.paging import Paging

    receipt, settings = read_receipt(backup), settings_for(directory)
    if settings.archive == backup:
        raise click.UsageError("Name the archive to restore into, which is not the backup.")
    offered = dict.fromkeys(filter(None, (*newer, receipt.origin)))
    witnesses = [one for one in offered if embedded_at(settings, one).sqlite_path.exists()]
    if missing := set(newer) - set(witnesses):
        raise click.UsageError(f"{missing.pop()} is neither a backup nor an archive.")
    settings.archive.mkdir(parents=True, exist_ok=True)
    with closing(bind(settings)) as context:
        migrate(context.database)
        held = list_videos(context, VideoFilter(), Paging(limit=1)).total
        when = f"{receipt.made_at:%Y-%m-%d %H:%M} UTC"
        if held and not yes:
            click.confirm(f"What was added or corrected since {when} is lost. Go on?", abort=True)
        try:
            restore(context, backup, witnesses)
        except OSError as error:
            raise click.ClickException(f"The restore stopped. Run it again: {error}") from error
        audit_shell(context, "restore", "whowhere restore")
    click.echo(f"Restored the archive as it was at {when}. Videos: {receipt.videos}.")
    if not held and not witnesses:
        click.echo(
            "Nothing here knows who was erased after that. Erase them again, or restore again "
            "with --erasures-from a newer backup.",
            err=True,
        )
