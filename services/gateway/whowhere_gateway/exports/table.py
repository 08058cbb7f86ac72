"""CSV that a spreadsheet opens with its accents, and in which it runs nothing."""

import csv
import re
from collections.abc import Iterable
from io import StringIO

from whowhere_core.identification import Appearance, Person
from whowhere_core.time import Span
from whowhere_gateway.exports.material import Footage, IdentifiedVideo, Selection

_VIDEO = ["video_id", "external_id", "title", "aired_on", "filename"]
_TIME = ["start_ms", "end_ms", "timecode_in", "timecode_out"]
_WHO = ["kind", "name", "role", "person", "authority_id"]
_HOW = ["confidence", "linked_by", "speaking", "left", "top", "right", "bottom"]
# Where the list separator is `;`, a spreadsheet starts a cell inside our quotes too.
_FORMULA_START = re.compile(r'(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])')

Cells = dict[str, object]


def write_video(video: IdentifiedVideo) -> str:
    """A row for each time that someone is seen or heard, and for each stretch in a named place."""
    rows: list[tuple[Span, Cells]] = []
    for person in video.identification.people:
        who = _who(person)
        rows += [(seen, who | _seen(seen)) for seen in person.appearances]
        heard = who | {"kind": "heard", "confidence": person.confidence}
        rows += [(span, heard) for span in person.speech]
    rows += [(span, {"kind": "place", "name": name}) for name, span in video.places()]
    rows.sort(key=lambda row: row[0].start_ms)
    return _write(
        _WHO + _TIME + _HOW + _VIDEO, (_where(video.footage, span) | cells for span, cells in rows)
    )


def write_selection(selection: Selection) -> str:
    rows = (
        _where(hit.footage, hit.span) | {"rank": rank, "score": hit.score}
        for rank, hit in enumerate(selection.hits, 1)
    )
    return _write(["rank", "score", *_TIME, *_VIDEO], rows)


def _who(person: Person) -> Cells:
    return {
        "name": person.name,
        "role": person.role,
        "person": person.person_id or person.id,
        "authority_id": person.authority_id,
    }


def _seen(seen: Appearance) -> Cells:
    how = seen.model_dump(include={"confidence", "linked_by", "speaking"})
    return {"kind": "seen", **how, **(seen.box._asdict() if seen.box else {})}


def _where(footage: Footage, span: Span) -> Cells:
    times = zip(_TIME, (span.start_ms, span.end_ms, *footage.in_and_out(span)), strict=True)
    return {column: getattr(footage, column) for column in _VIDEO} | dict(times)


def _write(columns: list[str], rows: Iterable[Cells]) -> str:
    text = StringIO()
    text.write("\ufeff")  # Without it, Excel reads UTF-8 as the local code page.
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows({column: _as_text(cell) for column, cell in row.items()} for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    return _FORMULA_START.sub(r"\1'", cell) if isinstance(cell, str) else cell
