"""Embedded mode's workers: long-lived processes that keep the models loaded."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty
from threading import Event

from filelock import FileLock, Timeout

from whowhere.loaded import engine_for
from whowhere.opening import bind, check_models
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import new_id
from whowhere_core.jobs.child import Child, Parent, give_way
from whowhere_core.jobs.claims import LOCAL, count_ready, release_worker
from whowhere_core.jobs.logs import configure_logging
from whowhere_core.jobs.loops import Loop, sweep_forever
from whowhere_core.jobs.runner import run_next
from whowhere_core.jobs.transport import LocalTransport

_LOOK_S = 0.25
"""How soon a job that another process added is seen. This process's own ring a bell."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Worker:
    name: str
    child: Child


def work_loop(context: ArchiveContext) -> Loop:
    """What gets this archive's jobs done."""
    if context.settings.redis_url:
        return sweep_forever
    check_models(context.profile)
    return work_forever


def work_forever(context: ArchiveContext, stop: Event) -> None:
    """Run the archive's workers. While another process runs them, wait to take over."""
    while not stop.is_set():
        with suppress(Timeout), _lock(context).acquire(timeout=_LOOK_S):
            # Workers die with the process that held the lock, so these leases need not run out.
            release_worker(context, LOCAL, crashed=True)
            _supervise(context, stop)


def being_worked(context: ArchiveContext) -> bool:
    with suppress(Timeout), _lock(context).acquire(blocking=False):
        return False
    return True


def _lock(context: ArchiveContext) -> FileLock:
    context.settings.archive.mkdir(parents=True, exist_ok=True)
    return FileLock(context.settings.archive / "workers.lock")


def _supervise(context: ArchiveContext, stop: Event) -> None:
    bell = context.shared(LocalTransport).bell
    workers = [_start(context) for _ in range(context.settings.workers)]
    try:
        while not stop.is_set():
            rung = bell.wait(_LOOK_S)
            bell.clear()
            for place, worker in enumerate(workers):
                if not worker.child.alive:
                    log.warning("A worker died with status %s", worker.child.process.returncode)
                    worker.child.stop()
                    release_worker(context, worker.name, crashed=True)
                    workers[place] = _start(context)
                elif rung:
                    worker.child.send(None)
    finally:
        for worker in workers:
            worker.child.stop()
        release_worker(context, LOCAL, crashed=False)


def _start(context: ArchiveContext) -> _Worker:
    worker = _Worker(LOCAL + new_id(), Child(__name__))
    worker.child.send((worker.name, context.settings, log.getEffectiveLevel()))
    return worker


def _work() -> None:
    parent = Parent()
    name, settings, log_level = parent.messages.get()
    configure_logging(log_level)
    give_way(5)  # Searches come first.
    context = bind(settings)
    if not any(count_ready(context, at_most=1).values()):
        # So that the first job need not wait. A model that is missing is that job's to report.
        with suppress(Exception):
            engine_for(context.profile).model_tags()
    while True:
        if not run_next(context, engine_for, name):
            with suppress(Empty):
                parent.messages.get(timeout=2 * _LOOK_S)


if __name__ == "__main__":
    _work()
