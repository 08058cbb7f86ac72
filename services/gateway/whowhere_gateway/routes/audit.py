"""The audit log, for admins."""

from typing import Annotated

from fastapi import APIRouter, Query

from whowhere_core.access.audit import AuditFilter, AuditView, list_audit
from whowhere_core.paging import Page, Paging
from whowhere_gateway.dependencies import ContextDep

router = APIRouter(tags=["access"])


class AuditQuery(Paging, AuditFilter):
    pass


@router.get("/audit")
def read_audit_log(query: Annotated[AuditQuery, Query()], context: ContextDep) -> Page[AuditView]:
    """Who searched, taught, corrected, exported and erased, the latest first."""
    with context.database.read() as session:
        return list_audit(session, query, query)
