"""What an export is made from."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from whowhere_core.identification import Identification
from whowhere_core.time import Span, bridge_gaps
from whowhere_core.timecode import Timecodes, frame_at
from whowhere_core.video import VideoInfo

_ASSUMED_RATE = Fraction(25)
"""For evidence from another tool, which may give none."""
_BREAKS_AND_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


@dataclass(frozen=True)
class Footage:
    """A video, as another system would find it."""

    video_id: str
    info: VideoInfo
    location: str | None = None
    """None for an upload, whose original is somewhere unknown."""
    external_ids: tuple[str, ...] = ()
    title: str | None = None
    aired_on: date | None = None

    @property
    def filename(self) -> str:
        return self.info.filename or self.video_id

    @property
    def external_id(self) -> str | None:
        return next(iter(self.external_ids), None)

    @property
    def url(self) -> str:
        """An upload's is its bare name, which an editor looks for beside the export."""
        if self.location and Path(self.location).is_absolute():
            return Path(self.location).as_uri()
        return quote(self.location, safe=":/") if self.location else quote(self.filename, safe="")

    @cached_property
    def timecodes(self) -> Timecodes:
        return Timecodes.of(self.info) or Timecodes(_ASSUMED_RATE)

    def frames(self, span: Span) -> range:
        """Counted from midnight, as its timecode is. Never empty."""
        first, rate = self.timecodes.first_frame, self.timecodes.rate
        start = frame_at(span.start_ms, rate)
        return range(first + start, first + max(start + 1, frame_at(span.end_ms, rate)))

    def in_and_out(self, span: Span) -> tuple[str, str]:
        frames = self.frames(span)
        return self.timecodes.label(frames.start), self.timecodes.label(frames.stop)


@dataclass(frozen=True)
class IdentifiedVideo:
    footage: Footage
    identification: Identification

    def places(self) -> list[tuple[str, Span]]:
        """Each stretch of shots whose likeliest place is one that has a name, in order."""
        shots: dict[str, list[Span]] = defaultdict(list)
        for shot in self.identification.shots:
            best = max(shot.locations or [], key=lambda place: place.confidence, default=None)
            if best and best.name:
                shots[best.name].append(shot)
        stretches = [
            (name, span) for name in shots for span in bridge_gaps(shots[name], max_gap_ms=0)
        ]
        return sorted(stretches, key=lambda stretch: stretch[1].start_ms)


class Hit(NamedTuple):
    footage: Footage
    span: Span
    score: float | None = None
    shot: int | None = None
    """Its place among the video's shots, from 0."""


@dataclass(frozen=True)
class Selection:
    """The shots that a search found, best first, or that someone chose."""

    name: str
    hits: list[Hit]
    handles_ms: int


def one_line(text: str) -> str:
    """Without the tabs, breaks and control characters that would end a field or a record."""
    return _BREAKS_AND_CONTROLS.sub(" ", text).strip()


def one_word(text: str) -> str:
    """For formats whose fields end at any space, and whose readers may honour quotes."""
    return re.sub(r'[\s"]+', "_", one_line(text)) or "_"
