"""API keys, for admins."""

from fastapi import APIRouter

from whowhere_core.access import keys
from whowhere_core.access.keys import KeyRequest, KeyView, NewKey
from whowhere_core.paging import Page
from whowhere_gateway.dependencies import ContextDep, PagingDep

router = APIRouter(tags=["access"])


@router.post("/keys", status_code=201)
def create_key(body: KeyRequest, context: ContextDep) -> NewKey:
    """From the first key on, every request needs one."""
    with context.database.write() as session:
        return keys.create_key(session, body)


@router.get("/keys")
def list_keys(paging: PagingDep, context: ContextDep) -> Page[KeyView]:
    with context.database.read() as session:
        return keys.list_keys(session, paging)


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(key_id: str, context: ContextDep) -> None:
    with context.database.write() as session:
        keys.revoke_key(session, key_id)
