"""The videos, and what is true of the archive as a whole."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from whowhere_core.archive.database import Base, new_id, now
from whowhere_core.video import Source, VideoInfo


class Property(Base):
    __tablename__ = "properties"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class ExternalId(Base):
    """What another system calls a video. The same bytes may have several."""

    __tablename__ = "external_ids"

    video_id: Mapped[str] = mapped_column(
        ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True
    )
    value: Mapped[str] = mapped_column(primary_key=True, index=True)
    position: Mapped[int]


class Video(Base):
    __tablename__ = "videos"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    added_at: Mapped[datetime] = mapped_column(default=now, index=True)
    title: Mapped[str | None]
    aired_on: Mapped[date | None] = mapped_column(index=True)
    collection: Mapped[str | None] = mapped_column(index=True)
    search_text: Mapped[str] = mapped_column(default="")
    """The title and the file's name, folded."""

    source_json: Mapped[dict[str, Any]]
    """An upload's location is its key in the file store: see `ArchiveContext.source_of`."""
    uploaded: Mapped[bool] = mapped_column(default=False)
    size_bytes: Mapped[int] = mapped_column(BigInteger, default=0)
    fingerprint: Mapped[str] = mapped_column(index=True, default="")
    """Of samples of the file, and of the choice of tracks."""
    checksum: Mapped[str | None]
    """SHA-256 of the whole file. A source by reference has none until it is needed."""

    info_json: Mapped[dict[str, Any]]
    models: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The tag of each stage in the stored evidence."""
    indexed_at: Mapped[datetime | None]
    """None until it is searchable."""
    revision: Mapped[int] = mapped_column(default=0)
    """Grows whenever its identification changes."""

    external_id_rows: Mapped[list[ExternalId]] = relationship(
        order_by=ExternalId.position, cascade="all, delete-orphan", lazy="selectin"
    )

    @property
    def info(self) -> VideoInfo:
        return VideoInfo(**self.info_json)

    @property
    def stored_source(self) -> Source:
        return Source(**self.source_json)

    @property
    def given_info(self) -> dict[str, Any]:
        """What the user said, which stands above what the file says."""
        given = {"filename", "start_timecode"}
        return self.stored_source.model_dump(include=given, exclude_none=True)

    @property
    def external_ids(self) -> list[str]:
        return [row.value for row in self.external_id_rows]

    @external_ids.setter
    def external_ids(self, values: list[str]) -> None:
        rows = {row.value: row for row in self.external_id_rows}
        self.external_id_rows = [rows.get(v) or ExternalId(value=v) for v in dict.fromkeys(values)]
        for position, row in enumerate(self.external_id_rows):
            row.position = position

    @property
    def external_id(self) -> str | None:
        """The first that it was given."""
        return next(iter(self.external_ids), None)
