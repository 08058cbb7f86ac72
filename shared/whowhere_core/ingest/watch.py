"""A folder whose videos are indexed as they arrive. It polls, so it works on a network share."""

import logging
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Event

from sqlalchemy.exc import OperationalError

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.errors import WhowhereError
from whowhere_core.ingest.offering import FILE_FAULTS, Details, offer, was_offered
from whowhere_core.ingest.roots import IngestSettings
from whowhere_core.ingest.tree import File, Walk

log = logging.getLogger(__name__)


def watch_forever(context: ArchiveContext, stop: Event) -> None:
    settings = IngestSettings()
    if not settings.watch_dir:
        return
    folder = WatchFolder(context, settings.watch_dir, settings.watch_settle_s)
    while not stop.is_set():
        started = time.process_time()
        with suppress(OperationalError):  # The database is away, and /health says so.
            folder.look(time.monotonic(), stop)
        pause_s = min(5, max(0.1, settings.watch_settle_s / 4))
        stop.wait(max(pause_s, min(60, 10 * (time.process_time() - started))))


class WatchFolder:
    """Files stay where they are. Links are not followed, so nothing outside it is read."""

    def __init__(self, context: ArchiveContext, folder: Path, settle_s: float) -> None:
        self._context = context
        self._folder = folder
        self._settle_s = settle_s
        self._unchanged_since: dict[File, float] = {}
        self._handled: set[File] = set()
        self._reported: set[str] = set()

    def look(self, now_s: float, stop: Event) -> None:
        walk = Walk(self._context.settings.archive, follow_links=False)
        self._unchanged_since = {
            file: self._unchanged_since.get(file, now_s) for file in walk.files(str(self._folder))
        }
        self._handled &= self._unchanged_since.keys()
        faults = set(walk.faults)
        for file, since_s in self._unchanged_since.items():
            if stop.is_set() or file in self._handled or now_s - since_s < self._settle_s:
                continue
            try:
                self._take(file)
            except WhowhereError as error:
                faults.add(str(error))
                if isinstance(error, FILE_FAULTS):
                    self._handled.add(file)
        for fault in sorted(faults - self._reported):
            log.warning("In the watch folder: %s", fault)
        self._reported = faults

    def _take(self, file: File) -> None:
        if not was_offered(self._context, file):
            if _is_open_for_writing(file.location):
                return
            offer(self._context, file, Details())
        self._handled.add(file)


def _is_open_for_writing(path: str) -> bool:
    """A stalled copy looks complete by its size. Linux can tell, for a local file of our own."""
    if sys.platform == "linux":
        import fcntl

        try:
            with Path(path).open("rb") as file:
                # A writer that came just now would signal us, and the usual signal kills.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError) and not _is_on_a_share(path)
    return False


def _is_on_a_share(path: str) -> bool:
    """NFS and SMB refuse a lease in the same way whenever their server has granted none."""
    mounts = (line.split()[1:3] for line in Path("/proc/mounts").read_text("latin-1").splitlines())
    real = Path(path).resolve()
    return any(
        kind.startswith(("nfs", "cifs", "smb")) and real.is_relative_to(point.replace("\\040", " "))
        for point, kind in mounts
    )
