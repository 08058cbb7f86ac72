"""Listening, with the loops that run beside the API, until a signal says to stop."""

import signal
import socket
from collections.abc import Iterable
from threading import Event
from types import FrameType

import uvicorn

from whowhere_core.access.keys import key_for_first_start
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.errors import UnavailableError
from whowhere_core.ingest.watch import watch_forever
from whowhere_core.jobs.loops import Loop, running
from whowhere_core.jobs.prober import start_prober
from whowhere_core.people.erasure import finish_erasures
from whowhere_core.search.index import SearchIndex
from whowhere_core.webhooks.delivery import deliver_forever
from whowhere_gateway.app import create_app
from whowhere_gateway.uploads import drop_abandoned_uploads

_LOOPS = (deliver_forever, watch_forever, drop_abandoned_uploads)


def serve(context: ArchiveContext, host: str, port: int, loops: Iterable[Loop]) -> None:
    stop = Event()
    with _listen(host, port) as listener, running(context, (*loops, *_LOOPS, _catch_up), stop):
        if notice := key_for_first_start(context, host):
            print(notice, flush=True)
        app = create_app(context)
        config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=8)
        server = _Server(config, app.state.stopping)
        # Uvicorn raises the signal again when it has stopped, which would skip the clearing up.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        start_prober()
        shown = f"[{host}]" if ":" in host else host
        print(f"whowhere is at http://{shown}:{listener.getsockname()[1]}/", flush=True)
        server.run([listener])


def _catch_up(context: ArchiveContext, _: Event) -> None:
    """Finish an erasure that a crash cut short, and load the index before the first search."""
    finish_erasures(context)
    with context.shared(SearchIndex).current():
        pass


class _Server(uvicorn.Server):
    """Tells the requests that are waiting for a job to answer now."""

    def __init__(self, config: uvicorn.Config, stopping: Event) -> None:
        super().__init__(config)
        self._stopping = stopping

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._stopping.set()
        super().handle_exit(sig, frame)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UnavailableError(f"Cannot listen on {host}:{port}: {error.strerror}.") from error
    # Connections inherit it. Without it, each answer waits 40 ms between header and body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
