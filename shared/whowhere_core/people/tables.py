"""What users decided, which is data, and the index of people, which can be rebuilt.

A video's rows in the index have consecutive ids, so a range finds them all: see `row_id`.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, ColumnElement, ForeignKey, Integer
from sqlalchemy.orm import InstrumentedAttribute, Mapped, mapped_column

from whowhere_core.archive.database import Base, new_id, now
from whowhere_core.values import Box

ROW_BITS = 24
ROW_MASK = (1 << ROW_BITS) - 1
_NEVER_REUSED = {"sqlite_autoincrement": True}


def row_id(video_key: int, number: int) -> int:
    return video_key << ROW_BITS | number


def in_video(column: InstrumentedAttribute[int], video_key: int) -> ColumnElement[bool]:
    return column.between(row_id(video_key, 0), row_id(video_key, ROW_MASK))


def video_key_of(column: InstrumentedAttribute[int]) -> ColumnElement[int]:
    return column // (1 << ROW_BITS)


def _parent(column: str) -> Any:
    return mapped_column(ForeignKey(column, ondelete="CASCADE"), index=True)


def _pointer() -> Any:
    return mapped_column(ForeignKey("people.key", ondelete="SET NULL"), index=True)


def row_id_column() -> Any:
    # SQLite stores a table in the order of its key only if the type is spelt INTEGER.
    wide = BigInteger().with_variant(Integer, "sqlite")
    return mapped_column(wide, primary_key=True, autoincrement=False)


class _Boxed:
    box_json: Mapped[list[float] | None] = mapped_column(JSON(none_as_null=True))

    @property
    def box(self) -> Box | None:
        return Box(*self.box_json) if self.box_json else None


class Decision(Base):
    """One thing that a user did. Undoing it deletes this row, and all that hangs on it."""

    __tablename__ = "decisions"
    __table_args__ = _NEVER_REUSED

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    subject_id: Mapped[str] = mapped_column(index=True)
    """The permanent id of a person, place or video."""
    other_id: Mapped[str | None] = mapped_column(index=True)
    details: Mapped[dict[str, Any]]
    made_at: Mapped[datetime] = mapped_column(default=now)


class PersonRow(Base):
    """Only the id and `merged_into` are data. The rest sums up names, examples and parts."""

    __tablename__ = "people"
    __table_args__ = _NEVER_REUSED

    key: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True, default=new_id)
    merged_into: Mapped[int | None] = _parent("people.key")
    absorbed_by: Mapped[int | None] = _pointer()
    """Where an unnamed person's faces went when they were recognised. They may come back."""

    name: Mapped[str | None]
    folded: Mapped[str | None] = mapped_column(index=True)
    role: Mapped[str | None]
    authority_id: Mapped[str | None] = mapped_column(index=True)
    collection: Mapped[str | None]
    confirmed: Mapped[bool] = mapped_column(default=False)
    listed: Mapped[bool] = mapped_column(default=True)
    """False for someone of whom nothing is left to show. An undo may bring them back."""
    screen_ms: Mapped[int] = mapped_column(BigInteger, default=0, index=True)
    speaking_ms: Mapped[int] = mapped_column(BigInteger, default=0)
    video_count: Mapped[int] = mapped_column(default=0)
    portrait_url: Mapped[str | None]


class GivenName(Base):
    """A name from a user. The latest is shown; captions with the others still mean this person."""

    __tablename__ = "given_names"

    id: Mapped[int] = mapped_column(primary_key=True)
    person_key: Mapped[int] = _parent("people.key")
    decision_id: Mapped[int | None] = _parent("decisions.id")
    """None for the name that came with their examples."""
    name: Mapped[str]
    folded: Mapped[str] = mapped_column(index=True)
    collection: Mapped[str | None]


class FaceExample(_Boxed, Base):
    __tablename__ = "face_examples"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    person_key: Mapped[int] = _parent("people.key")
    collection: Mapped[str | None]
    added_at: Mapped[datetime] = mapped_column(default=now)
    filename: Mapped[str | None]
    model: Mapped[str]
    vector: Mapped[bytes]
    picture: Mapped[bytes]
    """The face and shoulders, as JPEG: enough for another model to describe it again."""


class _AtFace(_Boxed):
    """A face as a video, a time and a box, which outlive any analysis. No box means a voice."""

    id: Mapped[int] = mapped_column(primary_key=True)
    time_ms: Mapped[int]


class Mark(_AtFace, Base):
    """A user's word that a face is, or is not, a person."""

    __tablename__ = "marks"

    decision_id: Mapped[int] = _parent("decisions.id")
    video_id: Mapped[str] = _parent("videos.id")
    person_key: Mapped[int] = _parent("people.key")
    is_them: Mapped[bool]
    whole: Mapped[bool]
    """It also holds for that video's other appearances of the same face."""
    against_caption: Mapped[bool] = mapped_column(default=False)
    """It overrules the name that a caption gave."""


class Protection(Base):
    __tablename__ = "protections"

    decision_id: Mapped[int] = mapped_column(
        ForeignKey("decisions.id", ondelete="CASCADE"), primary_key=True
    )
    video_id: Mapped[str] = _parent("videos.id")
    start_ms: Mapped[int]
    end_ms: Mapped[int]


