"""Packets on one continuous timeline that starts at the first frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import av
from av.stream import Stream

from whowhere_core.media.container import Media, TruncatedVideoError

# A step outside these is another recording's clock. A smaller gap is lost signal, and is kept.
_LONGEST_GAP_S = 10.0
_LONGEST_STEP_BACK_S = 0.3


@dataclass
class Clock:
    """Joins the stretches of a stream whose clock restarts, by the same offsets for every track."""

    offsets_s: list[float]
    _stretch: dict[int, int] = field(default_factory=dict)
    _expected_s: dict[int, float] = field(default_factory=dict)

    def offset_s(self, track: int, stamp_s: float, length_s: float) -> float:
        stretch = self._stretch.get(track, len(self.offsets_s) - 1)
        expected_s = self._expected_s.get(track, stamp_s + self.offsets_s[stretch])
        step_s = stamp_s + self.offsets_s[stretch] - expected_s
        if not -_LONGEST_STEP_BACK_S < step_s < _LONGEST_GAP_S:
            stretch = self._stretch_after_jump(stretch, expected_s - stamp_s)
        self._stretch[track] = stretch
        self._expected_s[track] = stamp_s + self.offsets_s[stretch] + length_s
        return self.offsets_s[stretch]

    def _stretch_after_jump(self, stretch: int, seamless_s: float) -> int:
        for later in range(stretch + 1, len(self.offsets_s)):
            if abs(self.offsets_s[later] - seamless_s) < _LONGEST_GAP_S:
                return later  # Another track met this jump first.
        self.offsets_s.append(seamless_s)
        return len(self.offsets_s) - 1


def read_packets(media: Media, wanted: Stream) -> Iterator["av.Packet[Stream]"]:
    """One stream's packets, restamped. The last is empty, and flushes a decoder."""
    picture = media.picture
    origin_s = float((picture.start_time or 0) * (picture.time_base or 0))
    clock = Clock([-origin_s])
    # Picture and sound are read apart, and agree on the jumps only if both see every track.
    streams = (
        [picture, *media.sound_tracks] if media.clock_may_jump or wanted is picture else [wanted]
    )
    tick_s = {stream.index: float(stream.time_base or 1) for stream in streams}
    may_jump, wanted_index, end_s = media.clock_may_jump, wanted.index, 0.0
    for packet in _demux(media, streams):
        index, pts, dts = packet.stream_index, packet.pts, packet.dts
        stamp = pts if dts is None else dts
        if stamp is not None:
            tick = tick_s[index]
            stamp_s, length_s = stamp * tick, (packet.duration or 0) * tick
            shift = round(
                (clock.offset_s(index, stamp_s, length_s) if may_jump else -origin_s) / tick
            )
            end_s = max(end_s, stamp_s + length_s)
            if shift:
                packet.pts = None if pts is None else pts + shift
                packet.dts = None if dts is None else dts + shift
        if index == wanted_index:
            yield packet
    declared_s = _declared_s(media)
    if wanted is picture and declared_s - end_s > max(2, declared_s / 50):
        raise TruncatedVideoError.of(media.source)
    yield av.Packet()


def _demux(media: Media, streams: list[Stream]) -> Iterator["av.Packet[Stream]"]:
    failures = 0
    while failures < 100:
        try:
            for packet in media.container.demux(streams):
                if packet.size:
                    failures = 0
                    yield packet
        except av.InvalidDataError:
            failures += 1  # Most demuxers find the next good packet when asked again.
        except (av.EOFError, IndexError):  # PyAV cannot flush a stream that appeared midway.
            return
        else:
            return


def _declared_s(media: Media) -> float:
    picture = media.picture
    if media.declared_ms is None:
        return 0
    if media.container.format.name == "avi":  # FFmpeg shrinks an AVI's duration to fit the file.
        return float(picture.frames * (picture.time_base or 0))
    if picture.duration:
        return float(picture.duration * (picture.time_base or 0))
    # Matroska declares only its longest track, and subtitles may outlast the picture.
    return 0 if media.container.streams.subtitles else media.declared_ms / 1000
