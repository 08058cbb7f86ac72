"""Webhook endpoints, for admins."""

from fastapi import APIRouter

from whowhere_core.paging import Page
from whowhere_core.webhooks import endpoints
from whowhere_core.webhooks.endpoints import EndpointRequest, EndpointView, NewEndpoint
from whowhere_gateway.dependencies import ContextDep, PagingDep

router = APIRouter(tags=["webhooks"])


@router.post("/webhooks", status_code=201)
def add_webhook(body: EndpointRequest, context: ContextDep) -> NewEndpoint:
    """Have events posted to an address, signed as Standard Webhooks."""
    with context.database.write() as session:
        return endpoints.add_endpoint(session, body)


@router.get("/webhooks")
def list_webhooks(paging: PagingDep, context: ContextDep) -> Page[EndpointView]:
    with context.database.read() as session:
        return endpoints.list_endpoints(session, paging)


@router.post("/webhooks/{webhook_id}/retry")
def retry_webhook(webhook_id: str, context: ContextDep) -> EndpointView:
    """Send every message that has not arrived again, now."""
    with context.database.write() as session:
        return endpoints.retry_endpoint(session, webhook_id)


@router.delete("/webhooks/{webhook_id}", status_code=204)
def remove_webhook(webhook_id: str, context: ContextDep) -> None:
    with context.database.write() as session:
        endpoints.remove_endpoint(session, webhook_id)
