from pathlib import Path

import click

_SERVICES = ["face", "speech", "ocr", "location", "clustering", "quick"]


@click.command()
@click.argument("service", type=click.Choice(_SERVICES))
@click.option(
    "--alive-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Touched every ten seconds while it is connected to Redis, for a health check.",
)
def command(service: str, alive_file: Path | None) -> None:
    """Run one service, on PostgreSQL and Redis.

    `quick` does the short work that a request waits for, such as reading an example picture.
    """
    from whowhere.opening import distributed_settings
    from whowhere_core.jobs.logs import configure_logging

    configure_logging()
    settings = distributed_settings()

    from whowhere.celery_worker import run_worker

    run_worker(settings, service, alive_file)
