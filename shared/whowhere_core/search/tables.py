"""Shots, and the words seen in them."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from whowhere_core.archive.database import Base
from whowhere_core.people.tables import row_id_column


class ShotRow(Base):
    """Numbered as in the evidence."""

    __tablename__ = "shots"

    id: Mapped[int] = row_id_column()
    start_ms: Mapped[int]
    end_ms: Mapped[int]
    picture: Mapped[str | None]
    text: Mapped[str]
    """What was read on screen, a line to a line."""


class ShotWord(Base):
    __tablename__ = "shot_words"
    __table_args__ = {"sqlite_with_rowid": False}

    word: Mapped[str] = mapped_column(primary_key=True)
    shot_id: Mapped[int] = mapped_column(BigInteger, primary_key=True, index=True)
