"""Messages are stored with the change that they tell of, so neither exists without the other."""

import json
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.database import now
from whowhere_core.webhooks.tables import Endpoint, Message

Event = Literal["job.done", "job.failed", "person.changed", "person.erased"]


def announce(session: Session, event: Event, **ids: str | None) -> None:
    """Give ids and never a name: a message may outlive the person's erasure."""
    body = json.dumps({"type": event, "timestamp": now().isoformat(), "data": ids})
    for endpoint in session.scalars(select(Endpoint)).all():
        if event in endpoint.events:
            session.add(Message(endpoint_id=endpoint.id, body=body))
