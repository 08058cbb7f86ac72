"""API keys. An archive that has never had one trusts its own machine, and nobody else."""

import secrets
from contextlib import suppress
from datetime import datetime, timedelta
from enum import StrEnum
from hashlib import sha256
from ipaddress import ip_address

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from whowhere_core.access.tables import ApiKey, SignIn
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import now
from whowhere_core.errors import NotFoundError
from whowhere_core.paging import Page, Paging
from whowhere_core.values import Record

SIGN_IN_LIFETIME = timedelta(hours=12)


class Role(StrEnum):
    READ = "read"
    EDIT = "edit"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class KeyRequest(Record):
    name: str = Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f\x7f]+$")
    """Who or what holds the key, as the audit log will call them."""
    role: Role


class KeyView(KeyRequest):
    id: str
    created_at: datetime
    revoked_at: datetime | None


class NewKey(KeyView):
    key: str
    """Shown only now: the archive keeps a hash of it."""


class UnknownKeyError(NotFoundError):
    code = "unknown_key"


def create_key(session: Session, request: KeyRequest) -> NewKey:
    key = f"ww_{secrets.token_hex(24)}"
    row = ApiKey(name=request.name, role=request.role, digest=_digest(key))
    session.add(row)
    session.flush()
    return NewKey(**dict(_view(row)), key=key)


def list_keys(session: Session, paging: Paging) -> Page[KeyView]:
    rows, total = paging.fetch(session, select(ApiKey).order_by(ApiKey.created_at, ApiKey.id))
    return Page(results=list(map(_view, rows)), total=total)


def revoke_key(session: Session, key_id: str) -> None:
    """The browsers signed in with it stop working too."""
    row = session.get(ApiKey, key_id)
    if not row:
        raise UnknownKeyError(f"There is no key with the id {key_id!r}.")
    row.revoked_at = row.revoked_at or now()


def is_locked(session: Session) -> bool:
    return session.scalar(select(ApiKey.id).limit(1)) is not None


def find_key(session: Session, key: str) -> KeyView | None:
    row = session.scalar(select(ApiKey).filter_by(digest=_digest(key), revoked_at=None))
    return _view(row) if row else None


def sign_in(session: Session, key_id: str) -> str:
    """A token for a browser to hold in place of the key."""
    session.execute(delete(SignIn).where(SignIn.expires_at < now()))
    token = secrets.token_hex(24)
    session.add(SignIn(digest=_digest(token), key_id=key_id, expires_at=now() + SIGN_IN_LIFETIME))
    return token


def find_signed_in_key(session: Session, token: str) -> KeyView | None:
    row = session.scalar(
        select(ApiKey)
        .filter_by(revoked_at=None)
        .join(SignIn)
        .where(SignIn.digest == _digest(token), SignIn.expires_at > now())
    )
    return _view(row) if row else None


def sign_out(session: Session, token: str) -> None:
    session.execute(delete(SignIn).filter_by(digest=_digest(token)))


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host.removeprefix("::ffff:")).is_loopback
    return host == "localhost"


def key_for_first_start(context: ArchiveContext, host: str) -> str | None:
    """Lock an archive that is about to be served to other machines. Gives the notice to print."""
    with context.database.write() as session:
        if is_loopback(host) or is_locked(session):
            return None
        made = create_key(session, KeyRequest(name="first admin", role=Role.ADMIN))
    return (
        f"Other machines can reach {host}, so requests now need an API key. "
        f"This admin key is shown only once:\n\n    {made.key}\n\n"
        "Send it as `Authorization: Bearer KEY`. Make others with `whowhere keys create`."
    )


def _digest(secret: str) -> str:
    """The secrets are long and random, so a slow, salted hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def _view(row: ApiKey) -> KeyView:
    return KeyView.model_validate(row, from_attributes=True)
