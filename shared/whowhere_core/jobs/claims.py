"""Taking a stage, holding it by a lease, and giving it back."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Select, func, or_, select, update
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import new_id, now
from whowhere_core.archive.tables import Video
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.lifecycle import advance, set_state
from whowhere_core.jobs.tables import Job, JobStage, State
from whowhere_core.settings import Profile

MAX_ATTEMPTS = 3
LOCAL = "local-"
"""How the names of embedded mode's workers start."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Claim:
    """The sole right to finish some stages of one job. It can be lost at any moment."""

    holder: str
    job_id: str
    profile: Profile
    video: Video
    stages: list[Stage]
    published: list[Stage]
    """The job's stages whose findings should be with the transport."""
    failed: list[Stage]


def claim_next(context: ArchiveContext, worker: str, stages: Collection[Stage]) -> Claim | None:
    """All that is ready among `stages` in the most urgent job, the oldest first among equals."""
    with context.database.read() as session:  # An idle worker takes no lock.
        if not _next_job(context, session, stages):
            return None
    with context.database.write() as session:
        if not (job := _next_job(context, session, stages)):
            return None
        holder = f"{worker}/{new_id()}"
        job.state = State.RUNNING
        for row in job.stages:
            if row.stage in stages and row.ready and row.state == State.QUEUED:
                row.state, row.holder, row.lease_until = State.RUNNING, holder, _lease(context)
                row.attempts += 1
        rows = job.by_stage.values()
        return Claim(
            holder,
            job.id,
            job.profile,
            session.get_one(Video, job.video_id),
            stages=[row.stage for row in rows if row.holder == holder],
            published=[row.stage for row in rows if row.state == State.DONE and not row.stored],
            failed=[row.stage for row in rows if row.state == State.FAILED],
        )


def count_ready(context: ArchiveContext, at_most: int | None = None) -> dict[Stage, int]:
    with context.database.read() as session:
        ready = _may_start(context, session).limit(at_most)
        rows = {stage: ready.where(JobStage.stage == stage).subquery() for stage in Stage}
        return {s: session.scalars(select(func.count(rows[s].c.job_id))).one() for s in Stage}


def held_rows(session: Session, claim: Claim) -> list[JobStage]:
    """Empty once the claim is lost: to a cancellation, a deletion or another worker."""
    mine = select(JobStage).filter_by(job_id=claim.job_id, holder=claim.holder)
    return list(session.scalars(mine))


def renew(context: ArchiveContext, claim: Claim, progress: dict[Stage, float]) -> bool:
    """False once the claim is lost. Hundreds of workers do this every second."""
    with context.database.write(alone=False) as session:
        return all(
            session.connection()
            .execute(
                update(JobStage)
                .filter_by(job_id=claim.job_id, stage=stage, holder=claim.holder)
                .values(lease_until=_lease(context), progress=progress.get(stage, 0))
            )
            .rowcount
            for stage in claim.stages
        )


def release_expired(context: ArchiveContext) -> None:
    expired = JobStage.lease_until < now()
    if not context.settings.redis_url:
        # Their parent sees them die. Silence means only a long write, or a laptop asleep.
        expired &= ~JobStage.holder.startswith(LOCAL)
    _release(context, expired, crashed=True)


def release_worker(context: ArchiveContext, worker: str, *, crashed: bool) -> None:
    """Give back what is held by workers whose name starts so. A clean stop costs no attempt."""
    _release(context, JobStage.holder.startswith(worker, autoescape=True), crashed=crashed)


def _release(context: ArchiveContext, which: ColumnElement[bool], *, crashed: bool) -> None:
    running = select(JobStage).where(JobStage.state == State.RUNNING, which)
    with context.database.read() as session:
        if not session.scalar(running.limit(1)):
            return
    with context.database.write() as session:
        rows = session.scalars(running).all()
        for row in rows:
            if crashed:
                log.warning("The %s stage lost its worker", row.stage, extra={"job_id": row.job_id})
            else:
                row.attempts -= 1
            if row.attempts < MAX_ATTEMPTS:
                set_state(row, State.QUEUED)
            else:
                why = (
                    f"The worker died in each of {MAX_ATTEMPTS} tries at this video. The file may "
                    "crash the decoder, or the machine may be short of memory."
                )
                set_state(row, State.FAILED, "worker_lost", why)
        for job_id in {row.job_id for row in rows}:
            advance(context, session, session.get_one(Job, job_id))


def _next_job(context: ArchiveContext, session: Session, stages: Collection[Stage]) -> Job | None:
    first = _may_start(context, session).order_by(JobStage.turn).limit(1)
    rows = [session.scalar(first.where(JobStage.stage == stage)) for stage in stages]
    row = min(filter(None, rows), key=lambda row: row.turn, default=None)
    return session.get(Job, row.job_id) if row else None


def _may_start(context: ArchiveContext, session: Session) -> Select[JobStage]:
    ready = select(JobStage).filter_by(state=State.QUEUED, ready=True)
    running = select(func.count(), func.min(Job.priority)).where(Job.state == State.RUNNING)
    count, lowest = session.execute(running).one()
    if count < context.settings.max_running_jobs:
        return ready
    return ready.join(Job).where(or_(Job.state == State.RUNNING, Job.priority > lowest))


def _lease(context: ArchiveContext) -> datetime:
    return now() + timedelta(seconds=context.settings.lease_s)
