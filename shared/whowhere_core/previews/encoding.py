"""A few seconds of a video as fragmented MP4, which a browser joins to its neighbours."""

import io
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av
import cv2
from av.container import OutputContainer
from av.video.reformatter import Colorspace

from whowhere_core.media.frame import Frame
from whowhere_core.media.sound import SAMPLE_RATE
from whowhere_core.previews.seeking import Seeker
from whowhere_core.time import Span

_LONGEST_SIDE = 854
_FASTEST_RATE = Fraction(60)
_AAC_SAMPLES = 1024
_AAC_OVERLAP = 2 * _AAC_SAMPLES
"""Encoded on both sides and dropped: an AAC frame is right only with its neighbours' sound."""
# `frag_discont` keeps the stamps, so each piece says where in the video it belongs.
_MUXING = {
    "movflags": "empty_moov+default_base_moof+frag_discont",
    "use_editlist": "0",
    "avoid_negative_ts": "disabled",
}
_X264 = {"preset": "ultrafast", "tune": "zerolatency", "crf": "24", "threads": "1"}


def encode_piece(seeker: Seeker, span: Span) -> bytes:
    """It always has sound, if only silence, so that all previews are of one type."""
    file = io.BytesIO()
    with av.open(file, "w", "mp4", container_options=dict(_MUXING)) as container:
        packets = [*_picture(container, seeker, span), *_sound(container, seeker, span)]
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return file.getvalue()


def _picture(container: OutputContainer, seeker: Seeker, span: Span) -> Iterator[Any]:
    rate = min(seeker.rate, _FASTEST_RATE)
    scale = min(1, _LONGEST_SIDE / max(seeker.size))
    width, height = (2 * max(1, round(side * scale / 2)) for side in seeker.size)
    stream = container.add_stream("libx264", rate, dict(_X264), width=width, height=height)
    stream.codec_context.colorspace = Colorspace.ITU601  # What OpenCV converts to.
    first, end = (math.ceil(ms * rate / 1000) for ms in (span.start_ms, span.end_ms))
    for number, frame in _at_steady_rate(seeker, range(first, max(end, first + 1)), rate):
        planes = cv2.cvtColor(frame.bgr((width, height)), cv2.COLOR_BGR2YUV_I420)
        small = av.VideoFrame.from_ndarray(planes, "yuv420p")  # type: ignore[arg-type]
        small.pts, small.time_base = number, 1 / rate
        yield from stream.encode(small)
    yield from stream.encode()


def _at_steady_rate(seeker: Seeker, numbers: range, rate: Fraction) -> Iterator[tuple[int, Frame]]:
    """A frame is repeated over a gap, at which a browser would stop and wait."""
    frames = seeker.frames(float((numbers.start + 0.5) / rate))
    _, shown = next(frames)
    coming = next(frames, None)
    for number in numbers:
        while coming and coming[0] < (number + 0.5) / rate:
            shown, coming = coming[1], next(frames, None)
        yield number, shown


def _sound(container: OutputContainer, seeker: Seeker, span: Span) -> Iterator[Any]:
    stream = container.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="mono")
    stream.bit_rate = 48_000
    start, end = (ms * SAMPLE_RATE // 1000 for ms in (span.start_ms, span.end_ms))
    samples = seeker.sound((start - _AAC_OVERLAP) / SAMPLE_RATE, end - start + 2 * _AAC_OVERLAP)
    frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1)[None], "fltp", "mono")
    frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
    frame.pts = start - _AAC_OVERLAP
    for packet in (*stream.encode(frame), *stream.encode()):
        if packet.pts is not None and start <= packet.pts < end:
            yield packet
