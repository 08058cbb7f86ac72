"""Distributed mode's workers: one Celery queue each."""

import socket
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

from celery import bootsteps, signals
from sqlalchemy.exc import OperationalError

from whowhere.loaded import engine_for
from whowhere.opening import bind
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import new_id
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.broker import STAGE_TASK, celery_app
from whowhere_core.jobs.claims import release_worker
from whowhere_core.jobs.remote import QUICK_TASK, answer
from whowhere_core.jobs.runner import run_next
from whowhere_core.settings import Profile


def run_worker(settings: ArchiveSettings, service: str, alive_file: Path | None) -> None:
    app = celery_app(settings)
    name = f"{service}-{new_id()}@{socket.gethostname()}"

    @cache
    def context() -> ArchiveContext:
        # Made by the first task, after the fork: connections and CUDA do not survive one.
        return bind(settings)

    def run_stage() -> None:
        with suppress(OperationalError):  # The gateway sends again when the database is back.
            # A worker runs one task at a time, so what it still holds is a dead process's.
            release_worker(context(), name, crashed=True)
            run_next(context(), engine_for, name, [Stage(service)])

    def quick_work(reply_to: str, profile: str, call: str, argument: str) -> None:
        answer(context(), engine_for(Profile(profile)), reply_to, call, argument)

    def hand_back(**_: object) -> None:
        """The task sees that its claim is gone and stops, so stopping takes seconds."""
        with suppress(OperationalError), closing(bind(settings)) as fresh:
            release_worker(fresh, name, crashed=False)

    app.task(name=STAGE_TASK)(run_stage)
    app.task(name=QUICK_TASK, acks_late=False, reject_on_worker_lost=False)(quick_work)
    signals.worker_shutting_down.connect(hand_back, weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Keeps Celery from doing its own.
    if alive_file:
        app.steps["consumer"].add(_touching(alive_file))
    options = "--concurrency 1 --without-gossip --without-mingle --without-heartbeat"
    app.worker_main(["--quiet", "worker", "-Q", service, "-n", name, *options.split()])


def _touching(file: Path) -> type:
    class Touch(bootsteps.StartStopStep):  # type: ignore[misc]
        """A consumer's steps run only while it is connected to Redis."""

        timer: Any = None

        def start(self, consumer: Any) -> None:
            file.touch()
            self.timer = consumer.timer.call_repeatedly(10, file.touch)

        def stop(self, consumer: Any) -> None:
            if self.timer:
                self.timer.cancel()

    return Touch
