"""Which video to read, and what its container says of it."""

from fractions import Fraction
from pathlib import Path
from typing import Self

from pydantic import Field

from whowhere_core.values import Record


class Source(Record):
    location: str
    """A local path, or an `s3://` address."""
    filename: str
    """What messages and results call it."""
    audio_tracks: list[int] | None = None
    """The sound tracks to mix, counted from 1. By default, the first that has sound."""
    program: int | None = None
    """The programme to read from a transport stream that holds several."""
    start_timecode: str | None = None
    """Replaces the file's own."""

    @classmethod
    def of(cls, path: str | Path) -> Self:
        return cls(location=str(path), filename=Path(path).name)


class VideoInfo(Record):
    """Evidence from another tool may give none of this."""

    filename: str | None = None
    duration_ms: int | None = None
    frame_rate: str | None = Field(None, pattern=r"^[1-9][0-9]*([/][1-9][0-9]*|[.][0-9]+)?$")
    """Frames, never fields, a second, as a fraction: `30000/1001`."""
    start_timecode: str | None = None
    """With `;` before the frames when it is drop-frame."""
    width: int | None = None
    """As displayed, in square pixels."""
    height: int | None = None
    container: str | None = None
    video_codec: str | None = None
    audio_codec: str | None = None
    audio_tracks: list[int] | None = None
    """The sound tracks that were heard, counted from 1."""
    program: int | None = None
    reel_name: str | None = None
    umid: str | None = None

    @property
    def rate(self) -> Fraction | None:
        return Fraction(self.frame_rate) if self.frame_rate else None
