"""CSV files as spreadsheets really save them, in any country."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path

from whowhere_core.errors import InvalidInputError
from whowhere_core.names import fold

_DELIMITERS = ",;\t|"
_ROWS_BEFORE_HEADER = 50
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PADDING = " \t\r\n\u00a0\u202f\u3000\u200b\ufeff\x1a"


class UnreadableTableError(InvalidInputError):
    code = "unreadable_table"


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: Mapping[str, list[str]]
    """The filled cells of each known column. Several headings may stand for one column."""

    def get(self, column: str) -> str | None:
        return next(iter(self.cells[column]), None)


def read_table(
    path: Path, columns: Mapping[str, Collection[str]], *, encoding: str | None = None
) -> Iterator[Row]:
    """The rows that fill any of `columns`, which maps each column to its other headings.

    The first column must be there. Headings match without regard to case, accents, punctuation
    or a trailing number. Other columns, empty rows and whatever stands above the header are
    passed over.
    """
    text = _read_text(path, encoding)
    headings = {
        _heading_key(heading): column
        for column, others in columns.items()
        for heading in (column, *others)
    }
    required = next(iter(columns))
    layouts = [
        layout for mark in _DELIMITERS if (layout := _find_header(text, mark, headings, required))
    ]
    if not layouts:
        raise UnreadableTableError(
            f"{path.name} has no column headed {required!r}. "
            f"Start it with a row of headings, such as: {','.join(columns)}"
        )
    layout = max(layouts, key=lambda layout: layout.fit)
    for line, cells in _records(text, layout.delimiter, path.name):
        if line <= layout.line or cells == layout.header:
            continue
        if any(cells[len(layout.header) :]):
            raise UnreadableTableError(
                f"{path.name}, line {line}, has more cells than there are headings. "
                f"Put quotes round a value that holds {layout.delimiter!r}."
            )
        found: dict[str, list[str]] = {column: [] for column in columns}
        for column, cell in zip(layout.columns, cells, strict=False):
            if column and cell:
                found[column].append(cell)
        if any(found.values()):
            yield Row(line, found)


def _read_text(path: Path, encoding: str | None) -> str:
    import chardet  # Most runs read no table.

    # Every byte string is valid in some DOS or mainframe code page, so those would win by chance.
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    try:
        data = path.read_bytes()
        if data.startswith(_WORKBOOK_SIGNATURES):
            raise UnreadableTableError(f"{path.name} is a workbook. Save it as CSV UTF-8.")
        return data.decode(
            encoding
            or chardet.detect(data, encoding_era=eras, max_bytes=len(data) + 1)["encoding"]
            or "utf-8"
        )
    except OSError as error:
        raise UnreadableTableError(f"{path} cannot be read: {error.strerror}.") from error
    except (UnicodeError, LookupError) as error:
        raise UnreadableTableError(
            f"{path.name} cannot be read as text ({error}). Save it as CSV UTF-8."
        ) from error


@dataclass(frozen=True, slots=True)
class _Layout:
    delimiter: str
    line: int
    header: list[str]
    columns: list[str | None]
    fit: tuple[int, int, int]
    """Known headings, all headings, and then the fewest cells left without one."""


def _find_header(
    text: str, delimiter: str, headings: Mapping[str, str], required: str
) -> _Layout | None:
    reader = csv.reader(
        islice(StringIO(text, newline=""), 20 * _ROWS_BEFORE_HEADER),
        delimiter=delimiter,
        skipinitialspace=True,
    )
    try:
        rows = [(reader.line_num, list(map(_clean, cells))) for cells in reader]
    except csv.Error:
        return None
    candidates = []
    for line, header in rows[:_ROWS_BEFORE_HEADER]:
        columns = [headings.get(_heading_key(cell)) for cell in header]
        if required in columns:
            strays = sum(any(cells[len(header) :]) for later, cells in rows if later > line)
            fit = (len(set(columns) - {None}), sum(map(bool, header)), -strays)
            candidates.append(_Layout(delimiter, line, header, columns, fit))
    return max(candidates, key=lambda layout: layout.fit[0], default=None)


def _records(text: str, delimiter: str, filename: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a quote that is never closed would swallow the rows after it.
    reader = csv.reader(
        StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, list(map(_clean, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableTableError(
            f"{filename}, line {line}, has a quotation mark out of place: {error}."
        ) from error


def _heading_key(heading: str) -> str:
    return fold(heading).replace(" ", "").rstrip("0123456789")


def _clean(cell: str) -> str:
    """`="007"` is how exports make a spreadsheet keep an id's leading zeros."""
    return re.sub(r'^="(.*)"$', r"\1", cell.strip(_PADDING))
