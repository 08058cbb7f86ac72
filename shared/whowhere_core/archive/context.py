"""An open archive, as every function that works on one is given it."""

from collections.abc import Callable
from threading import RLock
from typing import Any, TypeVar

from whowhere_core.archive.database import Database
from whowhere_core.archive.files import FileStore
from whowhere_core.archive.profile import stored_profile
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.archive.tables import Video
from whowhere_core.engine import QuickWork
from whowhere_core.settings import Profile
from whowhere_core.video import Source

T = TypeVar("T")


class ArchiveContext:
    """Other processes have the same archive open, so only SQL and the files hold the truth."""

    def __init__(
        self, settings: ArchiveSettings, bind_quick: Callable[[Profile], QuickWork]
    ) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.files = FileStore(settings.files_url or str(settings.archive.resolve() / "files"))
        self._bind_quick = bind_quick
        self._shared: dict[object, Any] = {}
        self._sharing = RLock()

    @property
    def profile(self) -> Profile:
        with self.database.read() as session:
            return stored_profile(session)

    @property
    def quick(self) -> QuickWork:
        """The models of the archive's profile, which may be in another process."""
        return self._bind_quick(self.profile)

    def shared(self, make: Callable[["ArchiveContext"], T]) -> T:
        """What `make` gave the first time in this process: a place for an index held in memory."""
        with self._sharing:
            if make not in self._shared:
                self._shared[make] = make(self)
            made: T = self._shared[make]
            return made

    def source_of(self, video: Video) -> Source:
        """An upload is stored by key, so that the archive can be moved."""
        source = video.stored_source
        if not video.uploaded:
            return source
        return source.model_copy(update={"location": self.files.location(source.location)})

    def close(self) -> None:
        self.database.close()
