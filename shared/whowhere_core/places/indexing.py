"""Keeping the index of places in step with the videos. All but `reindex` join a transaction."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.places import View
from whowhere_core.identification import Identification
from whowhere_core.places.credits import stills_near_ends
from whowhere_core.places.finding import surviving
from whowhere_core.places.programme import find_repeated_credits, mark_credits
from whowhere_core.places.recurring import drop_empty_groups, earlier_scenes, group_scenes
from whowhere_core.places.results import announce_change
from whowhere_core.places.scenes import lay_out
from whowhere_core.places.scoring import named_places, rescore, score_video
from whowhere_core.places.tables import (
    CreditsExample,
    Place,
    PlaceDescriptor,
    PlaceExample,
    PlaceResult,
    PlaceVideo,
    Widening,
)
from whowhere_core.places.views import LaidOut, store_views


def index_video(
    context: ArchiveContext,
    session: Session,
    video: Video,
    evidence: Evidence,
    identification: Identification | None = None,
) -> None:
    earlier = earlier_scenes(session, video.id, video.collection)
    old = session.get(PlaceResult, video.id)
    old_groups = _clear(session, video.id)
    layout = lay_out(evidence)
    indexed = PlaceVideo(
        video_id=video.id,
        collection=video.collection,
        layout=layout.tobytes(),
        ends=stills_near_ends(evidence, layout).tobytes(),
    )
    result = PlaceResult(video_id=video.id, shot_count=len(layout))
    session.add_all([indexed, result])
    session.flush()
    store_views(session, indexed.key, evidence.views or [])
    laid_out = LaidOut(indexed.key, video.id, video.collection, layout)
    group_scenes(session, laid_out, evidence.views or [], earlier)
    drop_empty_groups(session, old_groups)
    find_repeated_credits(session, indexed, result)
    score_video(session, indexed)
    if old and (taught := _taught_by(session, video.id)):
        rescore(session, taught)


def video_changed(context: ArchiveContext, session: Session, video: Video) -> None:
    indexed = session.scalar(select(PlaceVideo).where(PlaceVideo.video_id == video.id))
    if indexed and indexed.collection != video.collection:
        index_video(context, session, video, context.files.evidence(video.id))


def remove_video(context: ArchiveContext, session: Session, video: Video) -> None:
    """The moments in it that taught a place or credits go too, and so does what they found."""
    taught = _taught_by(session, video.id, widening=True)
    session.execute(delete(PlaceExample).where(PlaceExample.video_id == video.id))
    credits = delete(CreditsExample).where(CreditsExample.video_id == video.id)
    taught_credits = session.scalars(credits.returning(CreditsExample.id)).all()
    drop_empty_groups(session, _clear(session, video.id))
    if taught:
        rescore(session, taught)
    if taught_credits:
        mark_credits(session)
    announce_change(session)


def reindex(context: ArchiveContext) -> None:
    """Describe the example pictures by today's method, and look for every place again."""
    with context.database.read() as session:
        pictured = list(
            session.scalars(select(PlaceExample.id).where(PlaceExample.view.is_not(None)))
        )
    for example_id in pictured:
        with context.database.read() as session:
            picture = session.scalar(select(PlaceExample.picture).filter_by(id=example_id))
        view = context.quick.describe_place(picture) if picture else None
        with context.database.write() as session:
            if view and (example := session.get(PlaceExample, example_id)):
                # Videos whose sources are offline are still described by the old method.
                descriptors = View.model_validate_json(example.view or "").descriptors
                both = view.model_copy(update={"descriptors": descriptors | view.descriptors})
                example.view = both.model_dump_json()
    with context.database.write() as session:
        mark_credits(session)
        rescore(session, named_places(session))


def _clear(session: Session, video_id: str) -> list[str]:
    """Remove a video from the index, and say which unnamed places it had."""
    result = session.get(PlaceResult, video_id)
    if result is None:
        return []
    session.delete(result)
    session.execute(delete(PlaceVideo).where(PlaceVideo.video_id == video_id))
    session.flush()
    return list(result.groups)


def _taught_by(session: Session, video_id: str, *, widening: bool = False) -> set[Place]:
    places = select(Place).join(PlaceExample).where(PlaceExample.video_id == video_id)
    widened = select(Place).join(Widening).join(PlaceDescriptor).join(PlaceVideo)
    queries = [places, widened.where(PlaceVideo.video_id == video_id)] if widening else [places]
    return {surviving(session, it) for query in queries for it in session.scalars(query).all()}
