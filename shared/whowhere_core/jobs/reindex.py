"""Bringing every video up to date with the models and the profile."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import now
from whowhere_core.archive.profile import set_profile
from whowhere_core.archive.tables import Property, Video
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.fingerprint import is_online
from whowhere_core.jobs.lifecycle import DECODING, add_job, latest_job, queue_stages
from whowhere_core.jobs.tables import OPEN, Job
from whowhere_core.jobs.transport import transport
from whowhere_core.people.erasure import finish_erasures
from whowhere_core.people.examples import redescribe_examples
from whowhere_core.places import indexing as places
from whowhere_core.settings import Profile
from whowhere_core.video import Source

_STARTED = "reindex_started_at"
_PRIORITY = -50
_BATCH = 200


@dataclass(slots=True)
class Plan:
    job_ids: list[str] = field(default_factory=list)
    decoded: int = 0
    """How many of the jobs read their video again."""
    offline: list[Source] = field(default_factory=list)
    """Videos that need decoding and cannot be read. They keep the evidence that they have."""


def change_profile(context: ArchiveContext, profile: Profile) -> None:
    """Also confirms a profile that the archive fell back to."""
    with context.database.write() as session:
        set_profile(session, profile)
        for job in session.scalars(select(Job).where(Job.state.in_(OPEN), Job.profile != profile)):
            job.profile = profile
            queue_stages(job, list(Stage))


def start_reindex(context: ArchiveContext, *, captions: bool = False) -> Plan:
    """Queue a job for each video, behind all other work. A run that was cut short goes on.

    With `captions`, the text on screen is read again even if its model is the same.
    """
    tags = context.quick.model_tags()
    with context.database.write() as session:
        mark = session.get(Property, _STARTED) or Property(name=_STARTED, value=now().isoformat())
        session.add(mark)
        ids = session.scalars(select(Video.id).where(Video.indexed_at.is_not(None))).all()
    plan = Plan()
    for first in range(0, len(ids), _BATCH):
        with context.database.read() as session:
            batch = select(Video).where(Video.id.in_(ids[first : first + _BATCH]))
            videos = session.scalars(batch).all()
        work = {}
        for video in videos:
            stages = {stage for stage, tag in tags.items() if video.models.get(stage) != tag}
            is_due = _is_due(video, datetime.fromisoformat(mark.value))
            if captions and is_due:
                stages.add(Stage.OCR)
            if stages & set(DECODING) and not is_online(context, video):
                plan.offline.append(context.source_of(video))
                stages -= set(DECODING)
            if stages or is_due:
                work[video.id] = stages
        with context.database.write() as session:
            for video_id, stages in work.items():
                if job := _queue(session, video_id, stages):
                    plan.job_ids.append(job.id)
                    plan.decoded += bool(stages & set(DECODING))
        transport(context).wake()
    return plan


def finish_reindex(context: ArchiveContext) -> list[str]:
    """Once the jobs have ended: bring the examples up to date too. Gives warnings."""
    warnings = redescribe_examples(context)
    places.reindex(context)
    finish_erasures(context)
    with context.database.write() as session:
        if mark := session.get(Property, _STARTED):
            session.delete(mark)
    return warnings


def _is_due(video: Video, started_at: datetime) -> bool:
    return bool(video.indexed_at and video.indexed_at < started_at)


def _queue(session: Session, video_id: str, stages: set[Stage]) -> Job | None:
    video = session.get(Video, video_id)
    job = latest_job(session, video_id)
    if job and job.state in OPEN:
        if lacking := stages - {row.stage for row in job.stages if not row.stored}:
            queue_stages(job, lacking)
        return job
    return add_job(session, video, stages, priority=_PRIORITY, bulk=True) if video else None
