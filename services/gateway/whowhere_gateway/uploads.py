"""Reading a multipart request straight to the archive's disk, hashed as it goes.

Starlette's own parser would first spool the file to the system's temporary folder.
"""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from errno import EDQUOT, ENOSPC
from io import BufferedWriter
from pathlib import Path, PureWindowsPath
from threading import Event

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import new_id
from whowhere_core.errors import InvalidInputError, LimitError
from whowhere_core.jobs.intake import DiskFullError, Upload, check_disk, incoming_folder

_MAX_FIELD_BYTES = 2**16
"""For all the text fields together."""
_BATCH_BYTES = 2**22
_ABANDONED_S = 3600


class Form:
    """Text fields, and one file named `file`."""

    def __init__(self, context: ArchiveContext, file: BufferedWriter) -> None:
        self.fields: dict[str, list[str]] = {}
        self.filename: str | None = None
        self._context = context
        self._file = file
        self._digest = hashlib.sha256()
        self._header = bytearray()
        self._options: dict[bytes, bytes] = {}
        self._value = bytearray()
        self._field_bytes = 0
        self._in_file = self._complete = False

    @property
    def upload(self) -> Upload:
        return Upload(Path(self._file.name), self._digest.hexdigest())

    async def read(self, request: Request) -> None:
        boundary = parse_options_header(request.headers["content-type"])[1].get(b"boundary")
        try:
            parser = MultipartParser(
                boundary or b"",
                {
                    "on_header_field": self._on_header,
                    "on_header_value": self._on_header,
                    "on_header_end": self._on_header_end,
                    "on_headers_finished": self._on_headers_finished,
                    "on_part_data": self._on_data,
                    "on_part_end": self._on_part_end,
                    "on_end": self._on_end,
                },
            )
            batch = bytearray()
            async for chunk in request.stream():
                batch += chunk
                if len(batch) >= _BATCH_BYTES or not chunk:  # An empty chunk is the last.
                    await run_in_threadpool(self._write, parser, bytes(batch))
                    batch.clear()
        except (FormParserError, ClientDisconnect):
            self._complete = False
        except OSError as error:
            if error.errno not in (ENOSPC, EDQUOT):
                raise
            raise DiskFullError("The archive's disk is full.") from error
        if not self._complete:
            raise InvalidInputError("The upload was cut short, or is not multipart form data.")

    def _write(self, parser: MultipartParser, data: bytes) -> None:
        check_disk(self._context, len(data))
        parser.write(data)

    def _on_header(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def _on_header_end(self) -> None:
        name = b"content-disposition"
        if self._header.lower().startswith(name):
            self._options = parse_options_header(bytes(self._header[len(name) :]))[1]
        self._header.clear()

    def _on_headers_finished(self) -> None:
        self._in_file = self._options.get(b"name") == b"file"
        if self._in_file:
            if self.filename:
                raise InvalidInputError("Send one file in each request.")
            given = PureWindowsPath(self._options.get(b"filename", b"").decode(errors="replace"))
            self.filename = "".join(filter(str.isprintable, given.name))[-255:] or "upload"

    def _on_data(self, data: bytes, start: int, end: int) -> None:
        piece = memoryview(data)[start:end]
        if self._in_file:
            self._digest.update(piece)
            self._file.write(piece)
        else:
            self._count(len(piece))
            self._value += piece

    def _on_part_end(self) -> None:
        name = self._options.get(b"name", b"")
        self._count(len(name) + 1)
        if self._value:  # A browser sends the fields that were left empty.
            values = self.fields.setdefault(name.decode(errors="replace"), [])
            values.append(self._value.decode(errors="replace"))
        self._value.clear()
        self._options = {}

    def _on_end(self) -> None:
        if not self._complete:
            self._file.flush()
            os.fsync(self._file.fileno())
            self._file.close()
        self._complete = True

    def _count(self, size_bytes: int) -> None:
        self._field_bytes += size_bytes
        if self._field_bytes > _MAX_FIELD_BYTES:
            raise LimitError("The form's text is too long. The video's field must be named `file`.")


@contextmanager
def new_form(context: ArchiveContext) -> Iterator[Form]:
    """Its file is removed at the end, unless the archive has taken it."""
    path = incoming_folder(context) / new_id()
    try:
        with path.open("wb") as file:
            yield Form(context, file)
    finally:
        path.unlink(missing_ok=True)


def drop_abandoned_uploads(context: ArchiveContext, stop: Event) -> None:
    """Those of a gateway that was killed. Another gateway may be writing the newer ones."""
    while not stop.wait(60):
        for path in incoming_folder(context).iterdir():
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _ABANDONED_S:
                    path.unlink()
