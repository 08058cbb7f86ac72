"""Offering a file to the archive, with no read of it when it was taken before."""

from hashlib import sha256

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.archive.videos import Label
from whowhere_core.errors import InvalidInputError, LimitError
from whowhere_core.ingest.tables import SeenFile
from whowhere_core.ingest.tree import File
from whowhere_core.jobs import intake
from whowhere_core.jobs.fingerprint import is_online
from whowhere_core.jobs.intake import Submission, VideoMetadata
from whowhere_core.video import Source

FILE_FAULTS = (InvalidInputError, LimitError)
"""The file's own, which trying again would not change."""


class Details(VideoMetadata):
    """All that a user can say of a file."""

    start_timecode: Label | None = None
    audio_tracks: list[int] | None = None
    program: int | None = None


def was_offered(context: ArchiveContext, file: File) -> bool:
    """As it is now, whatever became of it."""
    with context.database.read() as session:
        seen = session.get(SeenFile, _digest(file.location))
        return seen is not None and seen.stamp == file.stamp


def is_indexed(context: ArchiveContext, file: File, details: Details) -> bool:
    """As it is now, and with these details."""
    with context.database.read() as session:
        seen = session.get(SeenFile, _digest(file.location))
        if not seen or (seen.stamp, seen.details_digest) != (file.stamp, _digest(repr(details))):
            return False
        video = session.get(Video, seen.video_id) if seen.video_id else None
    if not video or not video.indexed_at:
        return False
    return context.source_of(video).location == file.location or is_online(context, video)


def offer(
    context: ArchiveContext, file: File, details: Details, *, priority: int = 0, bulk: bool = True
) -> Submission:
    source = Source(location=file.location, filename=file.name, **details.model_dump())
    try:
        submission = intake.submit(context, source, details, priority=priority, bulk=bulk)
    except FILE_FAULTS:
        _remember(context, file, details, None)
        raise
    _remember(context, file, details, submission.video_id)
    return submission


def _remember(context: ArchiveContext, file: File, details: Details, video_id: str | None) -> None:
    with context.database.write() as session:
        seen = SeenFile(
            location_digest=_digest(file.location),
            stamp=file.stamp,
            details_digest=_digest(repr(details)),
            video_id=video_id if video_id and session.get(Video, video_id) else None,
        )
        session.merge(seen)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]
