"""A backup is a folder laid out as an embedded archive, whatever the original's database."""

from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath

from fsspec.core import url_to_fs
from sqlalchemy import select
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import Database, now
from whowhere_core.archive.files import Folder
from whowhere_core.archive.move import copy_tables
from whowhere_core.archive.schema import all_tables, migrate
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.archive.tables import Video
from whowhere_core.errors import ConflictError
from whowhere_core.values import Record

RECEIPT = "backup.json"

Stamps = Mapping[str, tuple[object, ...]]


class Receipt(Record):
    """Written last, so a folder without one was cut short."""

    made_at: datetime
    videos: int
    origin: Path | None
    """The embedded archive that it was made from, which knows who was erased since."""


def embedded_at(settings: ArchiveSettings, folder: Path) -> ArchiveSettings:
    elsewhere = dict.fromkeys(["database_url", "files_url", "redis_url"])
    return settings.model_copy(update={"archive": folder, **elsewhere})


def back_up(context: ArchiveContext, folder: Path) -> Receipt:
    """Searches go on throughout. Writers wait only for what changed during the copy."""
    folder = folder.resolve()
    if folder.exists() and any(folder.iterdir()):
        raise ConflictError(f"{folder} is not empty. Each backup needs a folder of its own.")
    if folder.is_relative_to(context.settings.archive.resolve()):
        raise ConflictError(f"{folder} is inside the archive, and would be lost with it.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    files = Folder(str(folder / "files"))
    copied: Stamps = {}
    for _ in range(2):  # The second pass leaves little to do with the writers waiting.
        with context.database.read() as session:
            stamps = _stamps(session)
        copied = _copy_videos(context.files, files, stamps, copied)
    with ExitStack() as stack:
        with context.database.write():
            snapshot = stack.enter_context(context.database.read())
            copied, made_at = _copy_videos(context.files, files, _stamps(snapshot), copied), now()
            for name in shared_folders(context.files):
                _mirror(context.files.folder(name), files.folder(name))
        database = stack.enter_context(closing(Database(embedded_at(context.settings, folder))))
        migrate(database)
        with database.write() as session:
            copy_tables(snapshot.connection(), session.connection(), all_tables().sorted_tables)
    origin = context.settings.archive.resolve() if context.database.is_sqlite else None
    receipt = Receipt(made_at=made_at, videos=len(copied), origin=origin)
    (folder / RECEIPT).write_text(receipt.model_dump_json(indent=2), "utf-8")
    return receipt


def shared_folders(files: Folder) -> set[str]:
    """Those that belong to no video. A job makes its findings again when they are lost."""
    store, root = url_to_fs(files.url, use_listings_cache=False)
    with suppress(FileNotFoundError):
        return {PurePosixPath(path).name for path in store.ls(root, False)} - {"videos", "jobs"}
    return set()


def _stamps(session: Session) -> Stamps:
    """Each changes whenever its video's files do."""
    rows = session.execute(select(Video.id, Video.indexed_at, Video.revision, Video.uploaded))
    return {row.id: tuple(row) for row in rows}


def _copy_videos(source: Folder, target: Folder, stamps: Stamps, copied: Stamps) -> Stamps:
    for video_id in copied.keys() - stamps.keys():
        target.folder(f"videos/{video_id}").clear()
    for video_id, stamp in stamps.items():
        if copied.get(video_id) != stamp:
            _mirror(source.folder(f"videos/{video_id}"), target.folder(f"videos/{video_id}"))
    return stamps


def _mirror(source: Folder, target: Folder) -> None:
    store = url_to_fs(source.url)[0]
    keys = {key for key in source if not key.endswith(".partial") and not key.startswith("preview")}
    had = set(target)
    for key in had - keys:
        del target[key]
    # An upload never changes, and may be very large.
    for key in keys - {key for key in had if key.startswith("source")}:
        path = Path(target.location(key))
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # Its video has changed, so it is copied again.
            store.get_file(source.location(key), str(path))
