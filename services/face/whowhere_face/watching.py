"""The face stage's pass over one video: it decides which frames are worth a model's time."""

from whowhere_core.evidence.document import Findings
from whowhere_core.evidence.faces import Shot
from whowhere_core.media.frame import Frame
from whowhere_core.time import Span
from whowhere_face.describing import TrackDescriber
from whowhere_face.detection import Detector
from whowhere_face.keyframes import KeyframeChooser
from whowhere_face.shots import LATENCY_MS, ShotDetector
from whowhere_face.tracking import Tracker

FINE_SIDE, COARSE_SIDE = 640, 320
_STEP_MS = 480
_FINE_STEP_MS = 1400
_SMALL_FACE_PX = 24
"""At the coarse size. A smaller face needs the fine one."""


class FacePass:
    def __init__(
        self,
        shots: ShotDetector,
        detector: Detector,
        tracker: Tracker,
        describer: TrackDescriber,
        keyframes: KeyframeChooser | None,
    ) -> None:
        self._cuts, self._detector, self._tracker = shots, detector, tracker
        self._describer, self._keyframes = describer, keyframes
        self._shots: list[Shot] = []
        self._shot_start_ms = 0
        self._detected_ms = self._fine_ms = -_FINE_STEP_MS
        self._has_small_face = False
        self._is_unsettled = True

    def see(self, frame: Frame) -> None:
        for boundary_ms in self._cuts.see(frame):
            self._close_shot(boundary_ms)
        now_ms, since_ms = frame.time_ms, frame.time_ms - self._detected_ms
        self._is_unsettled |= self._cuts.jumped
        is_due = since_ms >= _STEP_MS or self._cuts.jumped
        is_lost = self._tracker.follow(frame, now=is_due)
        if is_due or is_lost:
            self._detect(frame)
        if self._keyframes and (self._is_unsettled or self._keyframes.is_due(now_ms)):
            seen = [t for t in self._tracker.tracks if t.sightings[-1][0] >= self._fine_ms]
            boxes = [t.expected_box.clipped() for t in seen if t.broken_at_ms is None]
            self._keyframes.offer(frame, boxes)
        self._is_unsettled = False

    def finish(self, end_ms: int) -> Findings:
        for boundary_ms in [*self._cuts.finish(), end_ms]:
            self._close_shot(boundary_ms)
        return Findings(
            shots=self._shots,
            face_tracks=sorted(self._describer.described, key=lambda track: track.start_ms),
            keyframes=self._keyframes.keyframes if self._keyframes else None,
        )

    def _detect(self, frame: Frame) -> None:
        now_ms = self._detected_ms = frame.time_ms
        is_fine = (
            self._is_unsettled or self._has_small_face or now_ms - self._fine_ms >= _FINE_STEP_MS
        )
        faces = self._detector.detect(frame, FINE_SIDE if is_fine else COARSE_SIDE)
        if is_fine:
            self._fine_ms, height = now_ms, frame.fitted(COARSE_SIDE)[1]
            self._has_small_face = any(
                face.box.height * height < _SMALL_FACE_PX and face.score > 0.7 for face in faces
            )
        self._tracker.update(frame, faces)
        # Whatever is older than the last possible boundary is final, so a long shot holds little.
        if (settled_ms := now_ms - LATENCY_MS) > self._shot_start_ms:
            so_far = Span(start_ms=self._shot_start_ms, end_ms=settled_ms)
            self._describer.add(self._tracker.take_ended(settled_ms - 1000), so_far)
            if self._keyframes:
                self._keyframes.pass_time(so_far)

    def _close_shot(self, end_ms: int) -> None:
        if end_ms <= self._shot_start_ms:
            return
        span = Span(start_ms=self._shot_start_ms, end_ms=end_ms)
        self._shots.append(
            Shot(start_ms=span.start_ms, end_ms=end_ms, look=self._cuts.look_of(span))
        )
        self._describer.add(self._tracker.take_before(end_ms), span)
        if self._keyframes:
            self._keyframes.close(span)
        self._shot_start_ms = end_ms
