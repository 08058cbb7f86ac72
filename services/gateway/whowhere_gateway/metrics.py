"""Prometheus metrics, and one log line for each request."""

import logging
import time
from collections.abc import Iterator, Mapping
from http import HTTPMethod
from typing import Any

from fastapi import FastAPI
from prometheus_client import CollectorRegistry, Histogram, Metric, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import now
from whowhere_core.archive.tables import Video
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.claims import count_ready
from whowhere_core.jobs.tables import Job, JobStage, State

_QUIET_ROUTES = ("/health", "/ready", "/metrics", "/jobs", "/jobs/{job_id}")
"""They are polled, so only their failures are logged."""

log = logging.getLogger(__name__)


def measure(app: FastAPI, context: ArchiveContext) -> None:
    app.state.metrics = registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_ArchiveCollector(context))
    labels = ["method", "route", "status"]
    seconds = Histogram("whowhere_request_seconds", "Time to answer.", labels, registry=registry)
    app.add_middleware(_Timer, seconds)


class _ArchiveCollector(Collector):
    """Reads SQL, so workers need no port of their own."""

    def __init__(self, context: ArchiveContext) -> None:
        self._context = context

    def collect(self) -> Iterator[Metric]:
        with self._context.database.read() as session:
            jobs = dict(session.execute(select(Job.state, func.count()).group_by(Job.state)).all())
            by = (JobStage.stage, JobStage.state)
            totals = select(*by, func.count(), func.sum(JobStage.seconds)).group_by(*by)
            stages = {(row[0], row[1]): row[2:] for row in session.execute(totals)}
            oldest = session.scalar(select(func.min(Job.created_at)).filter_by(state=State.QUEUED))
            videos = session.scalars(select(func.count(Video.indexed_at))).one()
        ready = count_ready(self._context)

        yield GaugeMetricFamily("whowhere_videos", "Videos that are searchable.", videos)
        waited_s = (now() - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily("whowhere_oldest_queued_job_seconds", "Its age.", waited_s)
        counts = {(state,): jobs.get(state, 0) for state in State}
        yield _gauge("jobs", "Jobs in each state.", ["state"], counts)
        waiting = {(stage,): ready.get(stage, 0) for stage in Stage}
        yield _gauge("stages_ready", "Stages that wait only for a worker.", ["stage"], waiting)
        each = {(a, b): stages.get((a, b), (0, 0)) for a in Stage for b in State}
        numbers = {key: count for key, (count, _) in each.items()}
        yield _gauge("stages", "Stages in each state.", ["stage", "state"], numbers)
        spent = {(stage,): each[stage, State.DONE][1] or 0 for stage in Stage}
        yield _gauge("stage_seconds", "Time that the done stages took.", ["stage"], spent)


def _gauge(name: str, meaning: str, labels: list[str], values: Mapping[Any, float]) -> Metric:
    gauge = GaugeMetricFamily(f"whowhere_{name}", meaning, labels=labels)
    for key, value in values.items():
        gauge.add_metric(key, value)
    return gauge


class _Timer:
    def __init__(self, app: ASGIApp, seconds: Histogram) -> None:
        self._app = app
        self._seconds = seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        status, started = 500, time.perf_counter()

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern stands for the address, which may hold the name of a person.
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._seconds.labels(method, route, status).observe(seconds)
        if status >= 400 or method != "GET" or route not in _QUIET_ROUTES:
            ids = {key: scope.get("path_params", {}).get(key) for key in ("job_id", "video_id")}
            fields = ids | scope.get("state", {}).get("logged", {}) | {"seconds": round(seconds, 4)}
            log.info("%s %s %s", method, route, status, extra=fields)
