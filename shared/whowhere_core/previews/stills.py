"""The stored pictures that stand for a video, a moment in it, and its people."""

from sqlalchemy import select

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.videos import get_video
from whowhere_core.people.document import get_indexed
from whowhere_core.people.rebuilding import indexed_video
from whowhere_core.people.tables import ROW_MASK, Part, PersonRow, in_video
from whowhere_core.search.tables import ShotRow


def thumbnail(context: ArchiveContext, video_id: str, time_ms: int | None = None) -> bytes | None:
    """Of the shot at that time, or else of the longest shot. Never of one that is protected."""
    with context.database.read() as session:
        get_video(session, video_id)
        if not (video := indexed_video(session, video_id)):
            return None
        query = select(ShotRow.id, ShotRow.picture).where(in_video(ShotRow.id, video.key))
        if time_ms is not None:
            query = query.where(ShotRow.start_ms <= time_ms, ShotRow.end_ms > time_ms)
        shots = session.execute(query.order_by(ShotRow.start_ms - ShotRow.end_ms, ShotRow.id)).all()
    protected = set(video.protected_shots)
    key = next((key for shot, key in shots if key and shot & ROW_MASK not in protected), None)
    return context.files.pictures(video_id).get(key) if key else None


def portraits(context: ArchiveContext, video_id: str) -> dict[str, str]:
    """By permanent id, how each person looks in this video."""
    with context.database.read() as session:
        _, video = get_indexed(session, video_id)
        query = (
            select(PersonRow.id, Part.portrait_url)
            .join(Part, Part.person_key == PersonRow.key)
            .where(in_video(Part.id, video.key))
            .order_by(Part.weak.desc(), Part.screen_ms)
        )
        return {person: url for person, url in session.execute(query) if url}
