"""An archive from Python. It works with or without a server running on the same folder."""

import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import date
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, Literal, Self, TypedDict, Unpack

from whowhere.archive_parts import AnyPath, AnyPicture, Locations, People, audited, named_picture
from whowhere.local_workers import work_loop
from whowhere.opening import open_archive, settings_for
from whowhere_core.access.audit import audit_shell
from whowhere_core.archive import videos
from whowhere_core.archive.indexing import delete_video
from whowhere_core.archive.videos import VideoFilter, VideoView
from whowhere_core.errors import WhowhereError
from whowhere_core.jobs import intake, queue
from whowhere_core.jobs.intake import Submission, VideoChanges, VideoMetadata
from whowhere_core.jobs.loops import running
from whowhere_core.jobs.queue import JobView
from whowhere_core.jobs.tables import OPEN, State
from whowhere_core.paging import Page, Paging
from whowhere_core.people import changes, corrections, document, protection
from whowhere_core.search import shots
from whowhere_core.search.query import Query, Results
from whowhere_core.settings import Profile
from whowhere_core.video import Source


class JobFailedError(WhowhereError):
    code = "job_failed"


class VideoOptions(TypedDict, total=False):
    """As in `POST /identify`."""

    external_id: str | None
    title: str | None
    aired_on: date | str | None
    collection: str | None
    start_timecode: str | None
    audio_tracks: list[int] | None
    program: int | None


class Archive:
    """Opens the archive in `directory`, or the default one, and makes it if there is none."""

    def __init__(
        self,
        directory: AnyPath | None = None,
        profile: Profile | str | None = None,
        *,
        create: bool = True,
    ) -> None:
        self.context = open_archive(settings_for(directory, profile), create=create)
        self.people = People(self.context)
        self.locations = Locations(self.context)
        self.identification = partial(document.identification, self.context)
        self.tracks = partial(document.tracks, self.context)
        self.changes = partial(changes.list_changes, self.context)
        self.protect = audited(self.context, "protect", protection.protect)
        self.undo = audited(self.context, "undo", corrections.undo)
        self.delete = audited(self.context, "delete", delete_video)
        self._open = ExitStack()
        self._open.callback(self.context.close)
        self._working = False
        self._closing = weakref.finalize(self, self._open.close)

    def close(self) -> None:
        """Stops its workers. Jobs that have not ended go on when the archive is next worked."""
        self._closing()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def index(self, path: AnyPath, **options: Unpack[VideoOptions]) -> VideoView:
        """Add a video where it lies, and return when it is searchable."""
        (job,) = self.wait([self.submit(path, **options).job_id])
        if job.state != State.DONE:
            raise JobFailedError(job.error or f"The job for {job.filename} was cancelled.")
        return self.video(job.video_id)

    def submit(
        self,
        path: AnyPath,
        *,
        priority: int = 0,
        bulk: bool = False,
        **options: Unpack[VideoOptions],
    ) -> Submission:
        """Queue a video and return at once. `bulk` says that it is one of many."""
        if unknown := options.keys() - VideoOptions.__annotations__.keys():
            raise TypeError(f"there is no option {unknown.pop()!r}")
        source = Source.model_validate(
            {**options, **Source.of(_locate(path)).model_dump(exclude_none=True)}
        )
        metadata = VideoMetadata.model_validate(options)
        return intake.submit(self.context, source, metadata, priority=priority, bulk=bulk)

    def wait(self, job_ids: Iterable[str]) -> Iterator[JobView]:
        """Each job as it ends. Where no server does the work, this starts workers.

        `job_ids` may submit as it goes: the work starts with the first.
        """
        pending: dict[str, None] = {}
        for job_id in job_ids:
            if (job := self.job(job_id)).state in OPEN:
                pending[job_id] = None
                self._start_work()
            else:
                yield job
        while pending:
            started = time.monotonic()
            still_open = queue.open_job_ids(self.context)
            time_to_look = time.monotonic() - started
            for job_id in [job_id for job_id in pending if job_id not in still_open]:
                del pending[job_id]
                with suppress(queue.UnknownJobError):  # Its video was deleted.
                    yield self.job(job_id)
            time.sleep(max(0.05, 20 * time_to_look) if pending else 0)

    def job(self, job_id: str) -> JobView:
        return queue.describe_job(self.context, job_id)

    def cancel(self, job_id: str) -> JobView:
        return queue.cancel_job(self.context, job_id)

    def retry(self, job_id: str) -> JobView:
        return queue.retry_job(self.context, job_id)

    def video(self, video_id: str) -> VideoView:
        return videos.describe_video(self.context, video_id)

    def videos(self, *, limit: int = 100, offset: int = 0, **wanted: Any) -> Page[VideoView]:
        """Newest first. Takes the filters of `GET /videos`."""
        paging = Paging(limit=limit, offset=offset)
        return videos.list_videos(self.context, VideoFilter(**wanted), paging)

    def update(self, video_id: str, **fields: Any) -> VideoView:
        """Takes the fields of `PATCH /videos/{id}`."""
        if fields.get("source"):
            fields["source"] = _locate(fields["source"])
        return intake.update_video(self.context, video_id, VideoChanges(**fields))

    def search(
        self,
        person: str | Sequence[str] = (),
        location: str | None = None,
        *,
        picture: AnyPicture | None = None,
        of: Literal["face", "place"] | None = None,
        video: str | Sequence[str] = (),
        **terms: Any,
    ) -> Results:
        """Shots, best first. Takes the parameters of `GET /search`, and a picture to match."""
        query = Query(person=_several(person), location=location, video=_several(video), **terms)
        example = None if picture is None else shots.Picture(*named_picture(picture), of)
        found = shots.search(self.context, query, example)
        audit_shell(self.context, "search", "Python search", [*query.person, location])
        return found

    def _start_work(self) -> None:
        if not self._working:
            self._open.enter_context(running(self.context, [work_loop(self.context)], Event()))
            self._working = True


def _several(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _locate(path: AnyPath) -> str:
    return str(path) if str(path).startswith("s3://") else str(Path(path).absolute())
