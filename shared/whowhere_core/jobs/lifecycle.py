"""The changes of state of a job and its stages. Each runs inside a write transaction."""

import logging
from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import now
from whowhere_core.archive.indexing import drop_stray_pictures
from whowhere_core.archive.profile import stored_profile
from whowhere_core.archive.tables import Video
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.tables import OPEN, Job, JobStage, State
from whowhere_core.jobs.transport import transport
from whowhere_core.webhooks.outbox import Event, announce

DECODING = (Stage.FACE, Stage.SPEECH, Stage.OCR)
"""The stages that read the video."""
NEEDS = {Stage.LOCATION: (Stage.FACE,), Stage.CLUSTERING: (*DECODING, Stage.LOCATION)}

log = logging.getLogger(__name__)


def latest_job(session: Session, video_id: str) -> Job | None:
    jobs = select(Job).where(Job.video_id == video_id).order_by(Job.created_at.desc())
    return session.scalar(jobs.limit(1))


def add_job(
    session: Session, video: Video, stages: Collection[Stage], *, priority: int, bulk: bool
) -> Job:
    """A video has one open job at most: see `latest_job` first."""
    profile = stored_profile(session)
    job = Job(video_id=video.id, priority=priority, bulk=bulk, profile=profile, created_at=now())
    queue_stages(job, stages)
    session.add(job)
    session.flush()
    return job


def queue_stages(job: Job, stages: Collection[Stage]) -> None:
    """Start these afresh, with the stages that need them. Whoever was running one loses it."""
    again = {*stages, *(later for later in NEEDS if set(NEEDS[later]) & set(stages))}
    for stage in again | {Stage.CLUSTERING}:
        if stage not in job.by_stage:
            job.stages.append(JobStage(stage=stage))
        row = job.by_stage[stage]
        set_state(row, State.QUEUED)
        row.attempts, row.stored, row.seconds = 0, False, None
    job.ended_at = job.error = job.error_code = None
    if job.state not in OPEN:
        job.state = State.QUEUED
    job.prioritise(job.priority)
    _mark_ready(job)


def unfinished_stages(job: Job) -> list[Stage]:
    return [stage for stage, row in job.by_stage.items() if not row.stored]


def set_state(row: JobStage, state: State, code: str | None = None, why: str | None = None) -> None:
    row.state, row.error_code, row.error = state, code, why
    row.holder = row.lease_until = None
    row.progress = float(state == State.DONE)


def advance(context: ArchiveContext, session: Session, job: Job) -> None:
    """After stages have ended: let the next ones start, or fail a job that has nothing to show."""
    rows = job.by_stage
    face, location = rows.get(Stage.FACE), rows.get(Stage.LOCATION)
    if face and location and face.state == State.FAILED:
        set_state(location, State.FAILED, "needs_faces", "It needs the face stage, which failed.")
    decoding = [rows[stage] for stage in DECODING if stage in rows]
    if rows[Stage.CLUSTERING].state == State.FAILED:
        cause = rows[Stage.CLUSTERING]
    elif len(decoding) == len(DECODING) and all(row.state == State.FAILED for row in decoding):
        cause = decoding[0]
    else:
        _mark_ready(job)
        return
    end_job(context, session, job, State.FAILED, cause.error_code, cause.error)


def end_job(
    context: ArchiveContext,
    session: Session,
    job: Job,
    state: State,
    code: str | None = None,
    why: str | None = None,
) -> None:
    """Leaves no findings and no pictures but those of the stored evidence.

    An erasure reaches only what is stored.
    """
    job.state, job.error_code, job.error, job.ended_at = state, code, why, now()
    for row in job.stages:
        if row.state in OPEN:
            set_state(row, State.CANCELLED)
        row.stored |= state == row.state == State.DONE
    video = session.get_one(Video, job.video_id)
    transport(context).discard(job.id)
    if state != State.DONE:
        drop_stray_pictures(context, video)
    if state != State.CANCELLED:
        event: Event = "job.done" if state == State.DONE else "job.failed"
        announce(session, event, job_id=job.id, video_id=video.id, external_id=video.external_id)
    log.info("The job is %s", state, extra={"job_id": job.id, "error": why})


def _mark_ready(job: Job) -> None:
    waiting = {row.stage for row in job.stages if row.state in OPEN}
    for row in job.stages:
        row.ready = waiting.isdisjoint(NEEDS.get(row.stage, ()))
