from contextlib import closing
from datetime import datetime
from pathlib import Path

import click

from whowhere.archive_options import archive_option


@click.command()
@click.option("--actor", help="A key's name, `local`, or `shell:USER`.")
@click.option("--action", help="Such as search, teach, confirm, export or erase.")
@click.option("--subject", help="The id of a person, place or video.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), help="From the start of this day, UTC.")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
@archive_option
def command(
    actor: str | None,
    action: str | None,
    subject: str | None,
    since: datetime | None,
    limit: int,
    as_json: bool,
    directory: Path | None,
) -> None:
    """Show who did what, the latest first."""
    from whowhere.opening import open_archive, settings_for
    from whowhere_core.access.audit import AuditFilter, list_audit
    from whowhere_core.paging import Paging

    wanted = AuditFilter.model_construct(actor=actor, action=action, subject=subject, since=since)
    with (
        closing(open_archive(settings_for(directory), create=False)) as context,
        context.database.read() as session,
    ):
        entries = list_audit(session, wanted, Paging.model_construct(limit=limit)).results
    for entry in entries:
        fields = (entry.actor, entry.action, entry.request, entry.outcome, " ".join(entry.subjects))
        line = "\t".join((f"{entry.at:%Y-%m-%dT%H:%M:%SZ}", *fields))
        click.echo(entry.model_dump_json() if as_json else line)
