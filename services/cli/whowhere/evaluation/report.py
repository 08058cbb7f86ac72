"""Scores at the command line."""

import json
from collections.abc import Mapping, Sequence

import click
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

Figures = Mapping[str, float | None]

_HEADINGS = {"f": "F", "eger": "EGER", "der": "DER", "ap": "AP"}


def figures(score: object, names: Sequence[str]) -> Figures:
    return {name: getattr(score, name) for name in names}


def show(kind: str, each: Mapping[str, Figures], total: Figures, *, as_json: bool) -> None:
    """`each` has a row for each thing of that `kind`, with the columns of `total`."""
    if as_json:
        click.echo(json.dumps({"total": total, f"{kind}s": each}, indent=1))
        return
    headings = [_HEADINGS.get(name, name.replace("_s", " (s)").capitalize()) for name in total]
    table = Table(
        Column(kind.capitalize(), overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in headings),
        box=None,
    )
    for name, row in each.items():
        table.add_row(Text(name if name.isprintable() else repr(name)), *map(_shown, row.values()))
    table.add_row("all", *map(_shown, total.values()), style="bold")
    Console().print(table)


def _shown(figure: float | None) -> str:
    return "–" if figure is None else f"{figure:.3f}" if isinstance(figure, float) else str(figure)
