"""Each format by name, as a file ready to save."""

import re
from collections.abc import Callable
from io import BytesIO
from pathlib import PurePath
from typing import Literal, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from whowhere_gateway.exports import avid, ebucore, edl, mmif, otio, rttm, table, trec, webvtt
from whowhere_gateway.exports.material import IdentifiedVideo, Selection
from whowhere_gateway.exports.sequence import Sequence

SequenceFormat = Literal["otio", "edl", "avid"]
ShotsFormat = Literal[SequenceFormat, "csv"]
SearchFormat = Literal[ShotsFormat, "trec"]
VideoFormat = Literal[ShotsFormat, "vtt", "ebucore", "mmif", "rttm"]

_TEXT = "text/plain; charset=utf-8"
_SUFFIXES_AND_TYPES = {
    "csv": (".csv", "text/csv; charset=utf-8"),
    "vtt": (".vtt", "text/vtt; charset=utf-8"),
    "ebucore": (".xml", "application/xml"),
    "mmif": (".mmif", "application/json"),
    "rttm": (".rttm", _TEXT),
    "otio": (".otio", "application/json"),
    "edl": (".edl", _TEXT),
    "avid": (".txt", _TEXT),
    "trec": (".trec", _TEXT),
    "zip": (".zip", "application/zip"),
}
MEDIA_TYPES = sorted({kind.split(";")[0] for _, kind in _SUFFIXES_AND_TYPES.values()})

_VIDEO_WRITERS: dict[str, Callable[[IdentifiedVideo], str]] = {
    "csv": table.write_video,
    "vtt": webvtt.write,
    "ebucore": ebucore.write,
    "mmif": mmif.write,
    "rttm": rttm.write,
}
_SELECTION_WRITERS = {"csv": table.write_selection, "trec": trec.write}
_LIST_WRITERS = {"edl": edl.write, "avid": avid.write}


class ExportedFile(NamedTuple):
    filename: str
    media_type: str
    content: bytes


def export_video(video: IdentifiedVideo, format: VideoFormat) -> ExportedFile:
    stem = PurePath(video.footage.filename).stem
    if write := _VIDEO_WRITERS.get(format):
        return _file(stem, format, write(video).encode())
    return _export_sequence(stem, Sequence.of_video(video), format)


def export_selection(selection: Selection, format: SearchFormat) -> ExportedFile:
    if write := _SELECTION_WRITERS.get(format):
        return _file(selection.name, format, write(selection).encode())
    return _export_sequence(selection.name, Sequence.of_selection(selection), format)


def _export_sequence(stem: str, sequence: Sequence, format: str) -> ExportedFile:
    """A list that has to be split comes as a ZIP of its parts."""
    if format == "otio":
        return _file(stem, format, otio.write(sequence).encode())
    write, parts = _LIST_WRITERS[format], sequence.parts()
    if len(parts) == 1:
        return _file(stem, format, write(sequence).encode())
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as bundle:
        for number, part in enumerate(parts, 1):
            # Neither format states its frame rate, and an editor asks for it.
            rate = f"{float(part.timecodes.rate):.5g}{'df' if part.timecodes.drop_frame else 'fps'}"
            name = f"{_safe(stem)}-{number}-{rate}{_SUFFIXES_AND_TYPES[format][0]}"
            bundle.writestr(name, write(part))
    return _file(stem, "zip", content.getvalue())


def _file(stem: str, format: str, content: bytes) -> ExportedFile:
    suffix, media_type = _SUFFIXES_AND_TYPES[format]
    return ExportedFile(_safe(stem) + suffix, media_type, content)


def _safe(stem: str) -> str:
    return re.sub(r"[^\w.-]+", "-", stem)[:60].strip(".-") or "export"
