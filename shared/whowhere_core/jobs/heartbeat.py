"""Keeping a claim alive while its work runs."""

import faulthandler
import time
from contextlib import suppress
from threading import Event, Thread

from sqlalchemy.exc import OperationalError

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.claims import Claim, renew

_LEAST_STALL_S = 1800


class ClaimLostError(Exception):
    """The job was cancelled or deleted, or another worker has the stage."""


class Heartbeat:
    """Renews the lease and stores progress. Ends the process if the work hangs."""

    def __init__(self, context: ArchiveContext, claim: Claim) -> None:
        self._context = context
        self._claim = claim
        self._progress: dict[Stage, float] = {}
        self._lost = False
        self._stop = Event()
        self._thread = Thread(target=self._beat, name="heartbeat", daemon=True)
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._started, 3)

    def report(self, stage: Stage, fraction: float) -> None:
        if self._lost:
            raise ClaimLostError
        self._progress = self._progress | {stage: round(min(fraction, 1), 4)}

    def __enter__(self) -> "Heartbeat":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        faulthandler.cancel_dump_traceback_later()

    def _beat(self) -> None:
        stall_s = max(_LEAST_STALL_S, (self._claim.video.info.duration_ms or 0) / 1000)
        seen = None
        while not self._stop.wait(min(1, self._context.settings.lease_s / 4)):
            if seen != self._progress:
                seen = self._progress
                # Native code that hangs cannot be interrupted. This counts as a crash.
                faulthandler.dump_traceback_later(stall_s, exit=True, file=2)
            with suppress(OperationalError):
                self._lost = self._lost or not renew(self._context, self._claim, seen)
