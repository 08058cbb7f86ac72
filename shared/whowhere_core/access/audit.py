"""Who did what. It keeps ids and never what was typed, so an erasure leaves no name in it."""

import getpass
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.access.tables import AuditEntry
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import ExternalId
from whowhere_core.archive.videos import Label
from whowhere_core.paging import Page, Paging
from whowhere_core.people.roster import people_called
from whowhere_core.places.finding import places_called
from whowhere_core.values import Record

_ID = re.compile("[0-9a-f]{16}")


class Actor(NamedTuple):
    name: str
    key_id: str | None = None
    address: str | None = None


class AuditView(Record):
    at: datetime
    actor: str
    """A key's name, `local` where no key is needed, or `shell:` and a user."""
    key_id: str | None
    address: str | None
    action: str
    request: str
    """The route or the command, without its arguments."""
    outcome: str
    """`ok`, or the HTTP status of a failure."""
    subjects: list[str]
    """The ids of the people, places, videos or keys concerned."""


class AuditFilter(Record):
    actor: Label | None = None
    action: Label | None = None
    subject: Label | None = None
    """An id."""
    since: date | None = None


def audit(
    context: ArchiveContext,
    actor: Actor,
    action: str,
    request: str,
    subjects: Iterable[str] = (),
    outcome: str = "ok",
) -> None:
    """A subject is an id, or a name or external id, which is stored as its id."""
    texts = {text for text in subjects if text.isprintable()}  # SQL refuses some others.
    with context.database.read() as session:
        ids = dict.fromkeys(one for text in texts for one in _ids_of(session, text))
    with context.database.write() as session:
        session.add(
            AuditEntry(
                actor=actor.name,
                key_id=actor.key_id,
                address=actor.address,
                action=action,
                request=request,
                outcome=outcome,
                subjects=" ".join(sorted(ids)),
            )
        )


def audit_shell(
    context: ArchiveContext, action: str, command: str, subjects: Iterable[str | None] = ()
) -> None:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        user = "unknown"
    audit(context, Actor(f"shell:{user}"), action, command, filter(None, subjects))


def list_audit(session: Session, wanted: AuditFilter, paging: Paging) -> Page[AuditView]:
    """The latest first."""
    query = select(AuditEntry).order_by(AuditEntry.at.desc(), AuditEntry.id.desc())
    query = query.filter_by(**wanted.model_dump(include={"actor", "action"}, exclude_none=True))
    if wanted.subject:
        query = query.where(AuditEntry.subjects.contains(wanted.subject, autoescape=True))
    if wanted.since:
        query = query.where(AuditEntry.at >= datetime.combine(wanted.since, time(), UTC))
    rows, total = paging.fetch(session, query)
    views = [AuditView(**vars(row) | {"subjects": row.subjects.split()}) for row in rows]
    return Page(results=views, total=total)


def _ids_of(session: Session, text: str) -> Iterable[str]:
    if _ID.fullmatch(text):
        return [text]
    return [
        *(person.id for person in people_called(session, text, None)),
        *(place.id for place in places_called(session, text)),
        *session.scalars(select(ExternalId.video_id).filter_by(value=text)),
    ]
