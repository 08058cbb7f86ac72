"""Options that the commands on an archive share."""

from pathlib import Path

import click

archive_option = click.option(
    "--archive",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="The archive's folder. By default WHOWHERE_ARCHIVE, or one in your data folder.",
)
profile_option = click.option(
    "--profile",
    type=click.Choice(["standard", "classic"]),
    help="For a new archive. By default standard, where its models can be had.",
)
host_option = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="On any but a loopback address, requests need an API key.",
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any."
)
