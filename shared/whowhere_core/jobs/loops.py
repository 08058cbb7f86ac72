"""Work that goes on in the background for as long as an archive is served."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.jobs.claims import release_expired
from whowhere_core.jobs.transport import transport

Loop = Callable[[ArchiveContext, Event], None]
"""Runs until the event is set."""

log = logging.getLogger(__name__)


@contextmanager
def running(context: ArchiveContext, loops: Iterable[Loop], stop: Event) -> Iterator[None]:
    threads = [Thread(target=_keep_up, args=(loop, context, stop), daemon=True) for loop in loops]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        transport(context).wake()
        for thread in threads:
            thread.join(10)


def sweep_forever(context: ArchiveContext, stop: Event) -> None:
    """Makes up for dead workers and lost messages."""
    while not stop.wait(min(2, context.settings.lease_s / 4)):
        release_expired(context)
        transport(context).wake()


def _keep_up(loop: Loop, context: ArchiveContext, stop: Event) -> None:
    """A loop that fails, as it does while the database restarts, is started again."""
    while not stop.is_set():
        try:
            loop(context, stop)
            break
        except Exception:
            log.exception("%s failed, and starts again", loop.__name__)
            stop.wait(2)
