"""An archive has one profile, which never changes by itself."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from whowhere_core.archive.tables import Property, Video
from whowhere_core.errors import ConflictError
from whowhere_core.settings import Profile

_PROFILE = "profile"
_NOTICE = "fallback_notice"
_TRIAL_VIDEOS = 50


class ProfileUnconfirmedError(ConflictError):
    code = "profile_unconfirmed"


def has_profile(session: Session) -> bool:
    return session.get(Property, _PROFILE) is not None


def stored_profile(session: Session) -> Profile:
    return Profile(session.get_one(Property, _PROFILE).value)


def fallback_notice(session: Session) -> str | None:
    """Why the archive is `classic` though nobody chose that. None once someone has."""
    row = session.get(Property, _NOTICE)
    return row.value or None if row else None


def set_profile(session: Session, profile: Profile, notice: str | None = None) -> None:
    session.merge(Property(name=_PROFILE, value=profile))
    session.merge(Property(name=_NOTICE, value=notice or ""))


def check_ingest(session: Session, *, bulk: bool) -> None:
    """Converting means decoding everything again, so a fallback must not grow unnoticed."""
    if not fallback_notice(session):
        return
    if bulk or session.scalars(select(func.count(Video.id))).one() >= _TRIAL_VIDEOS:
        raise ProfileUnconfirmedError(
            "This archive fell back to the classic profile, so it takes no bulk ingest yet. Get "
            "the standard models and run `whowhere reindex --profile standard`, or keep it with "
            "`whowhere reindex --profile classic`."
        )
