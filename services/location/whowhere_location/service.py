"""Describes the place in each shot, once for each camera position."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import cv2
import numpy as np

from whowhere_core.engine import Pictures
from whowhere_core.evidence.document import Findings
from whowhere_core.evidence.faces import Keyframe
from whowhere_core.evidence.places import Glimpse, Method, View
from whowhere_core.models.catalogue import DINOV2
from whowhere_core.models.files import can_fetch
from whowhere_core.places.settings import PlaceSettings
from whowhere_core.settings import Profile
from whowhere_core.time import Span, Timeline
from whowhere_core.values import Box, Pixels
from whowhere_location import textures
from whowhere_location.backdrop import Backdrop
from whowhere_location.dinov2 import Dinov2, GlobalDescriber
from whowhere_location.regions import RegionDescriber
from whowhere_location.threads import Cameras, SiftThreads
from whowhere_location.words import WordDescriber

_BATCH = 32
_MOST_FRAMES = 10


class Describer(Protocol):
    def describe_shots(self, shots: Sequence[Sequence[Backdrop]]) -> list[bytes]:
        """One descriptor for each shot, from all its frames."""

    def describe_example(self, example: Backdrop) -> bytes: ...


def _describer(method: Method) -> Describer:
    match method:
        case Method.REGIONS:
            return RegionDescriber(Dinov2().patch_vectors, colour_share=0.25)
        case Method.TEXTURES:
            return RegionDescriber(textures.patch_vectors, colour_share=0.5)
        case Method.WORDS:
            return WordDescriber()
        case Method.GLOBAL:
            return GlobalDescriber(Dinov2())


class LocationService:
    def __init__(self, profile: Profile, settings: PlaceSettings | None = None) -> None:
        """A place is not biometric, so both profiles use the best method that can be had."""
        self._settings = settings or PlaceSettings()
        choice: str = self._settings.place_method
        if choice == "auto":
            choice = Method.REGIONS if can_fetch(DINOV2) else Method.TEXTURES
        self._describers = {Method(name): _describer(Method(name)) for name in choice.split("+")}
        masking = "masked" if self._settings.place_masking else "whole"
        self.tag = f"{choice}/{masking}+{self._settings.place_threads}/1"

    def locate(self, faces: Findings, pictures: Pictures) -> Findings:
        views: list[dict[str, Any]] = []
        waiting: list[list[Backdrop]] = []
        use_sift = self._settings.place_threads == "sift"
        threads = SiftThreads() if use_sift else Cameras()
        for keyframes in _keyframes_by_shot(faces):
            frames, glimpses = self._read(keyframes, pictures)
            if not frames:
                continue
            thread = threads.recognise(frames[len(frames) // 2], len(views))
            if thread < len(views) and not use_sift:
                views[thread]["glimpses"] += glimpses
                continue
            clarity = max(frame.clarity for frame in frames)
            views.append({"glimpses": glimpses, "thread": thread, "clarity": clarity})
            waiting.append(frames)
            if len(waiting) == _BATCH:
                self._describe_last(views, waiting)
        self._describe_last(views, waiting)
        return Findings(views=[View(**view) for view in views])

    def describe(self, picture_bgr: Pixels, faces: list[Box]) -> View:
        """An example, which is described in more detail than a shot."""
        example = self._backdrop(picture_bgr, faces)
        return View(
            glimpses=[_glimpse(0, example.picture_bgr)],
            clarity=example.clarity,
            descriptors={
                name: it.describe_example(example) for name, it in self._describers.items()
            },
        )

    def _backdrop(self, picture_bgr: Pixels, faces: list[Box]) -> Backdrop:
        return Backdrop.of(picture_bgr, faces if self._settings.place_masking else [])

    def _read(
        self, keyframes: list[Keyframe], pictures: Pictures
    ) -> tuple[list[Backdrop], list[Glimpse]]:
        """An erasure may have removed a picture since the face stage stored it."""
        frames, glimpses = [], []
        for keyframe in keyframes:
            data = pictures.get(keyframe.picture)
            picture = (
                cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
            )
            if picture is not None:
                frames.append(self._backdrop(np.asarray(picture), keyframe.faces))
                glimpses.append(_glimpse(keyframe.time_ms, frames[-1].picture_bgr))
        return frames, glimpses

    def _describe_last(self, views: list[dict[str, Any]], waiting: list[list[Backdrop]]) -> None:
        for method, describer in self._describers.items():
            descriptors = describer.describe_shots(waiting)
            for view, descriptor in zip(reversed(views), reversed(descriptors), strict=False):
                view.setdefault("descriptors", {})[method] = descriptor
        waiting.clear()


def _keyframes_by_shot(faces: Findings) -> Iterator[list[Keyframe]]:
    """Of a very long shot, a few spread evenly over it."""
    keyframes = {keyframe.time_ms: keyframe for keyframe in faces.keyframes or []}
    moments = Timeline(Span(start_ms=time_ms, end_ms=time_ms + 1) for time_ms in keyframes)
    for shot in faces.shots or []:
        inside = [keyframes[moment.start_ms] for moment in moments.during(shot)]
        chosen = np.linspace(0, len(inside) - 1, min(len(inside), _MOST_FRAMES)).round()
        yield [inside[int(at)] for at in chosen]


def _glimpse(time_ms: int, picture_bgr: Pixels) -> Glimpse:
    grey = cv2.cvtColor(picture_bgr, cv2.COLOR_BGR2GRAY)
    counts = cv2.calcHist([grey], [0], None, [32], [0, 256])
    return Glimpse(
        time_ms=time_ms,
        colours=cv2.resize(picture_bgr, (12, 8), interpolation=cv2.INTER_AREA).tobytes(),
        luminance=(counts * (255 / counts.max())).round().astype(np.uint8).tobytes(),
    )
