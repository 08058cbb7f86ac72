"""Telling whether two files are the same, mostly without reading them whole."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import BinaryIO, cast

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.media.container import SourceOfflineError, open_file
from whowhere_core.video import Source

_SAMPLES = 16
_SAMPLE_BYTES = 2**16


def fingerprint(source: Source) -> tuple[str, int]:
    """A hash of samples of the file and of the choice of tracks, and the file's size.

    Files that differ only between the samples share it, so a match needs `checksum` too.
    """
    with _open(source, read_ahead=False) as file:
        size = file.seek(0, 2)
        digest = hashlib.sha256(f"{size} {source.audio_tracks} {source.program}".encode())
        for sample in range(_SAMPLES):
            file.seek(max(0, size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest(), size


def checksum(source: Source) -> str:
    with _open(source, read_ahead=True) as file:
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def checked_source(context: ArchiveContext, video: Video) -> Source:
    """Its source, unless that is gone or another file has taken its place."""
    source = context.source_of(video)
    if fingerprint(source)[0] != video.fingerprint:
        raise SourceOfflineError(f"{source.filename} has been replaced by another file.")
    return source


def is_online(context: ArchiveContext, video: Video) -> bool:
    try:
        checked_source(context, video)
    except SourceOfflineError:
        return False
    return True


@contextmanager
def _open(source: Source, *, read_ahead: bool) -> Iterator[BinaryIO]:
    try:
        with open_file(source, read_ahead=read_ahead) as file:
            yield file
    except OSError as error:
        raise SourceOfflineError.of(source, error) from error
