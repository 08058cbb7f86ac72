"""A spreadsheet that says what each file is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pydantic import ValidationError

from whowhere_core.errors import InvalidInputError
from whowhere_core.ingest.dates import Order, orders_that_fit, readings
from whowhere_core.ingest.offering import Details
from whowhere_core.ingest.roots import S3
from whowhere_core.ingest.tree import File
from whowhere_core.spreadsheet import Row, read_table

_COLUMNS = {
    "path": ["file", "file name", "file path", "source"],
    "external_id": ["id", "asset id", "media id", "house id"],
    "title": [],
    "aired_on": ["aired", "air date", "date", "broadcast date", "tx date"],
    "collection": ["series"],
    "start_timecode": [],
}
_NO_DATE = {"n/a", "#n/a", "na", "null", "none", "unknown", "-", "–", "?"}


class ManifestError(InvalidInputError):
    code = "invalid_manifest"


class Entry(NamedTuple):
    line: int
    path: str
    details: Details


class Manifest:
    """Any fault in it stops the run before it starts, while it is still cheap to mend."""

    def __init__(
        self, path: Path, *, date_order: Order | None = None, encoding: str | None = None
    ) -> None:
        self._path = path
        rows = list(read_table(path, _COLUMNS, encoding=encoding))
        if not rows:
            raise ManifestError(f"{path.name} has headings, and no rows.")
        self.columns = [name for name in _COLUMNS if any(row.get(name) for row in rows)]
        """Those that hold anything, so that a user can see a heading that was not understood."""
        days = self._days(rows, date_order)
        self.entries = [self._entry(row, days.get(row.line)) for row in rows]

    def location(self, entry: Entry) -> str:
        """A relative path starts from the manifest's folder."""
        is_remote = entry.path.startswith(S3)
        return entry.path if is_remote else str(self._path.absolute().parent / entry.path)

    def match(self, files: Iterable[File]) -> list[tuple[Entry, File | None]]:
        """Each entry with the file whose path ends as the entry's does."""
        by_name: dict[str, list[tuple[tuple[str, ...], File]]] = defaultdict(list)
        for file in files:
            parts = _parts(file.location)
            by_name[parts[-1]].append((parts, file))
        matches = []
        for entry in self.entries:
            ending, whole = _parts(entry.path), _parts(self.location(entry))
            named = by_name[whole[-1]]
            fits = [file for parts, file in named if parts == whole] or [
                file for parts, file in named if parts[-len(ending) :] == ending
            ]
            if len(fits) > 1:
                both = f"{fits[0].location} and {fits[1].location}"
                raise self._fault(entry.line, f"{entry.path} fits {both}. Give more of its path.")
            matches.append((entry, next(iter(fits), None)))
        return matches

    def _entry(self, row: Row, aired_on: date | None) -> Entry:
        for column, cells in row.cells.items():
            if len(set(cells)) > 1:
                raise self._fault(row.line, f"two columns give its {column}. Keep one of them.")
        if not (path := row.get("path")):
            raise self._fault(row.line, "it names no file.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", row.get("external_id") or ""):
            raise self._fault(
                row.line,
                f"the spreadsheet has rounded the id to {row.get('external_id')}. "
                "Format that column as text, and enter the ids again.",
            )
        given = {column: row.get(column) for column in _COLUMNS} | {"aired_on": aired_on}
        try:
            return Entry(row.line, path.replace("\\", "/"), Details.model_validate(given))
        except ValidationError as error:
            first = error.errors()[0]
            raise self._fault(row.line, f"{first['loc'][0]}: {first['msg']}.") from error

    def _days(self, rows: list[Row], order: Order | None) -> dict[int, date]:
        texts = {
            row.line: text
            for row in rows
            if (text := row.get("aired_on")) and text.lower() not in _NO_DATE
        }
        column = {line: readings(text) for line, text in texts.items()}
        orders = {order} if order else orders_that_fit(column.values())
        days = {}
        for line, by_order in column.items():
            # In a column of mixed orders, each date must speak for itself.
            meant = {day for one, day in by_order.items() if not orders or one in orders}
            if len(meant) > 1:
                raise self._fault(
                    line,
                    f"{texts[line]} could be {' or '.join(map(str, sorted(meant)))}. "
                    "Say which with --date-order, or write dates as 2024-03-31.",
                )
            if not meant:
                raise self._fault(line, f"{texts[line]!r} is not a date such as 2024-03-31.")
            days[line] = meant.pop()
        return days

    def _fault(self, line: int, what: str) -> ManifestError:
        return ManifestError(f"{self._path.name}, line {line}: {what}")


def _parts(location: str) -> tuple[str, ...]:
    """macOS stores accents apart from their letters, and spreadsheets join them."""
    return PurePosixPath(unicodedata.normalize("NFC", location.replace("\\", "/"))).parts
