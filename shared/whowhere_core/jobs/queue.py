"""Jobs as users see and steer them."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Self

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.profile import stored_profile
from whowhere_core.archive.tables import Video
from whowhere_core.errors import ConflictError, NotFoundError
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.lifecycle import end_job, latest_job, queue_stages, unfinished_stages
from whowhere_core.jobs.tables import OPEN, Job, State
from whowhere_core.jobs.transport import transport
from whowhere_core.paging import Page, Paging
from whowhere_core.values import Record

Priority = Annotated[int, Field(ge=-100, le=100)]
"""Higher goes first."""

_SHARES = {Stage.FACE: 6, Stage.SPEECH: 5, Stage.OCR: 5, Stage.LOCATION: 3, Stage.CLUSTERING: 1}
"""Rough parts of a job's time, so that its progress moves evenly."""


class UnknownJobError(NotFoundError):
    code = "unknown_job"


class JobStateError(ConflictError):
    code = "job_state"


class StageView(Record):
    state: State
    progress: float
    attempts: int
    seconds: float | None
    """How long it ran. Stages that shared a decode share this time."""
    error: str | None
    error_code: str | None


class JobView(Record):
    id: str
    video_id: str
    filename: str
    state: State
    """`done` means searchable, even if a stage failed."""
    progress: float
    """From 0 to 1."""
    stages: dict[Stage, StageView]
    error: str | None
    error_code: str | None
    priority: int
    created_at: datetime
    ended_at: datetime | None

    @classmethod
    def of(cls, job: Job, video: Video) -> Self:
        stages = {
            stage: StageView.model_validate(row, from_attributes=True)
            for stage, row in job.by_stage.items()
        }
        done = sum(
            _SHARES[stage] * (1 if view.state == State.FAILED else view.progress)
            for stage, view in stages.items()
        )
        derived = {
            "filename": video.stored_source.filename,
            "progress": round(done / sum(map(_SHARES.__getitem__, stages)), 3),
            "stages": stages,
        }
        return cls(**{n: getattr(job, n) for n in cls.model_fields if n not in derived}, **derived)


def describe_job(context: ArchiveContext, job_id: str) -> JobView:
    with context.database.read() as session:
        return _view(session, _get(session, job_id))


def list_jobs(
    context: ArchiveContext,
    paging: Paging,
    states: Collection[State] = (),
    video_id: str | None = None,
) -> Page[JobView]:
    """Newest first."""
    query = select(Job).order_by(Job.created_at.desc(), Job.id)
    if states:
        query = query.where(Job.state.in_(states))
    if video_id:
        query = query.where(Job.video_id == video_id)
    with context.database.read() as session:
        jobs, total = paging.fetch(session, query)
        wanted = select(Video).where(Video.id.in_({job.video_id for job in jobs}))
        videos = {video.id: video for video in session.scalars(wanted)}
        views = [JobView.of(job, videos[job.video_id]) for job in jobs]
        return Page[JobView](results=views, total=total)


def open_job_ids(context: ArchiveContext) -> set[str]:
    with context.database.read() as session:
        return set(session.scalars(select(Job.id).where(Job.state.in_(OPEN))))


def cancel_job(context: ArchiveContext, job_id: str) -> JobView:
    """Its workers notice within about a second. What was searchable before stays so."""
    with context.database.write() as session:
        job = _get(session, job_id)
        if job.state in OPEN:
            end_job(context, session, job, State.CANCELLED)
        elif job.state != State.CANCELLED:
            raise JobStateError(f"The job is {job.state} already, so it cannot be cancelled.")
        return _view(session, job)


def retry_job(context: ArchiveContext, job_id: str) -> JobView:
    """Runs only the stages whose findings the archive lacks."""
    with context.database.write() as session:
        job = _get(session, job_id)
        if job.state in OPEN or not unfinished_stages(job):
            raise JobStateError(f"The job is {job.state}, and has nothing to try again.")
        if job is not latest_job(session, job.video_id):
            raise JobStateError("A later job has taken this one's place.")
        reopen(session, job)
        view = _view(session, job)
    transport(context).wake()
    return view


def set_priority(context: ArchiveContext, job_id: str, priority: int) -> JobView:
    with context.database.write() as session:
        job = _get(session, job_id)
        job.prioritise(priority)
        return _view(session, job)


def reopen(session: Session, job: Job) -> None:
    profile = stored_profile(session)
    queue_stages(job, unfinished_stages(job) if job.profile == profile else list(Stage))
    job.profile = profile


def _get(session: Session, job_id: str) -> Job:
    if job := session.get(Job, job_id):
        return job
    raise UnknownJobError(f"There is no job {job_id!r}.")


def _view(session: Session, job: Job) -> JobView:
    return JobView.of(job, session.get_one(Video, job.video_id))
