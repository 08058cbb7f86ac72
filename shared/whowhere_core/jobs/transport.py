"""How findings travel between stages, and how workers learn that there is work."""

import gzip
from collections.abc import Collection
from threading import Event
from typing import Protocol

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.errors import UnavailableError
from whowhere_core.evidence.document import Findings, Stage
from whowhere_core.extras import import_extra


class OutageError(UnavailableError):
    """A server is away, and is expected back."""

    code = "queue_unavailable"


class Transport(Protocol):
    def publish(self, job_id: str, stage: Stage, findings: bytes) -> None: ...

    def collect(self, job_id: str, stages: Collection[Stage]) -> dict[Stage, bytes]:
        """The latest that each stage published. What was lost is absent."""

    def discard(self, job_id: str) -> None:
        """Never fails for an outage."""

    def wake(self) -> None:
        """Tell workers that stages may be ready. Never fails: they are told again anyway."""

    def check(self) -> None:
        """Raises OutageError when work cannot be passed on now."""


class LocalTransport:
    """Findings wait in files, so that a restart repeats only the stage that was running."""

    def __init__(self, context: ArchiveContext) -> None:
        self._folder = context.files.folder("jobs")
        self.bell = Event()

    def publish(self, job_id: str, stage: Stage, findings: bytes) -> None:
        self._folder[f"{job_id}/{stage}.gz"] = findings

    def collect(self, job_id: str, stages: Collection[Stage]) -> dict[Stage, bytes]:
        return {s: found for s in stages if (found := self._folder.get(f"{job_id}/{s}.gz"))}

    def discard(self, job_id: str) -> None:
        self._folder.folder(job_id).clear()

    def wake(self) -> None:
        self.bell.set()

    def check(self) -> None:
        pass


def transport(context: ArchiveContext) -> Transport:
    if not context.settings.redis_url:
        return context.shared(LocalTransport)
    broker = import_extra("whowhere_core.jobs.broker", "distributed")
    remote: Transport = context.shared(broker.RedisTransport)
    return remote


def pack(findings: Findings) -> bytes:
    return gzip.compress(findings.model_dump_json(exclude_none=True).encode(), compresslevel=1)


def unpack(packed: bytes) -> Findings:
    return Findings.model_validate_json(gzip.decompress(packed))
