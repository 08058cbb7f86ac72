import shutil
from pathlib import Path

import click


@click.command()
@click.option("--download", is_flag=True, help="Download those that are missing.")
@click.option(
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Download, and copy them here for WHOWHERE_MODELS_DIR on an offline machine.",
)
def command(download: bool, folder: Path | None) -> None:
    """Show, download and verify the models."""
    from whowhere_core.models.catalogue import MODELS
    from whowhere_core.models.files import ModelUnavailableError, fetch, find, sha256_of

    has_failed = False
    for model in MODELS:
        click.secho(f"{model.title} ({model.licence})", bold=True)
        try:
            path = fetch(model) if download or folder else find(model)
        except ModelUnavailableError as error:
            click.echo(f"  {error}", err=True)
            has_failed = True
            continue
        if path is None:
            click.echo(f"  not here yet: {model.filename}, from {model.repository}")
            continue
        is_published = sha256_of(path) == model.sha256
        click.echo(f"  {'verified' if is_published else 'differs from the published file'}: {path}")
        if folder and path.parent.resolve() != folder.resolve():
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / model.filename)
    if has_failed:
        raise click.exceptions.Exit(1)
