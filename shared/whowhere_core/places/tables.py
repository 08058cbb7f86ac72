"""Places and examples, which are data, and the index of views, which can be rebuilt."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from whowhere_core.archive.database import Base, new_id, now
from whowhere_core.people.tables import row_id_column

CreditsKind = Literal["opening", "closing"]


def _parent(column: str, *, primary_key: bool = False) -> Any:
    key = ForeignKey(column, ondelete="CASCADE")
    return mapped_column(key, index=not primary_key, primary_key=primary_key)


class Place(Base):
    """One with no name is a group of scenes that look alike."""

    __tablename__ = "places"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str | None]
    folded: Mapped[str | None] = mapped_column(index=True)
    taught_as: Mapped[str | None]
    """Its name before any renaming."""
    collection: Mapped[str | None]
    merged_into: Mapped[str | None] = _parent("places.id")


class _Example:
    """A picture, or a moment in a video."""

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    added_at: Mapped[datetime] = mapped_column(default=now)
    time_ms: Mapped[int | None]
    filename: Mapped[str | None]
    view: Mapped[str | None]
    """A picture's `View`, as JSON."""
    picture: Mapped[bytes | None] = mapped_column(deferred=True)
    """As JPEG, so that another method can describe it again."""


class PlaceExample(_Example, Base):
    __tablename__ = "place_examples"

    place_id: Mapped[str] = _parent("places.id")
    video_id: Mapped[str | None] = _parent("videos.id")
    decision_id: Mapped[int | None] = _parent("decisions.id")
    rejected: Mapped[bool] = mapped_column(default=False)
    """It shows what the place is not."""


class CreditsExample(_Example, Base):
    __tablename__ = "credits_examples"

    kind: Mapped[CreditsKind] = mapped_column(Text)
    collection: Mapped[str | None]
    video_id: Mapped[str | None] = _parent("videos.id")


class PlaceVideo(Base):
    __tablename__ = "place_videos"
    __table_args__ = (Index(None, "collection", "key"), {"sqlite_autoincrement": True})

    key: Mapped[int] = mapped_column(primary_key=True)
    video_id: Mapped[str] = mapped_column(ForeignKey("videos.id", ondelete="CASCADE"), unique=True)
    collection: Mapped[str | None]
    layout: Mapped[bytes]
    """See `scenes.SHOT`."""
    ends: Mapped[bytes] = mapped_column(deferred=True)
    """See `credits.STILL`."""


class PlaceSegment(Base):
    """What a method scans for one video. Its matcher sets the format."""

    __tablename__ = "place_segments"

    video_key: Mapped[int] = _parent("place_videos.key", primary_key=True)
    method: Mapped[str] = mapped_column(primary_key=True)
    view_count: Mapped[int]
    data: Mapped[bytes]


class PlaceDescriptor(Base):
    """The id is made of the video's key, the method and the view: see `views.descriptor_id`."""

    __tablename__ = "place_descriptors"

    id: Mapped[int] = row_id_column()
    video_key: Mapped[int] = _parent("place_videos.key")
    data: Mapped[bytes]


class Widening(Base):
    """A view that matched a place's examples, and is used beside them."""

    __tablename__ = "place_widenings"

    descriptor_id: Mapped[int] = mapped_column(
        BigInteger, ForeignKey("place_descriptors.id", ondelete="CASCADE"), primary_key=True
    )
    place_id: Mapped[str] = mapped_column(
        ForeignKey("places.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    method: Mapped[str]


class PlaceScene(Base):
    """A scene that shows enough of its place to be grouped with others."""

    __tablename__ = "place_scenes"
    __table_args__ = (Index(None, "collection", "id"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    video_key: Mapped[int] = _parent("place_videos.key")
    collection: Mapped[str | None]
    number: Mapped[int]
    time_ms: Mapped[int]
    """The middle of its clearest shot."""
    place_id: Mapped[str | None] = _parent("places.id")
    method: Mapped[str]
    summary: Mapped[bytes]


class PlaceResult(Base):
    """All that a search needs of one video."""

    __tablename__ = "place_results"
    __table_args__ = (Index(None, "video_id", "token"),)

    video_id: Mapped[str] = _parent("videos.id", primary_key=True)
    token: Mapped[str] = mapped_column(default=new_id, onupdate=new_id)
    shot_count: Mapped[int]
    named: Mapped[list[str]] = mapped_column(JSON, default=list)
    groups: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The shots of each unnamed place."""
    repeats: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The credits that were found with no examples."""
    credits: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """By kind, the half-open range of shots that lie outside the programme."""
    strengths: Mapped[bytes] = mapped_column(default=b"")
    """For each named place and shot, the log-odds that it would have with no rival."""
