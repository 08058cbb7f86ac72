"""The addresses that an admin has asked to be told."""

import secrets
from base64 import b64encode
from datetime import datetime
from typing import get_args

from pydantic import Field, HttpUrl
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from whowhere_core.archive.database import now
from whowhere_core.errors import NotFoundError
from whowhere_core.paging import Page, Paging
from whowhere_core.values import Record
from whowhere_core.webhooks.outbox import Event
from whowhere_core.webhooks.tables import Endpoint, Message

SECRET_PREFIX = "whsec_"


class EndpointRequest(Record):
    url: HttpUrl
    events: list[Event] = Field(list(get_args(Event)), min_length=1)


class EndpointView(Record):
    id: str
    url: str
    events: list[Event]
    created_at: datetime
    waiting: int
    """Messages still to be delivered."""
    given_up: int
    """Messages whose every attempt failed."""
    last_error: str | None
    """Why the latest attempt failed, if it did."""


class NewEndpoint(EndpointView):
    secret: str
    """For verifying signatures. Shown only now."""


class UnknownEndpointError(NotFoundError):
    code = "unknown_webhook"


def add_endpoint(session: Session, request: EndpointRequest) -> NewEndpoint:
    secret = SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()
    row = Endpoint(url=str(request.url), events=sorted(set(request.events)), secret=secret)
    session.add(row)
    session.flush()
    return NewEndpoint(**dict(_view(session, row)), secret=secret)


def list_endpoints(session: Session, paging: Paging) -> Page[EndpointView]:
    rows, total = paging.fetch(session, select(Endpoint).order_by(Endpoint.created_at, Endpoint.id))
    return Page(results=[_view(session, row) for row in rows], total=total)


def remove_endpoint(session: Session, endpoint_id: str) -> None:
    session.delete(_get(session, endpoint_id))


def retry_endpoint(session: Session, endpoint_id: str) -> EndpointView:
    """Send all that has not arrived again, now."""
    row = _get(session, endpoint_id)
    session.execute(update(Message).filter_by(endpoint_id=row.id).values(due_at=now(), attempts=0))
    return _view(session, row)


def _get(session: Session, endpoint_id: str) -> Endpoint:
    if row := session.get(Endpoint, endpoint_id):
        return row
    raise UnknownEndpointError(f"There is no webhook {endpoint_id!r}.")


def _view(session: Session, row: Endpoint) -> EndpointView:
    counts = select(func.count(), func.count(Message.due_at)).where(Message.endpoint_id == row.id)
    undelivered, waiting = session.execute(counts).one()
    return EndpointView(
        id=row.id,
        url=row.url,
        events=row.events,
        created_at=row.created_at,
        waiting=waiting,
        given_up=undelivered - waiting,
        last_error=row.last_error,
    )
