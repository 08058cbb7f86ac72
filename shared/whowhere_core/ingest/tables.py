"""What became of the files that were offered by reference."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from whowhere_core.archive.database import Base


class SeenFile(Base):
    """It outlives its video, or a watch folder would add a deleted one again. So only hashes."""

    __tablename__ = "seen_files"

    location_digest: Mapped[str] = mapped_column(primary_key=True)
    stamp: Mapped[str]
    details_digest: Mapped[str]
    video_id: Mapped[str | None] = mapped_column(
        ForeignKey("videos.id", ondelete="SET NULL"), index=True
    )
    """None if it was refused, or deleted since."""
