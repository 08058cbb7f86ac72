"""Joining detections into tracks."""

from dataclasses import dataclass, field
from itertools import product

from whowhere_core.media.frame import Frame
from whowhere_core.values import Box
from whowhere_face.detection import Detection
from whowhere_face.lips import Activity, LipFollower, LipSample
from whowhere_face.portrait import Portrait

_LONGEST_MISS_MS = 1700
_LIP_STEP_MS = 65
_LIPS_FOLLOWED = 6
_SMALLEST_LIPS_PX = 24
_PORTRAITS_KEPT = 8


@dataclass
class Track:
    sightings: list[tuple[int, Detection]] = field(default_factory=list)
    portraits: list[Portrait] = field(default_factory=list)
    lips: list[LipSample] = field(default_factory=list)
    follower: LipFollower | None = None
    broken_at_ms: int | None = None
    """When something else took the face's place at a stroke."""
    took_over: bool = False
    """Whether this face came at such a stroke."""
    ran_in: bool = False
    runs_on: bool = False
    """Whether it was followed over the boundary at the start of its shot, and at the end."""

    def split_off(self, time_ms: int) -> "Track":
        """Remove and return all that came before that time."""
        early = Track(
            [seen for seen in self.sightings if seen[0] < time_ms],
            [portrait for portrait in self.portraits if portrait.time_ms < time_ms],
            [sample for sample in self.lips if sample.time_ms < time_ms],
            broken_at_ms=self.broken_at_ms,
            took_over=self.took_over,
            ran_in=self.ran_in,
            runs_on=self.sightings[-1][0] >= time_ms,
        )
        del self.sightings[: len(early.sightings)]
        del self.portraits[: len(early.portraits)]
        del self.lips[: len(early.lips)]
        self.ran_in = bool(early.sightings)
        self.took_over &= not self.ran_in
        return early

    @property
    def expected_box(self) -> Box:
        box = self.sightings[-1][1].box
        x, y = self.follower.moved if self.follower else (0, 0)
        return Box(box.left + x, box.top + y, box.right + x, box.bottom + y)

    def add(self, frame: Frame, face: Detection) -> None:
        self.sightings.append((frame.time_ms, face))
        self.portraits.append(Portrait.cut(frame, face))
        # The latest are all kept, because a shot boundary may yet be found among them.
        if len(self.portraits) > 2 * _PORTRAITS_KEPT:
            older = range(len(self.portraits) - _PORTRAITS_KEPT)
            del self.portraits[min(older, key=lambda at: self.portraits[at].quality)]


class Tracker:
    def __init__(self, activity: Activity | None = None) -> None:
        self._activity = activity
        self._followed_ms = 0
        self.tracks: list[Track] = []

    def follow(self, frame: Frame, *, now: bool) -> bool:
        """Measure the lips, if it is time to. Whether a face was lost."""
        if not now and frame.time_ms - self._followed_ms < _LIP_STEP_MS:
            return False
        self._followed_ms, lost = frame.time_ms, False
        for track in self.tracks:
            if track.follower:
                if sample := track.follower.follow(frame):
                    track.lips.append(sample)
                else:
                    track.follower, track.broken_at_ms, lost = None, frame.time_ms, True
        return lost

    def update(self, frame: Frame, faces: list[Detection]) -> None:
        live = [track for track in self.tracks if self._is_live(track, frame.time_ms)]
        overlaps = [
            (track.expected_box.iou(face.box), t, f)
            for (t, track), (f, face) in product(enumerate(live), enumerate(faces))
        ]
        vacated = [t.expected_box for t in self.tracks if t.broken_at_ms == frame.time_ms]
        track_of: dict[int, int] = {}
        for overlap, t, f in sorted(overlaps, reverse=True):
            if overlap > 0.25 and f not in track_of and t not in track_of.values():
                track_of[f] = t
        for rank, f in enumerate(sorted(range(len(faces)), key=lambda f: -faces[f].box.height)):
            face = faces[f]
            if f in track_of:
                track = live[track_of[f]]
            else:
                self.tracks.append(track := Track(took_over=any(map(face.box.iou, vacated))))
            track.add(frame, face)
            has_lips = rank < _LIPS_FOLLOWED and face.box.height * frame.size[1] > _SMALLEST_LIPS_PX
            track.follower = LipFollower(frame, face, self._activity) if has_lips else None
        for track in self.tracks:
            if not self._is_live(track, frame.time_ms):
                track.follower = None

    def take_before(self, time_ms: int) -> list[Track]:
        """Cut every track at a shot boundary, and hand over the earlier parts."""
        early = [track.split_off(time_ms) for track in self.tracks]
        self.tracks = [track for track in self.tracks if track.portraits]
        return [track for track in early if track.portraits]

    def take_ended(self, time_ms: int) -> list[Track]:
        """Hand over the tracks that were already over at that time."""
        ended = [track for track in self.tracks if track.sightings[-1][0] < time_ms]
        self.tracks = [track for track in self.tracks if track.sightings[-1][0] >= time_ms]
        return ended

    @staticmethod
    def _is_live(track: Track, time_ms: int) -> bool:
        return track.broken_at_ms is None and time_ms - track.sightings[-1][0] < _LONGEST_MISS_MS
