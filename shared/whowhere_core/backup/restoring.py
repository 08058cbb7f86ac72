"""Putting a backup back. It is mended in a copy first, so someone erased is never served."""

import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError
from sqlalchemy import func, select, update
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from whowhere_core.access.tables import ApiKey, AuditEntry, SignIn
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import Database
from whowhere_core.archive.files import Folder
from whowhere_core.archive.move import copy_tables
from whowhere_core.archive.schema import all_tables, migrate
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.archive.tables import Video
from whowhere_core.archive.videos import UnknownVideoError
from whowhere_core.backup.saving import RECEIPT, Receipt, embedded_at, shared_folders
from whowhere_core.errors import InvalidInputError
from whowhere_core.jobs.transport import transport
from whowhere_core.people.changes import videos_changed
from whowhere_core.people.erasure import list_erasures, replay_erasures
from whowhere_core.people.protection import protect
from whowhere_core.people.tables import IndexedVideo, Protection
from whowhere_core.webhooks.tables import Endpoint, Message

_NEVER_ROLLED_BACK = {row.__table__ for row in (ApiKey, SignIn, AuditEntry, Endpoint, Message)}
"""A revoked key must stay revoked, and the log must still tell what happened since."""


class NotABackupError(InvalidInputError):
    code = "not_a_backup"


def read_receipt(backup: Path) -> Receipt:
    try:
        return Receipt.model_validate_json((backup / RECEIPT).read_bytes())
    except (OSError, ValidationError) as error:
        raise NotABackupError(f"{backup} is not a backup, or one that was cut short.") from error


def restore(context: ArchiveContext, backup: Path, witnesses: Iterable[Path] = ()) -> None:
    """Replace the archive's videos, people and places. If it is cut short, run it again.

    Who was erased or protected since is learnt from the archive itself, and from `witnesses`:
    the folders of newer backups or embedded archives.
    """
    with _copy_of(backup, context.settings.archive / "restoring") as folder:
        settings = embedded_at(context.settings, folder)
        with closing(ArchiveContext(settings, lambda _: context.quick)) as staged:
            migrate(staged.database)
            for witness in witnesses:
                with closing(Database(embedded_at(settings, witness))) as other, other.read() as s:
                    _hide_again(staged, s)
            with context.database.read() as session:
                _hide_again(staged, session)
            with context.database.write() as session:
                _hide_again(staged, session)  # Whoever was erased in the last minutes.
                gone = _replace(context, session, staged)
    for video_id in gone:
        context.files.video(video_id).clear()
    context.database.purge()
    transport(context).wake()


def is_witness(settings: ArchiveSettings, folder: Path) -> bool:
    """Whether it can say who was erased. The original may be damaged, which is why we are here."""
    settings = embedded_at(settings, folder)
    if settings.sqlite_path.exists():
        with suppress(DatabaseError), closing(Database(settings)) as other, other.read() as session:
            list_erasures(session)
            return True
    return False


@contextmanager
def _copy_of(backup: Path, folder: Path) -> Iterator[Path]:
    """Writable, even where the backup is not. One restore runs at a time."""
    with FileLock(folder.with_suffix(".lock")):
        shutil.rmtree(folder, ignore_errors=True)  # Left by one that was killed.
        try:
            for path in filter(Path.is_file, backup.rglob("*")):
                (copy := folder / path.relative_to(backup)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copyfile(path, copy)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _hide_again(staged: ArchiveContext, newer: Session) -> None:
    replay_erasures(staged, list_erasures(newer))
    spans = select(Protection.video_id, Protection.start_ms, Protection.end_ms)
    with staged.database.read() as session:
        lacking = set(newer.execute(spans)) - set(session.execute(spans))
    for span in lacking:
        with suppress(UnknownVideoError):
            protect(staged, *span)


def _replace(context: ArchiveContext, session: Session, staged: ArchiveContext) -> set[str]:
    """Gives the ids of the videos that the backup lacks."""
    before = {video.id: (video.revision, video.external_ids) for video in session.query(Video)}
    announced = {row.video_id: row.external_ids for row in session.query(IndexedVideo)}
    latest_change = session.scalar(select(func.max(IndexedVideo.change))) or 0
    session.expunge_all()
    with staged.database.read() as origin:
        _add_access(origin, session, is_new=not announced)
        tables = [table for table in all_tables().sorted_tables if table not in _NEVER_ROLLED_BACK]
        copy_tables(origin.connection(), session.connection(), tables)

    restored = session.scalars(select(Video)).all()
    for video in restored:
        video.revision = max(video.revision, before.get(video.id, (0,))[0])
    for video_id in announced.keys() - set(session.scalars(select(IndexedVideo.video_id))):
        external_ids = before[video_id][1] if video_id in before else announced[video_id]
        session.add(IndexedVideo(video_id=video_id, deleted=True, external_ids=external_ids))
    # Every video is announced again, past any cursor that a client can hold, even a lost archive's.
    session.execute(update(IndexedVideo).values(change=max(latest_change, time.time_ns() // 1000)))
    videos_changed(session, session.scalars(select(IndexedVideo.video_id)).all())

    # Last, since only the rows can be rolled back.
    for video in restored:
        _move_files(staged.files.video(video.id), context.files.video(video.id))
    for name in shared_folders(staged.files) | shared_folders(context.files):
        _move_files(staged.files.folder(name), context.files.folder(name))
    return before.keys() - {video.id for video in restored}


def _add_access(origin: Session, session: Session, *, is_new: bool) -> None:
    """What the backup knows and the archive does not, as on a new machine."""
    for key in origin.scalars(select(ApiKey)):
        if not session.get(ApiKey, key.id):
            session.merge(key)
    for endpoint in origin.scalars(select(Endpoint)) if is_new else ():
        session.merge(endpoint)
    older = select(*(column for column in AuditEntry.__table__.c if column.name != "id"))
    if first := session.scalar(select(func.min(AuditEntry.at))):
        older = older.where(AuditEntry.at < first)
    for rows in origin.execute(older).mappings().partitions(2000):
        session.add_all(AuditEntry(**row) for row in rows)
        session.flush()


def _move_files(source: Folder, target: Folder) -> None:
    keys = set(source)
    for key in set(target) - keys:
        del target[key]
    for key in keys:
        target.move_in(key, Path(source.location(key)))
