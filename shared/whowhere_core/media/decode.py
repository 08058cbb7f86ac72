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
from whowhere_core.media.packets import read_packets, without_spikes
from whowhere_core.time import Span, bridge_gaps, clock_time
from whowhere_core.timecode import is_timecode
from whowhere_core.values import Pixels

_PLANAR_8_BIT = {f"yuv{j}{kind}p" for j in ("", "j") for kind in (410, 411, 420, 422, 440, 444)}
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
_UNTIMED_FORMATS = ("avi", "gxf", "mxf")
"""These store no time to show a frame at. FFmpeg's guess may start late, or miss reordering."""
_WIDEST_PIXEL = 4
_LONGEST_DECODER_DELAY = 5
_LARGEST_REPEAT_BYTES = 32
"""A packet this small only says to go on showing the last frame."""
_LARGEST_UNREAD_TAIL = 0.05, 2**20
"""A share of the file, and bytes."""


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
        self._is_untimed = media.container.format.name in _UNTIMED_FORMATS
        self._first_guesses: list[int] = []
        self._damage: list[Span] = []
        self._turn: int | None = None
        self._aspect = Fraction(1)
        self._codec_shape: tuple[Size, Fraction | None] | None = None
        self.origin_s = 0.0
        """The first frame's stamp in `read_packets`. After a seek, it says where reading began."""
        self.lead_s = 0.0
        """From the start of the picture stream to time 0, the first frame that can be decoded."""
        self.end_ms = 0
        self.fraction_read = 0.0

    @property
    def warnings(self) -> list[str]:
        media, name = self._media, self._media.source.filename
        warnings = [
            f"{name} is damaged near {clock_time(span.start_ms)}; the rest was analysed."
            for span in bridge_gaps(self._damage, max_gap_ms=30_000)
        ]
        unread, (share, size_bytes) = 1 - self.fraction_read, _LARGEST_UNREAD_TAIL
        if media.clock_may_jump and unread > max(share, size_bytes / media.size_bytes):
            warnings.append(
                f"{name} has no picture after {clock_time(self.end_ms)}, although the file goes "
                "on. If another recording follows, analyse it as a file of its own."
            )
        own = None if media.source.start_timecode else media.tag("timecode")
        if own and not is_timecode(own, frame_rate(media.picture)):
            warnings.append(f"{name} has an invalid start timecode, so timecodes count from zero.")
        return warnings

    def __iter__(self) -> Iterator[Frame]:
        tick_s = float(self._media.picture.time_base or 0)
        time_s, time_ms = -self._frame_s, -1
        for stamp_s, decoded in without_spikes(self._stamped(tick_s)):
            if not self.end_ms:
                self.origin_s = stamp_s or 0
                self.lead_s = self.origin_s - max(0, min(self._first_guesses, default=0)) * tick_s
            time_s = time_s + self._frame_s if stamp_s is None else stamp_s - self.origin_s
            if round(time_s * 1000) <= time_ms:  # A player would not show it either.
                if time_ms / 1000 - time_s > 1:
                    self._note_damage()
                continue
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

    def _stamped(self, tick_s: float) -> Iterator[tuple[float | None, av.VideoFrame]]:
        delay: int | None = None
        for frame in self._decode():
            stamp = frame.best_effort_timestamp
            if self._is_untimed:
                if delay is None:
                    delay = (frame.dts or stamp or 0) - (stamp or 0)
                stamp = None if frame.dts is None else frame.dts - delay
            yield None if stamp is None else stamp * tick_s, frame

    def _decode(self) -> Iterator[av.VideoFrame]:
        codec = self._media.picture.codec_context
        codec.options = {"max_pixels": str(MAX_PIXELS)}
        # Up to 720p the analysers fill half the cores. Above it, decoding is most of the work.
        cores = os.cpu_count() or 1
        is_large = codec.width * codec.height > 1280 * 720
        codec.thread_count = min(8, cores if is_large else max(1, cores // 2))
        codec.thread_type = "AUTO"
        barren = 0
        for packet in read_packets(self._media, self._media.picture):
            if (position := packet.pos) is not None:
                self.fraction_read = min(1, (position + packet.size) / self._media.size_bytes)
            if self._is_untimed and not self.end_ms and packet.pts is not None:
                self._first_guesses.append(packet.pts)
            try:
                frames = codec.decode(packet if packet.size else None)
            except av.FFmpegError:
                self._note_damage()
                continue
            # Some decoders pass over what they cannot read without a word.
            barren = 0 if frames else barren + (packet.size > _LARGEST_REPEAT_BYTES)
            if packet.is_corrupt or barren > _LONGEST_DECODER_DELAY:
                self._note_damage()
            yield from frames

    def _note_damage(self) -> None:
        # A capture that starts between keyframes is not damaged.
        if self.end_ms and not (self._damage and self.end_ms - self._damage[-1].start_ms < 1000):
            self._damage.append(Span(start_ms=self.end_ms, end_ms=self.end_ms + 1))

    def _frame(self, decoded: av.VideoFrame, time_ms: int) -> Frame:
        if self._codec_shape is None:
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
        stream = self._media.picture
        shape = (decoded.width, decoded.height), stream.codec_context.sample_aspect_ratio
        if shape != self._codec_shape:
            # Where the container and the codec disagree, players follow the container. But it
            # describes only the start, and a broadcast switches between 4:3 and 16:9.
            aspect = (shape[1] if self._codec_shape else stream.sample_aspect_ratio) or Fraction(1)
            self._aspect = aspect if max(aspect, 1 / aspect) <= _WIDEST_PIXEL else Fraction(1)
            self._codec_shape = shape
        width = decoded.width * self._aspect.numerator / self._aspect.denominator
        return max(1, round(width)), decoded.height
