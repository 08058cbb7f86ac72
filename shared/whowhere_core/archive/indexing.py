"""Keeping all that is derived from a video in step with it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import now
from whowhere_core.archive.tables import Video
from whowhere_core.archive.videos import get_video
from whowhere_core.evidence.document import Evidence
from whowhere_core.identification import Identification
from whowhere_core.jobs.tables import Job
from whowhere_core.jobs.transport import transport
from whowhere_core.people import indexing as people
from whowhere_core.places import indexing as places


def index_video(
    context: ArchiveContext,
    session: Session,
    video: Video,
    evidence: Evidence,
    identification: Identification,
) -> None:
    """Make the video searchable, in place of what it was before."""
    evidence, identification = people.scrub(context, session, video, evidence, identification)
    # The timecode may have been changed since the analysis began.
    measured = identification.video.model_dump(exclude_none=True)
    video.info_json = video.info_json | measured | video.given_info
    video.models = dict(evidence.models.items())
    video.indexed_at = now()
    session.flush()
    places.index_video(context, session, video, evidence)
    people.index_video(context, session, video, evidence, identification)
    session.flush()
    # Files are not rolled back, so they come after all that may fail.
    context.files.save_evidence(video.id, evidence)
    drop_stray_pictures(context, video, evidence)


def drop_stray_pictures(
    context: ArchiveContext, video: Video, evidence: Evidence | None = None
) -> None:
    """Keep only those that its stored evidence names, since an erasure finds no others."""
    pictures = context.files.pictures(video.id)
    strays = set(pictures)
    if strays and video.indexed_at:
        evidence = evidence or context.files.evidence(video.id)
        strays -= {keyframe.picture for keyframe in evidence.keyframes or ()}
        strays -= {track.portrait for track in evidence.face_tracks or ()}
    for key in strays:
        pictures.pop(key, None)


def video_changed(context: ArchiveContext, session: Session, video: Video) -> None:
    places.video_changed(context, session, video)
    people.video_changed(context, session, video)


def delete_video(context: ArchiveContext, video_id: str) -> None:
    """Removes all that came from it, and stops its job. A source by reference is not touched."""
    with context.database.write() as session:
        video = get_video(session, video_id)
        for job_id in session.scalars(select(Job.id).where(Job.video_id == video_id)):
            transport(context).discard(job_id)
        places.remove_video(context, session, video)
        people.remove_video(context, session, video)
        session.delete(video)
        session.flush()
        # Before the commit: after a crash, a row that is left can be deleted again.
        context.files.video(video_id).clear()
    context.database.purge(rewrite=False)
