"""The search paper's face chain, on dlib: HOG, a correlation tracker both ways, and its ResNet."""

from collections import deque
from pathlib import Path
from threading import Lock

import dlib
import numpy as np

from whowhere_core.media.frame import Frame
from whowhere_core.models.files import ModelUnavailableError
from whowhere_core.settings import Settings
from whowhere_core.values import Box, Floats, Pixels, unit
from whowhere_face.detection import Detection, from_square
from whowhere_face.lips import Activity
from whowhere_face.portrait import Portrait
from whowhere_face.tracking import Track, Tracker

_SIDE = 960
"""HOG finds no face under 80 pixels, so it always gets a large picture."""
_LEAST_PEAK = 10
"""The correlation tracker's peak-to-sidelobe ratio, under which it has lost the face."""
_FRAMES_HELD = 30
_FEATURES, _KERNEL_WIDTH = 512, 0.41


class Hog:
    def __init__(self) -> None:
        self._detector, self._lock = dlib.get_frontal_face_detector(), Lock()

    def detect(self, frame: Frame, longest_side: int) -> list[Detection]:
        gray = _enlarged(frame)
        with self._lock:
            squares, margins, _ = self._detector.run(gray, 0)
        # Its square starts lower than a cascade's, at the brows.
        return [
            from_square(
                _box(square, gray, raised=0.1), float(np.interp(margin, (0, 0.8), (0.75, 0.93)))
            )
            for square, margin in zip(squares, margins, strict=True)
        ]


class ResNet:
    def __init__(self) -> None:
        self._landmarks = dlib.shape_predictor(_model_file("shape_predictor_5_face_landmarks.dat"))
        self._model = dlib.face_recognition_model_v1(
            _model_file("dlib_face_recognition_resnet_model_v1.dat")
        )
        self._lock = Lock()
        self._waves = np.random.RandomState(0).normal(0, 1 / _KERNEL_WIDTH, (128, _FEATURES // 2))

    def embed(self, portraits: list[Portrait]) -> Floats:
        """Random Fourier features turn dlib's distances into the cosines that the rest expects.

        A distance of 0.52, within its threshold of 0.6 for one person, becomes even odds.
        """
        vectors = []
        for portrait in portraits:
            rgb = np.ascontiguousarray(portrait.picture_bgr[..., ::-1])
            landmarks = self._landmarks(rgb, dlib.rectangle(30, 38, 130, 138))
            with self._lock:
                vectors.append(np.array(self._model.compute_face_descriptor(rgb, landmarks)))
        phases = np.array(vectors) @ self._waves
        return unit(np.hstack([np.cos(phases), np.sin(phases)]).astype(np.float32))


class CorrelationTracker(Tracker):
    """Follows each face on every frame: forwards from a detection, and backwards from its first."""

    def __init__(self, activity: Activity | None = None) -> None:
        super().__init__(activity)
        self._since_detection: deque[tuple[int, Pixels]] = deque(maxlen=_FRAMES_HELD)
        self._followed: list[tuple[Track, _Followed]] = []

    def follow(self, frame: Frame, *, now: bool) -> bool:
        self._since_detection.append((frame.time_ms, gray := _enlarged(frame)))
        moved = [(track, followed, followed.step(gray)) for track, followed in self._followed]
        self._followed = [(track, followed) for track, followed, face in moved if face]
        for track, _, face in moved:
            if face and not now and track.sightings and track.broken_at_ms is None:
                track.sightings.append((frame.time_ms, face))
        return super().follow(frame, now=now)

    def update(self, frame: Frame, faces: list[Detection]) -> None:
        super().update(frame, faces)
        *earlier, (_, gray) = self._since_detection
        self._since_detection.clear()
        for track in self.tracks:
            time_ms, face = track.sightings[-1]
            if time_ms == frame.time_ms and any(face is found for found in faces):
                self._followed = [pair for pair in self._followed if pair[0] is not track]
                self._followed.append((track, _Followed(gray, face)))
                if len(track.sightings) == 1 and not track.took_over:
                    _trace_back(track, _Followed(gray, face), earlier)


class _Followed:
    def __init__(self, gray: Pixels, face: Detection) -> None:
        self._face, self._tracker = face, dlib.correlation_tracker()
        self._tracker.start_track(
            gray, dlib.drectangle(*np.multiply(face.box, gray.shape[::-1] * 2))
        )

    def step(self, gray: Pixels) -> Detection | None:
        if self._tracker.update(gray) < _LEAST_PEAK:
            return None
        return Detection(
            _box(self._tracker.get_position(), gray), self._face.score, self._face.landmarks
        )


def _trace_back(track: Track, followed: _Followed, earlier: list[tuple[int, Pixels]]) -> None:
    for time_ms, gray in reversed(earlier):
        if (face := followed.step(gray)) is None:
            return
        track.sightings.insert(0, (time_ms, face))


def _enlarged(frame: Frame) -> Pixels:
    scale = _SIDE / max(frame.size)
    return frame.gray((round(frame.size[0] * scale), round(frame.size[1] * scale)))


def _box(found: "dlib.rectangle", gray: Pixels, raised: float = 0) -> Box:
    (height, width), up = gray.shape, raised * found.height()
    return Box(
        found.left() / width,
        (found.top() - up) / height,
        found.right() / width,
        (found.bottom() - up) / height,
    )


def _model_file(filename: str) -> str:
    path = Path(Settings().models_dir or "", filename)
    if not (Settings().models_dir and path.is_file()):
        raise ModelUnavailableError(
            f"The dlib face chain needs {filename}. Get it from "
            "https://github.com/davisking/dlib-models, unpack it, "
            "and set WHOWHERE_MODELS_DIR to its folder."
        )
    return str(path)
