"""Following and steering jobs."""

from typing import Annotated

from fastapi import APIRouter, Body, Query

from whowhere_core.archive.videos import Label
from whowhere_core.jobs import queue
from whowhere_core.jobs.queue import JobView, Priority
from whowhere_core.jobs.tables import State
from whowhere_core.paging import Page
from whowhere_gateway.dependencies import ContextDep, PagingDep

router = APIRouter(prefix="/jobs", tags=["jobs"])


@router.get("")
def list_jobs(
    context: ContextDep,
    paging: PagingDep,
    state: Annotated[list[State], Query(default_factory=list)],
    video: Label | None = None,
) -> Page[JobView]:
    """Newest first. `state` may repeat."""
    return queue.list_jobs(context, paging, state, video)


@router.get("/{job_id}")
def get_job(context: ContextDep, job_id: str) -> JobView:
    return queue.describe_job(context, job_id)


@router.patch("/{job_id}")
def set_priority(
    context: ContextDep, job_id: str, priority: Annotated[Priority, Body(embed=True)]
) -> JobView:
    """Higher goes first. It does not interrupt a stage that is running."""
    return queue.set_priority(context, job_id, priority)


@router.post("/{job_id}/cancel")
def cancel_job(context: ContextDep, job_id: str) -> JobView:
    return queue.cancel_job(context, job_id)


@router.post("/{job_id}/retry", status_code=202)
def retry_job(context: ContextDep, job_id: str) -> JobView:
    """Run a failed or cancelled job again, or only the failed stages of one that is done."""
    return queue.retry_job(context, job_id)
