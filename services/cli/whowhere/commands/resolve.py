from pathlib import Path

import click


@click.command()
@click.argument("documents", metavar="EVIDENCE.json...", nargs=-1, required=True, type=Path)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write DIR/<stem>.json.",
    metavar="DIR",
)
def command(documents: tuple[Path, ...], out: Path | None) -> None:
    """Name people from evidence that this or another tool made."""
    from whowhere.results import report_each
    from whowhere_clustering.resolve import resolve
    from whowhere_core.evidence.reading import read_evidence

    report_each(documents, out, lambda path: resolve(read_evidence(path)))