class Erasure(Base):
    """The least that keeps someone erased: no name, vector or picture."""

    __tablename__ = "erasures"

    person_id: Mapped[str] = mapped_column(primary_key=True)
    merged_ids: Mapped[list[str]] = mapped_column(JSON)
    erased_at: Mapped[datetime] = mapped_column(default=now)
    secret: Mapped[str]
    digests: Mapped[list[str]] = mapped_column(JSON)
    """Of each spelling of their name, keyed with the secret."""
    namesakes: Mapped[list[str]] = mapped_column(JSON)
    """The ids of other people of that name, who stay."""
    pending: Mapped[list[str]] = mapped_column(JSON)
    """The videos whose files are still to be cleaned."""


class ErasedFace(_AtFace, Base):
    __tablename__ = "erased_faces"

    person_id: Mapped[str] = _parent("erasures.person_id")
    video_id: Mapped[str] = mapped_column(index=True)
    """No foreign key: an older backup may still hold a video that was deleted since."""


class ErasedText(_Boxed, Base):
    """Where an erased name, or the role beside it, was on screen."""

    __tablename__ = "erased_texts"

    id: Mapped[int] = mapped_column(primary_key=True)
    video_id: Mapped[str] = _parent("videos.id")
    start_ms: Mapped[int]
    end_ms: Mapped[int]


class IndexStep(Base):
    """One write to the index. A copy in memory is good for as long as its last step exists."""

    __tablename__ = "index_steps"

    id: Mapped[int] = mapped_column(primary_key=True)
    token: Mapped[str] = mapped_column(default=new_id)


class IndexedVideo(Base):
    """It outlives its video, to tell the changes feed of the deletion."""

    __tablename__ = "indexed_videos"

    key: Mapped[int] = mapped_column(primary_key=True)
    video_id: Mapped[str] = mapped_column(unique=True)
    change: Mapped[int] = mapped_column(BigInteger, index=True, default=0)
    """Its place in the changes feed."""
    deleted: Mapped[bool] = mapped_column(default=False)
    external_ids: Mapped[list[str]] = mapped_column(JSON, default=list)
    """Set on deletion, so that another system can tell which of its own assets is meant."""
    step: Mapped[int] = mapped_column(index=True, default=0)
    """When its shots, parts and appearances were last replaced."""
    collection: Mapped[str | None]
    shot_count: Mapped[int] = mapped_column(default=0)
    protected_shots: Mapped[list[int]] = mapped_column(JSON, default=list)


class StoredResolution(Base):
    """What the resolver found in a video, before links and corrections."""

    __tablename__ = "resolutions"

    video_key: Mapped[int] = mapped_column(ForeignKey("indexed_videos.key"), primary_key=True)
    document: Mapped[bytes]
    vectors: Mapped[bytes]


class Part(_Boxed, Base):
    """One person's part in one video: appearances that are linked to a person as one."""

    __tablename__ = "parts"

    id: Mapped[int] = row_id_column()
    step: Mapped[int] = mapped_column(index=True)
    local_id: Mapped[str]
    """The resolver's id for them."""
    time_ms: Mapped[int]
    """With the box, its best face: what a decision about it points at."""
    portrait_url: Mapped[str | None]
    screen_ms: Mapped[int]
    speaking_ms: Mapped[int]
    speech: Mapped[list[list[int]]] = mapped_column(JSON, deferred=True)

    caption: Mapped[str | None]
    role: Mapped[str | None]
    authority_id: Mapped[str | None]
    caption_confidence: Mapped[float | None]

    model: Mapped[str | None]
    vector: Mapped[bytes | None]
    weak: Mapped[bool]
    """A match on this vector is never more than a suggestion."""
    shadow: Mapped[bool]
    """The blurred or hidden appearances of someone who also has clear ones."""
    voice_model: Mapped[str | None]
    voice: Mapped[bytes | None]

    pinned_key: Mapped[int | None]
    """Who a user says this is."""
    rejected_keys: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))
    rivals: Mapped[list[int]] = mapped_column(JSON)
    """The numbers of the video's parts that are on screen at the same time."""
    home_key: Mapped[int | None] = _pointer()
    """Who the caption means, or the unnamed person that this is while nothing names it."""

    person_key: Mapped[int | None] = mapped_column(index=True)
    confidence: Mapped[float]
    linked_by: Mapped[str | None]
    """None while its person has no name."""
    suggested_key: Mapped[int | None] = mapped_column(index=True)
    suggested_confidence: Mapped[float]


class AppearanceRow(_Boxed, Base):
    """Numbered in the order of the resolver's document. A protected one has no row."""

    __tablename__ = "appearances"

    id: Mapped[int] = row_id_column()
    part_id: Mapped[int] = mapped_column(BigInteger, index=True)
    shot: Mapped[int]
    start_ms: Mapped[int]
    end_ms: Mapped[int]
    speaking: Mapped[float | None]
    fit: Mapped[float]
    """That this face is its part's."""
    linked_by: Mapped[str | None]
    track: Mapped[str | None]
    portrait_url: Mapped[str | None]


class Template(Base):
    """One look of a named person, or their voice. A row with no vector says that they have none."""

    __tablename__ = "templates"

    id: Mapped[int] = mapped_column(primary_key=True)
    person_key: Mapped[int] = mapped_column(index=True)
    step: Mapped[int] = mapped_column(index=True)
    collection: Mapped[str | None]
    model: Mapped[str | None]
    vector: Mapped[bytes | None]
    weight: Mapped[float]
    """How much says that this face has this name, when it also has another."""
    taught: Mapped[bool]
