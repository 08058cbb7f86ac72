"""Keeping all that is derived from a video in step with it."""

from importlib import import_module
from typing import Any

from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import now
from whowhere_core.archive.tables import Video
from whowhere_core.evidence.document import Evidence
from whowhere_core.identification import Identification


def _hooks(name: str) -> list[Any]:
    found = []
    for package in ("places", "people"):
        try:
            module = import_module(f"whowhere_core.{package}.indexing")
        except ModuleNotFoundError:
            continue
        found += [getattr(module, name)] if hasattr(module, name) else []
    return found


def index_video(
    context: ArchiveContext,
    session: Session,
    video: Video,
    evidence: Evidence,
    identification: Identification,
) -> None:
    """Make the video searchable, in place of what it was before."""
    for scrub in _hooks("scrub"):
        evidence, identification = scrub(context, session, video, evidence, identification)
    # The timecode may have been changed since the analysis began.
    measured = identification.video.model_dump(exclude_none=True)
    video.info_json = video.info_json | measured | video.given_info
    video.models = dict(evidence.models.items())
    video.indexed_at = now()
    session.flush()
    for index in _hooks("index_video"):
        index(context, session, video, evidence, identification)
    session.flush()
    # Files are not rolled back, so they come after all that may fail.
    context.files.save_evidence(video.id, evidence)
    drop_stray_pictures(context, video, evidence)


def drop_stray_pictures(
    context: ArchiveContext, video: Video, evidence: Evidence | None = None
) -> None:
    """Keep only those that its stored evidence names, since an erasure finds no others."""
    pictures = context.files.pictures(video.id)
    strays = set(pictures)
    if strays and video.indexed_at:
        evidence = evidence or context.files.evidence(video.id)
        strays -= {keyframe.picture for keyframe in evidence.keyframes or ()}
        strays -= {track.portrait for track in evidence.face_tracks or ()}
    for key in strays:
        pictures.pop(key, None)


def video_changed(context: ArchiveContext, session: Session, video: Video) -> None:
    for changed in _hooks("video_changed"):
        changed(context, session, video)


def remove_video(context: ArchiveContext, session: Session, video: Video) -> None:
    for remove in _hooks("remove_video"):
        remove(context, session, video)
