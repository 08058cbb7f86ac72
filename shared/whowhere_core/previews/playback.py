"""How a browser is to play a video. A preview is made a piece at a time, and is never stored."""

import os

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.videos import get_video
from whowhere_core.errors import NotFoundError
from whowhere_core.jobs.decoders import Decoders
from whowhere_core.jobs.fingerprint import checked_source
from whowhere_core.time import Span
from whowhere_core.values import Record
from whowhere_core.video import Source, VideoInfo

PIECE_MS = 3200
"""A whole number of AAC frames."""
PREVIEW_TYPE = 'video/mp4; codecs="avc1.42c01f, mp4a.40.2"'
MAKERS = max(2, (os.cpu_count() or 1) // 2)

_MEDIA_TYPES = {"mov": "video/mp4", "matroska": "video/webm"}
_BROWSER_CODECS = {"h264", "vp8", "vp9", "av1", "aac", "mp3", "opus", "vorbis", "flac", None}
_makers = Decoders("whowhere_core.previews.maker", MAKERS)


class Playback(Record):
    source_url: str | None
    """The file itself. Null where a browser would not play it, or would play the wrong sound."""
    preview_url: str
    """Add `/0`, `/1` and so on for its pieces, which Media Source Extensions join."""
    preview_type: str = PREVIEW_TYPE
    piece_ms: int = PIECE_MS


class NoSuchPieceError(NotFoundError):
    code = "unknown_piece"


class RemoteSourceError(NotFoundError):
    code = "remote_source"


def playback(context: ArchiveContext, video_id: str) -> Playback:
    source, info = _open(context, video_id)
    is_playable = (
        _is_local(source)
        and info.container in _MEDIA_TYPES
        and {info.video_codec, info.audio_codec} <= _BROWSER_CODECS
        and (source.audio_tracks or info.audio_tracks or [1]) == [1]
    )
    address = f"/videos/{video_id}"
    source_url = f"{address}/source" if is_playable else None
    return Playback(source_url=source_url, preview_url=f"{address}/preview")


def source_file(context: ArchiveContext, video_id: str) -> tuple[str, str]:
    """Its path and its media type."""
    source, info = _open(context, video_id)
    if not _is_local(source):
        raise RemoteSourceError(f"{source.filename} is on S3. Read it there, or play its preview.")
    return source.location, _MEDIA_TYPES.get(info.container or "", "application/octet-stream")


def preview_piece(context: ArchiveContext, video_id: str, number: int) -> bytes:
    source, info = _open(context, video_id)
    start_ms, duration_ms = number * PIECE_MS, info.duration_ms or 0
    if start_ms >= duration_ms:
        raise NoSuchPieceError(f"{source.filename} ends before piece {number}.")
    span = Span(start_ms=start_ms, end_ms=min(start_ms + PIECE_MS, duration_ms))
    piece: bytes = _makers.ask(source, video_id, duration_ms, span)
    return piece


def _open(context: ArchiveContext, video_id: str) -> tuple[Source, VideoInfo]:
    with context.database.read() as session:
        video = get_video(session, video_id)
    return checked_source(context, video), video.info


def _is_local(source: Source) -> bool:
    return not source.location.startswith("s3://")
