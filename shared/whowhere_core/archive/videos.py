"""Finding and describing videos."""

from datetime import date, datetime
from typing import Annotated, Self

from pydantic import ConfigDict, StringConstraints
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import ExternalId, Video
from whowhere_core.errors import NotFoundError
from whowhere_core.names import fold
from whowhere_core.paging import Page, Paging
from whowhere_core.values import Record
from whowhere_core.video import VideoInfo

Label = Annotated[str, StringConstraints(min_length=1, max_length=500, pattern=r"^[^\x00]*$")]


class UnknownVideoError(NotFoundError):
    code = "unknown_video"


class VideoView(Record):
    id: str
    external_id: str | None
    """The first that it was given."""
    external_ids: list[str]
    title: str | None
    aired_on: date | None
    collection: str | None
    source: str | None
    """Where it is read from. Null for an upload, which the archive holds."""
    size_bytes: int
    info: VideoInfo
    added_at: datetime
    indexed_at: datetime | None
    """Null until it is searchable."""
    revision: int

    @classmethod
    def of(cls, video: Video) -> Self:
        fields = {name: getattr(video, name) for name in cls.model_fields if name != "source"}
        return cls(**fields, source=None if video.uploaded else video.stored_source.location)


class VideoFilter(Record):
    # A misspelt filter would otherwise give every video.
    model_config = ConfigDict(extra="forbid")

    external_id: Label | None = None
    title: Label | None = None
    """Words in the title or the file's name, in any case, with or without accents."""
    collection: Label | None = None
    aired_on: date | None = None
    aired_from: date | None = None
    aired_to: date | None = None
    """Inclusive."""


def get_video(session: Session, video_id: str) -> Video:
    if video := session.get(Video, video_id):
        return video
    raise UnknownVideoError(f"There is no video {video_id!r}.")


def describe_video(context: ArchiveContext, video_id: str) -> VideoView:
    with context.database.read() as session:
        return VideoView.of(get_video(session, video_id))


def list_videos(context: ArchiveContext, wanted: VideoFilter, paging: Paging) -> Page[VideoView]:
    """Newest first."""
    query = select(Video).order_by(Video.added_at.desc(), Video.id)
    if wanted.external_id:
        query = query.join(ExternalId).where(ExternalId.value == wanted.external_id)
    if wanted.title:
        for word in fold(wanted.title).split()[:20] or [wanted.title]:
            query = query.where(Video.search_text.contains(word, autoescape=True))
    if wanted.collection:
        query = query.where(Video.collection == wanted.collection)
    if wanted.aired_on:
        query = query.where(Video.aired_on == wanted.aired_on)
    if wanted.aired_from:
        query = query.where(Video.aired_on >= wanted.aired_from)
    if wanted.aired_to:
        query = query.where(Video.aired_on <= wanted.aired_to)
    with context.database.read() as session:
        videos, total = paging.fetch(session, query)
        return Page[VideoView](results=list(map(VideoView.of, videos)), total=total)
