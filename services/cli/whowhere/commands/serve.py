from pathlib import Path

import click

from whowhere.archive_options import archive_option, host_option, port_option, profile_option


@click.command()
@host_option
@port_option
@archive_option
@profile_option
def command(host: str, port: int, directory: Path | None, profile: str | None) -> None:
    """Run the API, the web page and the workers."""
    from contextlib import closing

    from whowhere.local_workers import work_loop
    from whowhere.opening import open_archive, settings_for
    from whowhere_core.jobs.logs import configure_logging
    from whowhere_gateway.server import serve

    configure_logging()
    with closing(open_archive(settings_for(directory, profile))) as context:
        click.echo(f"The archive is in {context.settings.archive}")
        serve(context, host, port, [work_loop(context)])
