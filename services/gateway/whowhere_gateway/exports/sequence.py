"""An edit: the one shape from which OpenTimelineIO, EDLs and marker lists are written."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from typing import Literal, NamedTuple, Self

from whowhere_core.time import Span, Timeline, bridge_gaps
from whowhere_core.timecode import Timecodes
from whowhere_gateway.exports.material import Footage, IdentifiedVideo, Selection

MAX_EVENTS = 999
_MAX_HOURS = 22
"""A sequence starts at 01:00:00:00, and its timecode must not pass midnight."""


class Marker(NamedTuple):
    frames: range
    name: str
    note: str = ""
    colour: Literal["red", "green", "blue"] = "red"

    @property
    def text(self) -> str:
        return f"{self.name} ({self.note})" if self.note else self.name


class Clip(NamedTuple):
    """Frames, its markers' too, are the source's own, counted from midnight."""

    footage: Footage
    frames: range
    markers: list[Marker]


@dataclass(frozen=True)
class Sequence:
    name: str
    clips: list[Clip]
    keeps_source_timecode: bool = False

    @classmethod
    def of_video(cls, video: IdentifiedVideo) -> Self:
        """The whole video as one clip, marked where a named person or place is seen."""
        footage, identification = video.footage, video.identification
        markers = [
            Marker(footage.frames(seen), person.name, person.role or "")
            for person in identification.people
            if person.name
            for seen in person.appearances
        ]
        markers += [Marker(footage.frames(span), name, "", "blue") for name, span in video.places()]
        markers.sort(key=lambda marker: marker.frames.start)
        length_ms = max([footage.info.duration_ms or 1, *(s.end_ms for s in identification.shots)])
        clip = Clip(footage, footage.frames(Span(start_ms=0, end_ms=length_ms)), markers)
        return cls(footage.title or footage.filename, [clip], keeps_source_timecode=True)

    @classmethod
    def of_selection(cls, selection: Selection) -> Self:
        """Hits that touch once they have handles make one clip, placed as the first of them was."""
        ranks: dict[str, dict[Span, int]] = defaultdict(dict)
        for rank, hit in enumerate(selection.hits):
            ranks[hit.footage.video_id].setdefault(_plain(hit.span), rank)
        clips: dict[int, Clip] = {}
        for rank_of in ranks.values():
            timeline = Timeline(rank_of)
            for joined in bridge_gaps(rank_of, max_gap_ms=2 * selection.handles_ms):
                members = [rank_of[span] for span in timeline.during(joined)]
                clips[min(members)] = _clip(selection, joined, members)
        return cls(selection.name, [clips[rank] for rank in sorted(clips)])

    @property
    def timecodes(self) -> Timecodes:
        """The record side's, at the rate of the first clip."""
        if not self.clips:
            return Timecodes(Fraction(25), "01:00:00:00")
        source = self.clips[0].footage.timecodes
        if self.keeps_source_timecode:
            return source
        return Timecodes(source.rate, "01:00:00;00" if source.drop_frame else "01:00:00:00")

    def recorded(self) -> Iterator[tuple[int, Clip]]:
        """Each clip after the record frame at which it starts. For a sequence of one rate."""
        lengths = (len(clip.frames) for clip in self.clips)
        starts = accumulate(lengths, initial=self.timecodes.first_frame)
        return zip(starts, self.clips, strict=False)

    def parts(self) -> list[Self]:
        """Split into lists that each have one kind of timecode and fit an EDL."""
        kinds: dict[tuple[Fraction, bool], list[list[Clip]]] = defaultdict(lambda: [[]])
        for clip in self.clips:
            timecodes = clip.footage.timecodes
            lists = kinds[timecodes.rate, timecodes.drop_frame]
            frames = sum(len(other.frames) for other in (*lists[-1], clip))
            too_long = lists[-1] and frames > _MAX_HOURS * 3600 * timecodes.rate
            if too_long or len(lists[-1]) == MAX_EVENTS:
                lists.append([])
            lists[-1].append(clip)
        parts = [replace(self, clips=clips) for lists in kinds.values() for clips in lists]
        return parts or [self]


def _plain(span: Span) -> Span:
    return Span(start_ms=span.start_ms, end_ms=span.end_ms)


def _clip(selection: Selection, joined: Span, members: list[int]) -> Clip:
    hits = [selection.hits[rank] for rank in members]
    footage = hits[0].footage
    last_ms = max(footage.info.duration_ms or 0, joined.end_ms)
    handled = Span(
        start_ms=max(0, joined.start_ms - selection.handles_ms),
        end_ms=min(last_ms, joined.end_ms + selection.handles_ms),
    )
    markers = [
        Marker(
            footage.frames(hit.span),
            selection.name,
            "" if hit.score is None else f"score {hit.score:.2f}",
            "green",
        )
        for hit in hits
    ]
    return Clip(footage, footage.frames(handled), markers)
