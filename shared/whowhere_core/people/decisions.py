"""The log of what users decided about people, places and videos."""

from datetime import datetime
from typing import Any, Self

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.paging import Page, Paging
from whowhere_core.people.tables import Decision
from whowhere_core.values import Record


class DecisionView(Record):
    id: int
    """What to undo it by."""
    kind: str
    subject_id: str
    other_id: str | None
    details: dict[str, Any]
    made_at: datetime

    @classmethod
    def of(cls, decision: Decision) -> Self:
        return cls.model_validate(decision, from_attributes=True)


def record(
    session: Session,
    kind: str,
    subject_id: str,
    details: dict[str, Any] | None = None,
    other_id: str | None = None,
) -> Decision:
    decision = Decision(kind=kind, subject_id=subject_id, other_id=other_id, details=details or {})
    session.add(decision)
    session.flush()
    return decision


def forget_decisions(session: Session, person_ids: list[str]) -> None:
    """Delete those about these people. Whoever was split from them stays a person."""
    about, to = Decision.subject_id.in_(person_ids), Decision.other_id.in_(person_ids)
    splits = update(Decision).where(Decision.kind == "person.split", about, ~to)
    session.execute(splits.values(subject_id=Decision.other_id, other_id=None))
    session.execute(delete(Decision).where(about | to))


def list_decisions(
    context: ArchiveContext, paging: Paging, subject_id: str | None = None
) -> Page[DecisionView]:
    """The latest first."""
    query = select(Decision).order_by(Decision.id.desc())
    if subject_id:
        query = query.where((Decision.subject_id == subject_id) | (Decision.other_id == subject_id))
    with context.database.read() as session:
        decisions, total = paging.fetch(session, query)
        return Page(results=[DecisionView.of(decision) for decision in decisions], total=total)
