"""The feed that keeps another system in step: each changed video once, at its latest change."""

from collections.abc import Iterable

from sqlalchemy import BigInteger, cast, func, select, update
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.people.sql import batches
from whowhere_core.people.tables import IndexedVideo
from whowhere_core.values import Record


class Change(Record):
    video_id: str
    external_ids: list[str]
    deleted: bool
    revision: int | None
    """That of its identification. Null once it is deleted."""
    cursor: str


class Changes(Record):
    results: list[Change]
    cursor: str
    """Where to go on from, now or later."""
    more: bool


def videos_changed(session: Session, video_ids: Iterable[str]) -> None:
    """Call it in the transaction that changes their identifications."""
    latest = session.scalar(select(func.max(IndexedVideo.change))) or 0
    for batch in batches(set(video_ids)):
        indexed = IndexedVideo.video_id.in_(batch)
        # Adding each row's own key keeps the numbers distinct, in one statement.
        session.execute(
            update(IndexedVideo)
            .where(indexed)
            .values(change=cast(IndexedVideo.key, BigInteger) + latest)
        )
        session.execute(
            update(Video)
            .where(Video.id.in_(select(IndexedVideo.video_id).where(indexed)))
            .values(revision=Video.revision + 1)
        )


def list_changes(context: ArchiveContext, cursor: int = 0, limit: int = 100) -> Changes:
    with context.database.read() as session:
        rows = session.execute(
            select(IndexedVideo, Video)
            .outerjoin(Video, Video.id == IndexedVideo.video_id)
            .where(IndexedVideo.change > cursor)
            .order_by(IndexedVideo.change)
            .limit(limit + 1)
        ).all()
        results = [
            Change(
                video_id=indexed.video_id,
                external_ids=(video or indexed).external_ids,
                deleted=indexed.deleted,
                revision=video.revision if video else None,
                cursor=str(indexed.change),
            )
            for indexed, video in rows[:limit]
        ]
    last = results[-1].cursor if results else str(cursor)
    return Changes(results=results, cursor=last, more=len(rows) > limit)
