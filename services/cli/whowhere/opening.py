"""Opening an archive, with the services bound to it."""

import logging
from os import PathLike
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from whowhere.loaded import engine_for
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.profile import fallback_notice, has_profile, set_profile, stored_profile
from whowhere_core.archive.schema import migrate
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.engine import QuickWork
from whowhere_core.errors import ConflictError, InvalidInputError, NotFoundError, UnavailableError
from whowhere_core.extras import import_extra
from whowhere_core.models.files import ModelUnavailableError, fetch
from whowhere_core.settings import Profile

log = logging.getLogger(__name__)


class ProfileMismatchError(ConflictError):
    code = "profile_mismatch"


def settings_for(
    directory: str | PathLike[str] | None = None, profile: Profile | str | None = None
) -> ArchiveSettings:
    """The environment's settings, under what the caller gave."""
    settings = ArchiveSettings()
    folder = Path(directory or settings.archive).expanduser().resolve()
    chosen = Profile(profile) if profile else settings.profile
    return settings.model_copy(update={"archive": folder, "profile": chosen})


def distributed_settings() -> ArchiveSettings:
    settings = settings_for()
    if not (settings.database_url and settings.redis_url):
        raise InvalidInputError(
            "Set WHOWHERE_DATABASE_URL and WHOWHERE_REDIS_URL, or use `whowhere serve`."
        )
    import_extra("celery", "distributed")
    return settings


def bind(settings: ArchiveSettings) -> ArchiveContext:
    """A context whose quick work runs here, or on the `quick` worker when there is Redis."""

    def bind_quick(profile: Profile) -> QuickWork:
        if not settings.redis_url:
            return engine_for(profile)
        from whowhere_core.jobs.remote import RemoteQuickWork

        return RemoteQuickWork(context, profile)

    context = ArchiveContext(settings, bind_quick)
    return context


def open_archive(settings: ArchiveSettings, *, create: bool = True) -> ArchiveContext:
    """Brings its tables up to date. A new archive gets its profile here, once."""
    if not (create or settings.database_url or settings.sqlite_path.exists()):
        raise NotFoundError(f"There is no archive in {settings.archive}. Name one with --archive.")
    context = bind(settings)
    try:
        migrate(context.database)
    except DatabaseError as error:
        reason = str(error.orig).splitlines()[0]
        raise UnavailableError(f"The archive's database cannot be opened: {reason}") from error
    with context.database.read() as session:
        is_new = not has_profile(session)
    if is_new:
        from whowhere.engine import choose_profile

        profile, notice = choose_profile(settings.profile)
        with context.database.write() as session:
            if not has_profile(session):
                set_profile(session, profile, notice)
                if notice:
                    log.warning(notice)
    if settings.profile:
        _confirm(context, settings.profile)
    return context


def check_models(profile: Profile) -> None:
    """An archive never falls back by itself: its new results would not match its old ones."""
    if profile == Profile.STANDARD:
        from whowhere.engine import STANDARD_MODELS

        try:
            for model in STANDARD_MODELS:
                fetch(model)
        except ModelUnavailableError as error:
            raise ModelUnavailableError(
                f"The archive needs the standard profile's models. {error} Or run "
                "`whowhere reindex --profile classic`."
            ) from error


def _confirm(context: ArchiveContext, asked: Profile) -> None:
    with context.database.read() as session:
        profile, fell_back = stored_profile(session), fallback_notice(session)
    if asked != profile:
        raise ProfileMismatchError(
            f"This archive has the {profile} profile, and {asked} was asked for. Convert it with "
            f"`whowhere reindex --profile {asked}`, or leave the profile unset."
        )
    if fell_back:
        with context.database.write() as session:
            set_profile(session, profile)
