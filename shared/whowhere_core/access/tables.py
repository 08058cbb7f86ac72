"""API keys, the browsers signed in with them, and the audit log."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from whowhere_core.archive.database import Base, new_id, now


class ApiKey(Base):
    """A revoked key stays, so that revoking the last one does not unlock the archive."""

    __tablename__ = "api_keys"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    role: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    revoked_at: Mapped[datetime | None]


class SignIn(Base):
    __tablename__ = "sign_ins"

    digest: Mapped[str] = mapped_column(primary_key=True)
    key_id: Mapped[str] = mapped_column(ForeignKey("api_keys.id", ondelete="CASCADE"))
    expires_at: Mapped[datetime]


class AuditEntry(Base):
    """Holds ids and never what was typed, so an erasure leaves no name in it."""

    __tablename__ = "audit_log"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now, index=True)
    actor: Mapped[str]
    key_id: Mapped[str | None]
    address: Mapped[str | None]
    action: Mapped[str]
    request: Mapped[str]
    outcome: Mapped[str]
    subjects: Mapped[str]
    """Ids, between spaces."""
