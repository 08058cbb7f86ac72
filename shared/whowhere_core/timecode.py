"""SMPTE timecode for a moment in a video."""

import re
from fractions import Fraction

from timecode.timecode import Timecode

from whowhere_core.errors import InvalidInputError
from whowhere_core.video import VideoInfo

_PATTERN = re.compile(r"(\d\d):([0-5]\d):([0-5]\d)([:;.])(\d{2,3})", re.ASCII)
_DROP_FRAME_RATES = {"29.97": 2, "59.94": 4}
"""The frame numbers skipped in nine minutes out of ten. Some files round 30000/1001."""


class InvalidTimecodeError(InvalidInputError):
    code = "invalid_timecode"


def frame_at(time_ms: int, rate: Fraction) -> int:
    """Times are frames' own starts rounded to a millisecond, so the nearest frame is meant."""
    return round(time_ms * rate / 1000)


class Timecodes:
    """Counts frames from a start timecode. `;` in it means drop-frame."""

    def __init__(self, rate: Fraction, start: str | None = None) -> None:
        self.rate = rate
        parts = _PATTERN.fullmatch(start or "00:00:00:00")
        if not parts:
            raise InvalidTimecodeError(f"{start!r} is not a timecode such as 10:00:00:00.")
        hours, minutes, seconds, frames = map(int, parts.group(1, 2, 3, 5))
        rounded = f"{float(rate):.2f}"
        self.drop_frame = parts[4] != ":" and rounded in _DROP_FRAME_RATES
        self._nominal_rate = max(1, round(rate))
        drops_here = self.drop_frame and minutes % 10 and not seconds
        skipped = _DROP_FRAME_RATES[rounded] if drops_here else 0
        if hours > 23 or not skipped <= frames < self._nominal_rate:
            raise InvalidTimecodeError(
                f"There is no timecode {start} at {float(rate):.5g} frames a second."
            )
        self._counter = Timecode(rounded if self.drop_frame else self._nominal_rate)
        self.first_frame: int = self._counter.tc_to_frames(re.sub("[;.]", ":", parts[0])) - 1
        """The start timecode, in frames from midnight."""

    @classmethod
    def of(cls, video: VideoInfo) -> "Timecodes | None":
        """None where the frame rate is unknown."""
        return cls(video.rate, video.start_timecode) if video.rate else None

    def at(self, time_ms: int) -> str:
        return self.label(self.first_frame + frame_at(time_ms, self.rate))

    def label(self, frames_from_midnight: int) -> str:
        hours, minutes, seconds, frames = self._counter.frames_to_tc(frames_from_midnight + 1)
        return f"{hours:02}:{minutes:02}:{seconds:02}{';' if self.drop_frame else ':'}{frames:02}"


def is_timecode(text: str, rate: Fraction) -> bool:
    try:
        Timecodes(rate, text)
    except InvalidTimecodeError:
        return False
    return True
