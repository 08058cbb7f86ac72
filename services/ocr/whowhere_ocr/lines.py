"""Finding lines of text as they appear, following them, and reading each a few times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil

from whowhere_core.evidence.text import ScreenText
from whowhere_core.media.frame import Frame
from whowhere_core.values import Box, Pixels
from whowhere_ocr.edges import Imprint, StillEdges
from whowhere_ocr.paddle import DETECTOR_STRIDE, LINE_HEIGHT, LineDetector
from whowhere_ocr.voting import Reading, vote

Reader = Callable[[Sequence[Pixels]], list[Reading]]

_SAMPLE_MS = 200
_DETECTOR_ZOOM = 1.25
_MARGIN = 8
"""Pixels of the edge map that the detector sees around a region."""
_REREAD_MS = 600
_STRETCHES = (1.0, 1.35, 1.15)
"""How much wider than life a line is drawn for each reading. Narrow type loses its spaces."""
_LEGIBLE = 0.75


@dataclass(slots=True)
class _Track:
    box: Box
    imprint: Imprint
    start_ms: int
    seen_ms: int
    read_ms: int = 0
    looks: int = 0
    readings: list[Reading] = field(default_factory=list)

    def wants_reading(self, time_ms: int) -> bool:
        if not self.looks:
            return True
        if self.looks == len(_STRETCHES) or time_ms < self.read_ms + _REREAD_MS:
            return False
        if self.looks > 1:
            return len({reading.text for reading in self.readings}) > 1
        return any(
            len(reading.text) > 5 and reading.certainty > 0.6 and min(reading.certainties) < 0.9
            for reading in self.readings
        )


class LineTracker:
    """One pass over one video."""

    def __init__(self, detector: LineDetector, readers: Sequence[Reader]) -> None:
        self._detector, self._readers = detector, readers
        self._edges: StillEdges | None = None
        self._sampled: Frame | None = None
        self._next_ms = 0
        self._tracks: list[_Track] = []
        self._lines: list[ScreenText] = []

    def see(self, frame: Frame) -> None:
        if frame.time_ms < self._next_ms:
            return
        self._next_ms = frame.time_ms + _SAMPLE_MS - 10
        if self._edges is None:
            self._edges = StillEdges(frame.size)
        self._sampled = frame
        self._edges.add(frame)
        self._follow(self._edges, frame.time_ms)
        if self._edges.is_ready:
            self._look(self._edges, frame)

    def finish(self, end_ms: int) -> list[ScreenText]:
        if self._edges and self._sampled and not self._edges.is_ready:
            self._look(self._edges, self._sampled)
        for track in self._tracks:
            self._close(track, end_ms)
        return sorted(self._lines, key=lambda line: (line.start_ms, line.box.top, line.box.left))

    def _follow(self, edges: StillEdges, time_ms: int) -> None:
        for track in list(self._tracks):
            if track.imprint.shows_in(edges.samples[-1][1]):
                track.seen_ms = time_ms
            else:
                self._tracks.remove(track)
                self._close(track, (track.seen_ms + time_ms + 1) // 2)
                edges.forget(track.box)

    def _close(self, track: _Track, end_ms: int) -> None:
        reading = vote(track.readings)
        if reading.certainty >= _LEGIBLE and len(reading.text) > 1:
            box = track.box.clipped()
            self._lines.append(
                ScreenText(start_ms=track.start_ms, end_ms=end_ms, text=reading.text, box=box)
            )

    def _look(self, edges: StillEdges, frame: Frame) -> None:
        regions = edges.new_regions()
        for crop in _crops(regions, edges.size):
            for box in self._detect(frame, crop, edges.size):
                self._open(edges, box)
        for region in regions:
            edges.mark_known(region)
        if due := [track for track in self._tracks if track.wants_reading(frame.time_ms)]:
            self._read(frame, due)

    def _detect(self, frame: Frame, crop: Box, size: tuple[int, int]) -> list[Box]:
        width, height = (
            ceil(share * side * _DETECTOR_ZOOM / DETECTOR_STRIDE) * DETECTOR_STRIDE
            for share, side in zip((crop.width, crop.height), size, strict=True)
        )
        across, down = width / _DETECTOR_ZOOM / size[0], height / _DETECTOR_ZOOM / size[1]
        x, y = crop.centre[0] - across / 2, crop.centre[1] - down / 2
        picture = frame.bgr((width, height), Box(x, y, x + across, y + down), still=True)
        return [
            Box(x + left * across, y + top * down, x + right * across, y + bottom * down)
            for left, top, right, bottom in self._detector.find(picture)
            if top > -0.04 and bottom < 1.04
        ]

    def _open(self, edges: StillEdges, box: Box) -> None:
        if any(track.box.shared_area(box) > 0.6 * box.area for track in self._tracks):
            return
        if (imprint := edges.imprint(box)) is None:
            return
        now_ms = start_ms = edges.samples[-1][0]
        for time_ms, strengths in reversed(edges.samples):
            if not imprint.shows_in(strengths):
                start_ms = (start_ms + time_ms) // 2
                break
            start_ms = time_ms
        self._tracks.append(_Track(box, imprint, start_ms, now_ms))
        edges.mark_known(box)

    def _read(self, frame: Frame, tracks: list[_Track]) -> None:
        pictures = []
        for track in tracks:
            shape = track.box.width * frame.size[0] / (track.box.height * frame.size[1])
            width = ceil(shape * _STRETCHES[track.looks] * LINE_HEIGHT / 8) * 8
            pictures.append(frame.bgr((width, LINE_HEIGHT), track.box, still=True))
            track.looks, track.read_ms = track.looks + 1, frame.time_ms
        for read in self._readers:
            for track, reading in zip(tracks, read(pictures), strict=True):
                track.readings.append(reading)


def _crops(regions: list[Box], size: tuple[int, int]) -> list[Box]:
    """The regions with a margin, joined where they then meet."""
    x, y = _MARGIN / size[0], _MARGIN / size[1]
    waiting = [Box(box.left - x, box.top - y, box.right + x, box.bottom + y) for box in regions]
    crops: list[Box] = []
    while waiting:
        box = waiting.pop()
        if met := next((crop for crop in crops if crop.shared_area(box)), None):
            crops.remove(met)
            waiting.append(Box(*map(min, box[:2], met[:2]), *map(max, box[2:], met[2:])))
        else:
            crops.append(box)
    return crops
