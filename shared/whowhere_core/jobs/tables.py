"""A job is one pass over a video, and each of its stages is a row with a lease."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import BigInteger, Enum, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from whowhere_core.archive.database import Base, new_id
from whowhere_core.evidence.document import Stage
from whowhere_core.settings import Profile


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


OPEN = (State.QUEUED, State.RUNNING)


def _by_value(kind: type[StrEnum]) -> Enum:
    return Enum(kind, native_enum=False, length=16, values_callable=lambda all: list(map(str, all)))


class JobStage(Base):
    __tablename__ = "job_stages"
    __table_args__ = (Index(None, "state", "ready", "stage", "turn"),)

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    stage: Mapped[Stage] = mapped_column(_by_value(Stage), primary_key=True)
    state: Mapped[State] = mapped_column(_by_value(State), default=State.QUEUED)
    ready: Mapped[bool] = mapped_column(default=False)
    """The stages that it needs have ended."""
    turn: Mapped[int] = mapped_column(BigInteger)
    """The job's priority and age in one number, lowest first, so that an index finds the next."""
    attempts: Mapped[int] = mapped_column(default=0)
    progress: Mapped[float] = mapped_column(default=0)
    holder: Mapped[str | None]
    """The claim that may finish it."""
    lease_until: Mapped[datetime | None]
    """When it is given up for lost, unless its worker is heard from."""
    stored: Mapped[bool] = mapped_column(default=False)
    """Its findings are in the video's evidence, and no longer on their way."""
    seconds: Mapped[float | None]
    error_code: Mapped[str | None]
    error: Mapped[str | None]


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "bulk"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    video_id: Mapped[str] = mapped_column(ForeignKey("videos.id", ondelete="CASCADE"), index=True)
    state: Mapped[State] = mapped_column(_by_value(State), default=State.QUEUED)
    profile: Mapped[Profile] = mapped_column(_by_value(Profile))
    priority: Mapped[int] = mapped_column(default=0)
    bulk: Mapped[bool] = mapped_column(default=False)
    """One of many from the shell or a watch folder, which do not fill the API's queue."""
    created_at: Mapped[datetime] = mapped_column(index=True)
    ended_at: Mapped[datetime | None]
    error_code: Mapped[str | None]
    error: Mapped[str | None]

    stages: Mapped[list[JobStage]] = relationship(cascade="all, delete-orphan", lazy="selectin")

    @property
    def by_stage(self) -> dict[Stage, JobStage]:
        """In the order in which they run."""
        return {stage: row for stage in Stage for row in self.stages if row.stage == stage}

    def prioritise(self, priority: int) -> None:
        self.priority = priority
        for row in self.stages:
            row.turn = int(self.created_at.timestamp() * 10**6) - priority * 2**54
