"""What the archive calls, in its own write transaction, when a video comes, changes or goes."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.evidence.document import Evidence
from whowhere_core.identification import Identification
from whowhere_core.people.changes import videos_changed
from whowhere_core.people.linking import Linker
from whowhere_core.people.rebuilding import clear_rows, indexed_video, rebuild
from whowhere_core.people.resolution import Resolution
from whowhere_core.people.roster import forget_unlisted
from whowhere_core.people.scrubbing import scrub as scrub
from whowhere_core.people.tables import Decision, IndexedVideo, Mark, StoredResolution


def index_video(
    context: ArchiveContext,
    session: Session,
    video: Video,
    evidence: Evidence,
    identification: Identification,
) -> None:
    linker = Linker(context, session)
    indexed = indexed_video(session, video.id) or IndexedVideo(video_id=video.id)
    indexed.collection = video.collection
    session.add(indexed)
    session.flush()
    resolution = Resolution.of(evidence, identification, vectors=linker.enabled)
    resolution.save(session, indexed.key)
    rebuild(linker, indexed, resolution)
    linker.finish()


def video_changed(context: ArchiveContext, session: Session, video: Video) -> None:
    indexed = indexed_video(session, video.id)
    if indexed and indexed.collection != video.collection:
        indexed.collection = video.collection
        linker = Linker(context, session)
        rebuild(linker, indexed, Resolution.load(session, indexed.key))
        linker.finish()
    else:
        videos_changed(session, [video.id])


def remove_video(context: ArchiveContext, session: Session, video: Video) -> None:
    session.execute(delete(Decision).where(Decision.subject_id == video.id))
    if indexed := indexed_video(session, video.id):
        linker = Linker(context, session)
        in_video = Mark.video_id == video.id
        linker.people |= set(session.scalars(select(Mark.person_key).where(in_video)))
        session.execute(delete(Mark).where(in_video))
        session.execute(delete(StoredResolution).where(StoredResolution.video_key == indexed.key))
        clear_rows(linker, indexed)
        indexed.deleted, indexed.collection, indexed.external_ids = True, None, video.external_ids
        linker.finish()
        forget_unlisted(session)
