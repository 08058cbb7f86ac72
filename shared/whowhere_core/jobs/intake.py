"""Taking a video into the archive, and changing what is known of it."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path, PurePosixPath

from pydantic import ConfigDict
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from whowhere_core.archive import indexing
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import new_id
from whowhere_core.archive.profile import check_ingest
from whowhere_core.archive.tables import Video
from whowhere_core.archive.videos import Label, VideoView, get_video
from whowhere_core.errors import ConflictError, UnavailableError
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.fingerprint import checksum, fingerprint, is_online
from whowhere_core.jobs.lifecycle import add_job, latest_job
from whowhere_core.jobs.prober import probe_safely
from whowhere_core.jobs.queue import reopen
from whowhere_core.jobs.tables import Job, State
from whowhere_core.jobs.transport import transport
from whowhere_core.names import fold
from whowhere_core.timecode import Timecodes
from whowhere_core.values import Record
from whowhere_core.video import Source


class QueueFullError(UnavailableError):
    code = "queue_full"


class DiskFullError(UnavailableError):
    code = "disk_full"


class DifferentFileError(ConflictError):
    code = "different_file"


class VideoMetadata(Record):
    external_id: Label | None = None
    """What your own system calls it."""
    title: Label | None = None
    aired_on: date | None = None
    collection: Label | None = None
    """A series, say. What is taught in a collection applies only there."""


class VideoChanges(VideoMetadata):
    """A field that is left out stays as it is, and null clears one."""

    model_config = ConfigDict(extra="forbid")

    external_ids: list[Label] | None = None
    """Replaces them all, as `external_id` does with one."""
    start_timecode: Label | None = None
    """Null goes back to the file's own."""
    source: str | None = None
    """Where the same file is now. An upload's copy in the archive is then removed."""


class Submission(Record):
    job_id: str
    video_id: str
    state: State
    known: bool
    """The archive had these bytes already, so they share one analysis."""


@dataclass(frozen=True, slots=True)
class Upload:
    """A file in `incoming_folder`, which the archive takes over."""

    path: Path
    checksum: str


def incoming_folder(context: ArchiveContext) -> Path:
    folder = context.settings.archive.resolve() / "incoming"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def check_queue(context: ArchiveContext) -> None:
    with context.database.read() as session:
        check_ingest(session, bulk=False)
        waiting = select(func.count()).where(Job.state == State.QUEUED, ~Job.bulk)
        if (count := session.scalars(waiting).one()) >= context.settings.max_queued_jobs:
            raise QueueFullError(f"The queue is full, with {count} waiting. Try again later.")


def check_disk(context: ArchiveContext, size_bytes: int) -> None:
    folders = [incoming_folder(context)]
    if context.files.is_local and Path(context.files.url).exists():
        folders.append(Path(context.files.url))
    free = min(shutil.disk_usage(folder).free for folder in folders)
    if free - size_bytes < context.settings.min_free_mb * 10**6:
        raise DiskFullError(f"The archive's disk is too full: {free // 10**6} MB are free.")


def submit(
    context: ArchiveContext,
    source: Source,
    metadata: VideoMetadata | None = None,
    *,
    priority: int = 0,
    bulk: bool = False,
    upload: Upload | None = None,
) -> Submission:
    """Queue a video, or find it again with no decoding. Refuses what is not a video.

    A known video takes the new metadata, and its job is tried again if it did not end well.
    """
    with context.database.read() as session:
        if bulk:
            check_ingest(session, bulk=True)
    new = Video(id=new_id(), source_json=source.model_dump(), uploaded=bool(upload))
    new.fingerprint, new.size_bytes = fingerprint(source)
    new.checksum = upload.checksum if upload else None
    compared: set[str] = set()
    try:
        while True:
            twin = _find_twin(context, source, new, compared)
            if not twin and new.info_json is None:
                new.info_json = probe_safely(source).model_dump()
                Timecodes.of(new.info)
                if upload:
                    new.source_json = _store(context, new, upload).model_dump()
            elif twin and not is_online(context, twin):
                _relink(context, twin.id, source, upload)
            with context.database.write() as session:
                if video := twin and session.get(Video, twin.id):
                    _apply(context, session, video, _additions(video, source, metadata))
                elif twin or _unseen(session, new, compared):
                    continue  # It was deleted, or the same bytes came in, in the meantime.
                else:
                    check_ingest(session, bulk=bulk)
                    session.add(video := new)
                    _apply(context, session, video, _additions(video, source, metadata))
                job = _queue(session, video, priority, bulk)
            transport(context).wake()
            return Submission(job_id=job.id, video_id=video.id, state=job.state, known=bool(twin))
    finally:
        if upload:
            _drop_unless_kept(context, new.id)


