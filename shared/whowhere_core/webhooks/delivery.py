"""Signing and sending what is in the outbox. Any number of servers may do so at once."""

import hmac
import logging
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import datetime, timedelta
from threading import Event

import httpx2
from sqlalchemy import delete, select, update
from sqlalchemy.exc import OperationalError

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import Database, now
from whowhere_core.settings import EnvironmentSettings
from whowhere_core.webhooks.endpoints import SECRET_PREFIX
from whowhere_core.webhooks.tables import Endpoint, Message

RETRY_DELAYS = [
    timedelta(seconds=seconds)
    for seconds in (5, 30, 300, 1800, *(hours * 3600 for hours in (2, 5, 10, 14, 20, 24)))
]
_TIMEOUT_S = 10
_CLAIM = timedelta(minutes=1)
"""A message whose sender died is due again after this."""
_MESSAGES_A_TURN = 50

log = logging.getLogger(__name__)


class WebhookSettings(EnvironmentSettings):
    send_webhooks: bool = True
    """Turn it off on a copy of an archive, so that the real endpoints hear nothing from it."""


def deliver_forever(context: ArchiveContext, stop: Event) -> None:
    if not WebhookSettings().send_webhooks:
        return
    while not stop.is_set():
        try:
            delivered = deliver_due(context.database, stop)
        except OperationalError:
            log.warning("Webhooks wait for the database.")
            delivered = 0
        stop.wait(0 if delivered else 1)


def deliver_due(database: Database, stop: Event, clock: Callable[[], datetime] = now) -> int:
    """Give each endpoint a turn, which its first failure ends. Counts what arrived."""
    due = select(Message.id).where(Message.endpoint_id == Endpoint.id, Message.due_at <= clock())
    with database.read() as session:
        endpoints = session.scalars(select(Endpoint).where(due.exists())).all()
    if not endpoints:
        return 0
    delivered = 0
    with httpx2.Client(timeout=_TIMEOUT_S) as client:
        for endpoint in endpoints:
            for _ in range(_MESSAGES_A_TURN):
                if stop.is_set() or not (message := _claim(database, endpoint, clock())):
                    break
                error = _send(client, endpoint, message)
                _settle(database, message, error, clock())
                if error:
                    break
                delivered += 1
    return delivered


def _claim(database: Database, endpoint: Endpoint, at: datetime) -> Message | None:
    due = select(Message).where(Message.endpoint_id == endpoint.id, Message.due_at <= at)
    with database.write() as session:
        if message := session.scalar(due.order_by(Message.due_at).limit(1)):
            message.due_at = at + _CLAIM
        return message


def _send(client: httpx2.Client, endpoint: Endpoint, message: Message) -> str | None:
    """Gives the reason if it did not arrive. A redirect is not followed, nor the answer read."""
    message_id, timestamp = f"msg_{message.id}", int(now().timestamp())
    key = b64decode(endpoint.secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.{message.body}".encode(), "sha256")
    headers = {
        "content-type": "application/json",
        "user-agent": "whowhere",
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    try:
        with client.stream("POST", endpoint.url, content=message.body, headers=headers) as response:
            return None if response.is_success else f"It answered {response.status_code}."
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        return f"{type(error).__name__}: {error}"


def _settle(database: Database, message: Message, error: str | None, at: datetime) -> None:
    """The endpoint may have been removed meanwhile, so no row is assumed to exist."""
    with database.write() as session:
        session.execute(update(Endpoint).filter_by(id=message.endpoint_id).values(last_error=error))
        if not error:
            session.execute(delete(Message).filter_by(id=message.id))
            return
        log.warning("A webhook to endpoint %s failed. %s", message.endpoint_id, error)
        delays = RETRY_DELAYS[message.attempts :]
        session.execute(
            update(Message)
            .filter_by(id=message.id)
            .values(attempts=message.attempts + 1, due_at=at + delays[0] if delays else None)
        )
