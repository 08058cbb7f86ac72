"""The picture, as a stream of frames."""

import os
from collections.abc import Iterator
from fractions import Fraction
from typing import cast

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from whowhere_core.media.container import MAX_PIXELS, Media, UnreadableVideoError, check_length
from whowhere_core.media.frame import Frame, Size
from whowhere_core.media.packets import read_packets
from whowhere_core.time import Span, bridge_gaps, clock_time
from whowhere_core.values import Pixels

_PLANAR_8_BIT = {f"yuv{j}{kind}p" for j in ("", "j") for kind in (410, 411, 420, 422, 440, 444)}
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


def frame_rate(stream: av.VideoStream) -> Fraction:
    """Frames a second. Interlaced H.264 often declares its fields instead."""
    guessed, average = stream.guessed_rate, stream.average_rate
    if guessed and average and (guessed > 120 or abs(guessed / average - 2) < 0.01):
        return average
    return guessed or average or Fraction(25)


def _pixels_of(plane: VideoPlane) -> Pixels:
    """A view, not a copy."""
    shape, strides = (plane.height, plane.width), (plane.line_size, 1)
    return np.ndarray(shape, np.uint8, cast(memoryview, plane), strides=strides)


class PictureReader:
    """Iterate once. `end_ms`, `fraction_read` and `warnings` describe what has been read."""

    def __init__(self, media: Media) -> None:
        self._media = media
        self._frame_s = float(1 / frame_rate(media.picture))
        self._reformatter = VideoReformatter()
        self._damage: list[Span] = []
        self._turn: int | None = None
        self._first_shape: tuple[Size, Fraction] | None = None
        self.end_ms = 0
        self.fraction_read = 0.0

    @property
    def warnings(self) -> list[str]:
        return [
            f"{self._media.source.filename} is damaged near {clock_time(span.start_ms)}; "
            "the rest was analysed."
            for span in bridge_gaps(self._damage, max_gap_ms=30_000)
        ]

    def __iter__(self) -> Iterator[Frame]:
        tick_s = float(self._media.picture.time_base or 0)
        time_s, time_ms = -self._frame_s, -1
        for decoded in self._decode():
            stamp = decoded.best_effort_timestamp
            time_s = time_s + self._frame_s if stamp is None else stamp * tick_s
            if round(time_s * 1000) <= time_ms:
                continue  # A player would not show it either.
            time_ms = round(time_s * 1000)
            check_length(self._media.source, time_ms)
            length_s = decoded.duration * tick_s or self._frame_s
            self.end_ms = max(time_ms + 1, round((time_s + length_s) * 1000))
            if decoded.is_corrupt:
                self._note_damage()
            yield self._frame(decoded, time_ms)
        if not self.end_ms:
            name = self._media.source.filename
            raise UnreadableVideoError(f"{name} is damaged: none of its frames can be decoded.")

    def _decode(self) -> Iterator[av.VideoFrame]:
        codec = self._media.picture.codec_context
        codec.options = {"max_pixels": str(MAX_PIXELS)}
        # With few cores the analysers fill the others, and threads would only add their overhead.
        codec.thread_count = min(8, max(1, (os.cpu_count() or 1) // 2))
        codec.thread_type = "AUTO"
        for packet in read_packets(self._media, self._media.picture):
            if packet.pos:
                self.fraction_read = packet.pos / self._media.size_bytes
            if packet.is_corrupt:
                self._note_damage()
            try:
                yield from codec.decode(packet if packet.size else None)
            except av.FFmpegError:
                self._note_damage()

    def _note_damage(self) -> None:
        # A capture that starts between keyframes is not damaged.
        if self.end_ms and not (self._damage and self.end_ms - self._damage[-1].start_ms < 1000):
            self._damage.append(Span(start_ms=self.end_ms, end_ms=self.end_ms + 1))

    def _frame(self, decoded: av.VideoFrame, time_ms: int) -> Frame:
        if self._first_shape is None:
            self._turn = _TURNS.get(round(decoded.rotation / 90) * 90 % 360)
        size, interlaced = self._displayed_size(decoded), decoded.interlaced_frame
        pixel_format = decoded.format.name
        if pixel_format not in _PLANAR_8_BIT:
            pixel_format = "yuv422p" if "422" in pixel_format else "yuv420p"
            decoded = self._reformatter.reformat(decoded, format=pixel_format, threads=1)
        planes = [_pixels_of(plane) for plane in decoded.planes]
        if self._turn is not None:
            planes = [cast(Pixels, cv2.rotate(plane, self._turn)) for plane in planes]
            if self._turn != cv2.ROTATE_180:
                size, interlaced = (size[1], size[0]), False
        return Frame(
            time_ms,
            planes,
            size,
            interlaced=interlaced,
            bt709=decoded.colorspace == Colorspace.ITU709,
            full_range=decoded.color_range == ColorRange.JPEG,
        )

    def _displayed_size(self, decoded: av.VideoFrame) -> Size:
        stream, stored = self._media.picture, (decoded.width, decoded.height)
        if self._first_shape is None:
            # Where the container and the codec disagree, players follow the container.
            self._first_shape = stored, stream.sample_aspect_ratio or Fraction(1)
        first_stored, aspect = self._first_shape
        if stored != first_stored:
            aspect = stream.codec_context.sample_aspect_ratio or Fraction(1)
        return stored[0] * aspect.numerator // aspect.denominator, stored[1]
