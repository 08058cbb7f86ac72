"""Whether the system can take work, and how it is doing."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from whowhere_core.archive.profile import fallback_notice, stored_profile
from whowhere_core.jobs.transport import transport
from whowhere_core.settings import Profile
from whowhere_core.values import Record
from whowhere_gateway.dependencies import ContextDep

router = APIRouter(tags=["health"])


class Health(Record):
    status: Literal["ok"] = "ok"
    version: str
    mode: Literal["embedded", "distributed"]
    profile: Profile
    notice: str | None
    """Why the archive fell back to `classic`, until someone confirms a profile."""


@router.get("/health")
def health(request: Request, context: ContextDep) -> Health:
    """200 while the database answers, which is all that taking a job or a search needs."""
    with context.database.read() as session:
        return Health(
            version=request.app.version,
            mode="distributed" if context.settings.redis_url else "embedded",
            profile=stored_profile(session),
            notice=fallback_notice(session),
        )


@router.get("/ready")
def ready(request: Request, context: ContextDep) -> Health:
    """200 while jobs can also be passed to workers."""
    transport(context).check()
    return health(request, context)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """For Prometheus. Every gateway reports the same archive, and its own requests."""
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)
