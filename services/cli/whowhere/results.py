"""Identifications at the command line: as a table, and as files."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from whowhere_core.errors import WhowhereError
from whowhere_core.identification import Identification, Person
from whowhere_core.time import Span, bridge_gaps, clock_time

_UNNAMED_SHOWN = 8
_TIMES_SHOWN = 3


def report_each(
    paths: Iterable[Path], out: Path | None, work: Callable[[Path], Identification]
) -> None:
    """A bad file is named and does not stop the rest; the exit status then says so."""
    if out:
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise click.ClickException(f"{out} cannot be made: {error.strerror}.") from error
    paths, has_failed, said = list(paths), False, set[str]()
    taken = {str(path.resolve()).casefold() for path in paths}
    for path in paths:
        try:
            result = work(path)
        except WhowhereError as error:
            click.echo(f"Error: {error}", err=True)
            has_failed = True
            continue
        for warning in result.warnings:
            if warning not in said:
                click.echo(f"Warning: {warning}", err=True)
        said.update(result.warnings)
        if out:
            write_json(_free_name(out, path.stem, taken), result.model_dump_json(indent=1))
        Console().print(people_table(path.name, result))
    if has_failed:
        raise click.exceptions.Exit(1)


def write_json(target: Path, document: str) -> None:
    try:
        target.write_text(document, encoding="utf-8")
    except OSError as error:
        raise click.ClickException(f"{target} cannot be written: {error.strerror}.") from error


def people_table(title: str, result: Identification) -> Table | Text:
    if not result.people:
        return Text(f"{_printable(title)}: nobody was seen or heard.")
    table = Table(
        "Name",
        "Role",
        "Sure",
        "Seen",
        "Heard",
        "When",
        title=_printable(title),
        title_justify="left",
    )
    named = [person for person in result.people if person.name]
    unnamed = sorted(
        (p for p in result.people if not p.name), key=lambda p: -_total_ms(_presence(p))
    )
    for person in named + unnamed[:_UNNAMED_SHOWN]:
        spans = _presence(person)
        times = [f"{clock_time(span.start_ms)}–{clock_time(span.end_ms + 999)}" for span in spans]
        table.add_row(
            _printable(person.name) if person.name else Text(f"unnamed ({person.id})", "dim"),
            _printable(person.role or ""),
            f"{person.confidence:.0%}" if person.confidence else "",
            _length(person.appearances),
            _length(person.speech),
            ", ".join(times[:_TIMES_SHOWN]) + (" …" if times[_TIMES_SHOWN:] else ""),
        )
    if hidden := unnamed[_UNNAMED_SHOWN:]:
        table.caption = f"and {len(hidden)} more unnamed"
    return table


def _free_name(folder: Path, stem: str, taken: set[str]) -> Path:
    """Never one of the inputs, nor an earlier result of this run, on any file system."""
    names = (folder / (f"{stem}-{n}.json" if n > 1 else f"{stem}.json") for n in count(1))
    target = next(name for name in names if str(name.resolve()).casefold() not in taken)
    taken.add(str(target.resolve()).casefold())
    return target


def _printable(text: str) -> Text:
    """Text from a screen or a file name is neither markup nor a terminal's escape code."""
    return Text("".join(letter if letter.isprintable() else " " for letter in text))


def _presence(person: Person) -> list[Span]:
    return bridge_gaps([*person.appearances, *person.speech], max_gap_ms=2000)


def _total_ms(spans: Iterable[Span]) -> int:
    return sum(span.duration_ms for span in bridge_gaps(spans, max_gap_ms=0))


def _length(spans: Iterable[Span]) -> str:
    total_ms = _total_ms(spans)
    return clock_time(max(1000, total_ms + 500)) if total_ms else ""
