from contextlib import closing
from pathlib import Path

import click

from whowhere.archive_options import archive_option


@click.group()
def command() -> None:
    """Make, list and revoke API keys. From the first key on, every request needs one."""


@command.command()
@click.argument("name")
@click.option("--role", type=click.Choice(["read", "edit", "admin"]), required=True)
@archive_option
def create(name: str, role: str, directory: Path | None) -> None:
    """Print a new key, once. NAME is what the audit log calls its holder."""
    from pydantic import ValidationError

    from whowhere.opening import open_archive, settings_for
    from whowhere_core.access.audit import audit_shell
    from whowhere_core.access.keys import KeyRequest, create_key

    try:
        request = KeyRequest(name=name, role=role)
    except ValidationError as error:
        raise click.UsageError("NAME must be one line of up to 100 characters.") from error
    with closing(open_archive(settings_for(directory))) as context:
        with context.database.write() as session:
            made = create_key(session, request)
        audit_shell(context, "configure", "whowhere keys create", [made.id])
        where = context.settings.archive
    click.echo(f"The {role} key for {name}, in {where}. It is shown only once:", err=True)
    click.echo(made.key)


@command.command("list")
@archive_option
def list_(directory: Path | None) -> None:
    """Show each key's id, role, state and name."""
    from whowhere.opening import open_archive, settings_for
    from whowhere_core.access.keys import list_keys
    from whowhere_core.paging import MAX_OFFSET, Paging

    with (
        closing(open_archive(settings_for(directory), create=False)) as context,
        context.database.read() as session,
    ):
        for key in list_keys(session, Paging.model_construct(limit=MAX_OFFSET)).results:
            state = "revoked" if key.revoked_at else "active"
            click.echo(f"{key.id}  {key.role:5}  {key.created_at:%Y-%m-%d}  {state:7}  {key.name}")


@command.command()
@click.argument("key_id")
@archive_option
def revoke(key_id: str, directory: Path | None) -> None:
    """Stop a key working, at once. KEY_ID is from `whowhere keys list`."""
    from whowhere.opening import open_archive, settings_for
    from whowhere_core.access.audit import audit_shell
    from whowhere_core.access.keys import revoke_key

    with closing(open_archive(settings_for(directory), create=False)) as context:
        with context.database.write() as session:
            revoke_key(session, key_id)
        audit_shell(context, "configure", "whowhere keys revoke", [key_id])
    click.echo(f"Revoked {key_id}.")
