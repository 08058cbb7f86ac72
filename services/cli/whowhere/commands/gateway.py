import click

from whowhere.archive_options import host_option, port_option


@click.command()
@host_option
@port_option
def command(host: str, port: int) -> None:
    """Run the API and the web page alone, on PostgreSQL and Redis."""
    from contextlib import closing

    from whowhere.opening import distributed_settings, open_archive
    from whowhere_core.jobs.logs import configure_logging
    from whowhere_core.jobs.loops import sweep_forever
    from whowhere_gateway.server import serve

    configure_logging()
    with closing(open_archive(distributed_settings())) as context:
        serve(context, host, port, [sweep_forever])
