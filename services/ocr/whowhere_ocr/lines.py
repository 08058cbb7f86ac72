"""Finding lines of text as they appear, following them, and reading each a few times."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil

from whowhere_core.evidence.text import ScreenText
from whowhere_core.media.frame import Frame, Size
from whowhere_core.values import Box, Pixels
from whowhere_ocr.boxes import around, continues, gap_between, in_one_row, joined
from whowhere_ocr.edges import STILL_SAMPLES, Imprint, StillEdges
from whowhere_ocr.mending import mended
from whowhere_ocr.paddle import DETECTOR_STRIDE, LINE_HEIGHT, LineDetector
from whowhere_ocr.proofing import proofread
from whowhere_ocr.voting import Reading, vote

Reader = Callable[[Sequence[Pixels]], list[Reading]]

_SAMPLE_MS = 200
_DETECTOR_ZOOM = 1.25
_MARGIN = 8
"""Pixels of the edge map that the detector sees around a region."""
_REREAD_MS, _GROWING_MS = 600, 1500
_LOOKS = ((1.0, 0.0), (1.35, 0.12), (1.1, 0.06))
"""For each reading, how much wider than life the line is drawn, and how much room is added above.

Narrow type loses its spaces, and capitals their accents.
"""
_WIDEST = 40 * LINE_HEIGHT
_LEGIBLE, _SURE = 0.75, 0.97
_PIXELS_A_MS, _PIXELS_IN_HAND = 100, 3_000_000
"""What the networks may be given. Beyond it, a busy picture is looked at less often."""
_BUSY_LOOK_MS = 1000
_CLOCK = re.compile(r"\D{0,6}\d\d?[:.]\d\d[:.][\d:.; ]*\D{0,4}")


@dataclass(slots=True)
class _Track:
    box: Box
    imprint: Imprint
    start_ms: int
    found_ms: int
    seen_ms: int
    read_at_ms: int | None = 0
    check_at_ms: int | None = None
    is_clock: bool = False
    """A clock or a burnt-in timecode is read once, and not at every tick."""
    looks: int = 0
    readings: list[Reading] = field(default_factory=list)

    def is_in_doubt(self) -> bool:
        if self.looks == 1:
            return any(min(reading.certainties, default=1) < _SURE for reading in self.readings)
        return self.looks < len(_LOOKS) and len({seen.text for seen in self.readings}) > 1


class LineTracker:
    """One pass over one video. A line is read again only if its text `matters`."""

    def __init__(
        self, detector: LineDetector, readers: Sequence[Reader], matters: Callable[[str], bool]
    ) -> None:
        self._detector, self._readers, self._matters = detector, readers, matters
        self._edges: StillEdges | None = None
        self._latest: Frame | None = None
        self._next_ms = self._looked_ms = 0
        self._allowance = _PIXELS_IN_HAND
        self._tracks: list[_Track] = []
        self._lines: list[ScreenText] = []

    def see(self, frame: Frame) -> None:
        if frame.time_ms >= self._next_ms:
            self._hold_until(frame.time_ms)
            self._sample(frame, frame.time_ms)
        self._latest = frame

    def finish(self, end_ms: int) -> list[ScreenText]:
        self._hold_until(end_ms)
        if self._edges and self._latest and not self._edges.is_ready:
            self._look(self._edges, self._latest)
        for track in self._tracks:
            self._close(track, end_ms)
        return mended(self._lines)

    def _hold_until(self, time_ms: int) -> None:
        """At a low or variable frame rate, one frame stands for several samples."""
        missed = range(self._next_ms, time_ms - _SAMPLE_MS // 2, _SAMPLE_MS)
        if missed and self._latest:
            for held_ms in sorted({*missed[:STILL_SAMPLES], missed[-1]}):
                self._sample(self._latest, held_ms)

    def _sample(self, frame: Frame, now_ms: int) -> None:
        self._next_ms = now_ms + _SAMPLE_MS - 10
        if self._edges is None:
            self._edges = StillEdges(frame.size)
        self._edges.add(frame, now_ms)
        self._follow(self._edges, now_ms)
        waited_ms = now_ms - self._looked_ms
        if self._edges.is_ready and (self._allowance > 0 or waited_ms >= _BUSY_LOOK_MS):
            earned = max(0, self._allowance) + waited_ms * _PIXELS_A_MS
            self._allowance, self._looked_ms = min(_PIXELS_IN_HAND, earned), now_ms
            self._look(self._edges, frame)

    def _follow(self, edges: StillEdges, time_ms: int) -> None:
        for track in list(self._tracks):
            if track.imprint.shows_in(edges.samples[-1][1]):
                track.seen_ms = time_ms
                if track.is_clock:
                    edges.mark_known(track.box)
            else:
                self._tracks.remove(track)
                self._close(track, (track.seen_ms + time_ms + 1) // 2)
                edges.note_change(track.box)

    def _close(self, track: _Track, end_ms: int) -> None:
        reading = vote(track.readings)
        if reading.certainty >= _LEGIBLE and len(reading.text) > 1:
            box = track.box.clipped()
            self._lines.append(
                ScreenText(start_ms=track.start_ms, end_ms=end_ms, text=proofread(reading), box=box)
            )

    def _look(self, edges: StillEdges, frame: Frame) -> None:
        for track in self._tracks:
            if track.check_at_ms is not None and track.check_at_ms <= self._looked_ms:
                # The last letter to be wiped on is too little to draw a look by itself.
                track.check_at_ms = None
                edges.forget(track.box)
        if regions := edges.new_regions():
            crops = joined((self._crop(region, edges.size) for region in regions), Box.shared_area)
            found = [box for crop in crops for box in self._detect(frame, crop, edges.size)]
            aspect = edges.size[0] / edges.size[1]
            for box in joined(found, lambda one, other: continues(one, other, aspect)):
                self._open(edges, box)
            for region in regions:
                edges.mark_known(region)
        if due := [
            track
            for track in self._tracks
            if track.read_at_ms is not None and track.read_at_ms <= self._looked_ms
        ]:
            self._read(frame, due)

    def _crop(self, region: Box, size: Size) -> Box:
        """The region with a margin, and with any line of which it may be a late part."""
        x, y = _MARGIN / size[0], _MARGIN / size[1]
        for track in self._tracks:
            level = region.top < track.box.centre[1] < region.bottom
            if level and gap_between(region, track.box) < 2 * x:
                region = around(region, track.box)
        return Box(region.left - 2 * x, region.top - y, region.right + 2 * x, region.bottom + y)

    def _detect(self, frame: Frame, crop: Box, size: Size, *, may_widen: bool = True) -> list[Box]:
        width, height = (
            ceil(share * side * _DETECTOR_ZOOM / DETECTOR_STRIDE) * DETECTOR_STRIDE
            for share, side in zip((crop.width, crop.height), size, strict=True)
        )
        across, down = width / _DETECTOR_ZOOM / size[0], height / _DETECTOR_ZOOM / size[1]
        x, y = crop.centre[0] - across / 2, crop.centre[1] - down / 2
        picture = frame.bgr((width, height), Box(x, y, x + across, y + down), still=True)
        self._allowance -= width * height
        lines = []
        for left, top, right, bottom in self._detector.find(picture):
            if top < -0.04 or bottom > 1.04:
                continue  # Only a sliver of it is in the crop.
            line = Box(x + left * across, y + top * down, x + right * across, y + bottom * down)
            cut_left, cut_right = left < 0.01 and x > 0, right > 0.99 and x + across < 1
            if (cut_left or cut_right) and may_widen:
                reach = line.height / 3
                wider = Box(
                    0 if cut_left else x,
                    line.top - reach,
                    1 if cut_right else x + across,
                    line.bottom + reach,
                )
                whole = self._detect(frame, wider, size, may_widen=False)
                lines += [other for other in whole if other.shared_area(line)]
            else:
                lines.append(line)
        return lines

    def _open(self, edges: StillEdges, box: Box) -> None:
        if any(_covers(track.box, box) for track in self._tracks):
            return
        if (imprint := edges.imprint(box)) is None:
            return
        now_ms = start_ms = edges.samples[-1][0]
        for time_ms, strengths in reversed(edges.samples):
            if not imprint.shows_in(strengths):
                start_ms = (start_ms + time_ms) // 2
                break
            start_ms = time_ms
        # Text that is wiped or typed on is first found in part.
        for part in [track for track in self._tracks if _is_part(track.box, box)]:
            self._tracks.remove(part)
            if now_ms - part.found_ms < _GROWING_MS:
                start_ms = min(start_ms, part.start_ms)
            else:
                self._close(part, start_ms)
        self._tracks.append(_Track(box, imprint, start_ms, now_ms, now_ms))
        edges.mark_known(box)

    def _read(self, frame: Frame, tracks: list[_Track]) -> None:
        pictures = []
        for track in tracks:
            stretch, headroom = _LOOKS[track.looks]
            left, top, right, bottom = track.box
            room = headroom * track.box.height
            box = Box(left, top - room, right, bottom + room / 2)
            shape = stretch * box.width * frame.size[0] / (box.height * frame.size[1])
            width = min(_WIDEST, ceil(shape * LINE_HEIGHT / 8) * 8)
            pictures.append(frame.bgr((width, LINE_HEIGHT), box, still=True))
            self._allowance -= 4 * width * LINE_HEIGHT  # A pixel costs more to read than to search.
        for read in self._readers:
            for track, reading in zip(tracks, read(pictures), strict=True):
                track.readings.append(reading)
        for track in tracks:
            track.looks += 1
            text, later_ms = vote(track.readings).text, self._looked_ms + _REREAD_MS
            if _CLOCK.fullmatch(text):
                track.is_clock = True
                track.imprint.loosen()
            matters = self._matters(text)
            track.read_at_ms = later_ms if matters and track.is_in_doubt() else None
            if matters and track.looks == 1:
                track.check_at_ms = later_ms


def _covers(known: Box, found: Box) -> bool:
    return known.shared_area(found) > 0.5 * found.area and not _is_part(known, found)


def _is_part(known: Box, found: Box) -> bool:
    is_longer = found.width - known.width > 0.25 * known.height
    return is_longer and in_one_row(known, found) and known.shared_area(found) > 0.6 * known.area
