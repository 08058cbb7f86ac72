"""Scenes in; a video file and its truth out. The same scenes always give the same bytes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import cv2
import numpy as np

from whowhere.demo.figures import OPENINGS
from whowhere.demo.scenes import Scene, Staging
from whowhere.demo.voices import talk
from whowhere_core.media.frame import Size
from whowhere_core.media.sound import SAMPLE_RATE
from whowhere_core.time import Span
from whowhere_core.values import Box, Floats, Pixels

DISSOLVE_MS = 600
"""A dissolve starts with its shot, and takes this long."""

_SPEECH_MARGIN_MS = 200
_CAPTION_MARGIN_MS = 400
_FLASH_MS = 80
_PER_MS = SAMPLE_RATE // 1000
_WIDE_OPEN_RMS = 0.14
_ROOM_TONE_RMS = 0.0008


@dataclass(frozen=True, slots=True)
class Shot:
    scene: Scene
    span: Span
    faces: dict[str, Box]
    """By name."""
    speech: Span | None
    caption: Span | None


@dataclass(frozen=True, slots=True)
class Programme:
    path: Path
    shots: list[Shot]

    @property
    def duration_ms(self) -> int:
        return self.shots[-1].span.end_ms

    def seen(self, name: str) -> list[Span]:
        return [shot.span for shot in self.shots if name in shot.faces]

    def heard(self, name: str) -> list[Span]:
        return [
            shot.speech
            for shot in self.shots
            if shot.speech and shot.scene.speaker and shot.scene.speaker.name == name
        ]


def compose(
    path: Path,
    scenes: Sequence[Scene],
    *,
    size: Size = (640, 360),
    rate: Fraction | int = 25,
    sound: bool = True,
    timecode: str | None = None,
    seed: int = 0,
) -> Programme:
    """H.264 and AAC, in the container that the suffix names. `seed` changes what is said."""
    rate = Fraction(rate)
    with av.open(path, "w", container_options={"fflags": "+bitexact"}) as container:
        if timecode:
            container.metadata["timecode"] = timecode
        options = {"preset": "ultrafast", "crf": "20", "g": "50", "threads": "1"}
        video = container.add_stream("libx264", rate, options, width=size[0], height=size[1])
        audio = container.add_stream("aac", SAMPLE_RATE, layout="mono") if sound else None
        shots: list[Shot] = []
        written, before = 0, None
        for number, scene in enumerate(scenes, seed):
            frames = range(written, written + max(1, round(scene.seconds * rate)))
            staging = Staging(scene, size)
            shot = _shot(scene, staging, *(round(n * 1000 / rate) for n in (written, frames.stop)))
            samples = _sound(shot, number)
            times_ms = [round(n * 1000 / rate) for n in frames]
            for picture in _pictures(shot, staging, times_ms, samples, before):
                planes = cast(Pixels, cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420))
                frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
                frame.pts, frame.time_base, written = written, 1 / rate, written + 1
                container.mux(video.encode(frame))
            if audio:
                piece = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
                piece.sample_rate, piece.pts = SAMPLE_RATE, shot.span.start_ms * _PER_MS
                container.mux(audio.encode(piece))
            shots.append(shot)
            before = picture
        container.mux(video.encode() + (audio.encode() if audio else []))
    return Programme(path, shots)


def _shot(scene: Scene, staging: Staging, start_ms: int, end_ms: int) -> Shot:
    def inside(margin_ms: int, delay_ms: int = 0) -> Span:
        margin_ms = min(margin_ms, (end_ms - start_ms) // 5)
        delay_ms = min(delay_ms, (end_ms - start_ms) // 5)
        return Span(start_ms=start_ms + margin_ms + delay_ms, end_ms=end_ms - margin_ms)

    speech = inside(_SPEECH_MARGIN_MS) if scene.speaker else None
    caption = inside(_CAPTION_MARGIN_MS, scene.dissolve * DISSOLVE_MS) if scene.caption else None
    return Shot(scene, inside(0), staging.faces, speech, caption)


def _sound(shot: Shot, seed: int) -> Floats:
    noise = np.random.default_rng(seed).normal(0, _ROOM_TONE_RMS, shot.span.duration_ms * _PER_MS)
    samples = noise.astype(np.float32)
    if shot.speech and shot.scene.speaker:
        words = talk(shot.scene.speaker.voice, shot.speech.duration_ms / 1000, seed)
        samples[(shot.speech.start_ms - shot.span.start_ms) * _PER_MS :][: len(words)] += words
    return samples


def _pictures(
    shot: Shot, staging: Staging, times_ms: list[int], samples: Floats, before: Pixels | None
) -> Iterator[Pixels]:
    for time_ms in times_ms:
        inside_ms = time_ms - shot.span.start_ms
        loudness = samples[max(0, inside_ms - 30) * _PER_MS : (inside_ms + 30) * _PER_MS].std()
        opening = min(OPENINGS, round(float(loudness) / _WIDE_OPEN_RMS * OPENINGS))
        captioned = bool(shot.caption and shot.caption.start_ms <= time_ms < shot.caption.end_ms)
        picture = staging.picture(time_ms / 1000, opening, captioned=captioned)
        if shot.scene.dissolve and before is not None and inside_ms < DISSOLVE_MS:
            share = inside_ms / DISSOLVE_MS
            cv2.addWeighted(picture, share, before, 1 - share, 0, picture)
        if shot.scene.flash and 0 <= time_ms - shot.span.middle_ms < _FLASH_MS:
            cv2.convertScaleAbs(picture, picture, 1.3, 110)
        yield picture