def update_video(context: ArchiveContext, video_id: str, changes: VideoChanges) -> VideoView:
    """The caller has checked that it may read `changes.source`."""
    with context.database.read() as session:
        video = get_video(session, video_id)
    if changes.source:
        moved = video.stored_source.model_copy(update={"location": changes.source})
        same = fingerprint(moved)[0] == video.fingerprint
        if not same or video.checksum not in (None, video.checksum and checksum(moved)):
            raise DifferentFileError(
                f"{changes.source} is not the file that was analysed. Add it as a new video."
            )
        _relink(context, video_id, moved, None)
    own_timecode = None
    if not video.stored_source.start_timecode:
        own_timecode = video.info.start_timecode
    elif "start_timecode" in changes.model_fields_set and not changes.start_timecode:
        with context.database.read() as session:
            source = context.source_of(get_video(session, video_id))
        own_timecode = probe_safely(
            source.model_copy(update={"start_timecode": None})
        ).start_timecode
    with context.database.write() as session:
        video = get_video(session, video_id)
        _apply(context, session, video, changes, own_timecode)
        return VideoView.of(video)


def _find_twin(
    context: ArchiveContext, source: Source, new: Video, compared: set[str]
) -> Video | None:
    """The video with the same bytes. Notes in `compared` those that only looked alike."""
    with context.database.read() as session:
        alike = _unseen(session, new, compared)
    for video in alike:
        stored = context.source_of(video)
        if stored.location == source.location:
            return video
        if not video.checksum and not is_online(context, video):
            return video  # It was moved, and only the samples are left to compare.
        if not new.checksum:
            new.checksum = checksum(source)
        if new.checksum == (video.checksum or checksum(stored)):
            return video
        compared.add(video.id)
    return None


def _unseen(session: Session, new: Video, compared: set[str]) -> list[Video]:
    alike = select(Video).where(Video.fingerprint == new.fingerprint, Video.id.not_in(compared))
    return list(session.scalars(alike))


def _store(context: ArchiveContext, video: Video, upload: Upload) -> Source:
    source = video.stored_source
    suffix = PurePosixPath(source.filename).suffix.lower()
    key = f"videos/{video.id}/source{suffix if suffix[1:9].isalnum() and len(suffix) < 9 else ''}"
    context.files.move_in(key, upload.path)
    return source.model_copy(update={"location": key})


def _drop_unless_kept(context: ArchiveContext, video_id: str) -> None:
    with context.database.read() as session:
        if not session.get(Video, video_id):
            context.files.video(video_id).clear()


def _relink(context: ArchiveContext, video_id: str, source: Source, upload: Upload | None) -> None:
    with context.database.read() as session:
        before = get_video(session, video_id)
    if source.location == context.source_of(before).location:
        return
    location = _store(context, before, upload).location if upload else source.location
    with context.database.write() as session:
        video = get_video(session, video_id)
        video.source_json = video.source_json | {"location": location}
        video.uploaded = bool(upload)
    if before.uploaded and not upload:
        with suppress(KeyError):
            del context.files[before.stored_source.location]


def _additions(video: Video, source: Source, metadata: VideoMetadata | None) -> VideoChanges:
    given = metadata.model_dump(include=set(VideoMetadata.model_fields)) if metadata else {}
    if external_id := given.pop("external_id", None):
        given["external_ids"] = [*video.external_ids, external_id]
    given["start_timecode"] = source.start_timecode
    return VideoChanges(**{name: value for name, value in given.items() if value})


def _apply(
    context: ArchiveContext,
    session: Session,
    video: Video,
    changes: VideoChanges,
    own_timecode: str | None = None,
) -> None:
    before = video.indexed_at and VideoView.of(video)
    given = changes.model_fields_set
    for name in given & {"title", "aired_on", "collection"}:
        setattr(video, name, getattr(changes, name))
    if given & {"external_id", "external_ids"}:
        video.external_ids = list(
            filter(None, [changes.external_id, *(changes.external_ids or ())])
        )
    if "start_timecode" in given:
        video.source_json = video.source_json | {"start_timecode": changes.start_timecode}
        timecode = changes.start_timecode or own_timecode
        video.info_json = video.info_json | {"start_timecode": timecode}
        Timecodes.of(video.info)  # Refuses one that does not exist at this frame rate.
    video.search_text = fold(f"{video.title or ''} {video.stored_source.filename}")
    session.flush()
    if before and before != VideoView.of(video):
        indexing.video_changed(context, session, video)


def _queue(session: Session, video: Video, priority: int, bulk: bool) -> Job:
    job = latest_job(session, video.id)
    if not job:
        return add_job(session, video, list(Stage), priority=priority, bulk=bulk)
    job.prioritise(max(job.priority, priority))
    if job.state in (State.FAILED, State.CANCELLED):
        reopen(session, job)
    return job
