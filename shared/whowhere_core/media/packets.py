"""Packets on one continuous timeline, which starts with the picture stream."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import av
from av.stream import Discard, Stream

from whowhere_core.media.container import Media, SourceOfflineError, TruncatedVideoError

_LONGEST_GAP_S = 10.0
"""A longer step, or one back, is another recording's clock. A shorter is lost signal, and kept."""
_NOTICEABLE_GAP_S = 0.3
_LARGEST_PADDING_BYTES = 4096

_T = TypeVar("_T")


class _Position(NamedTuple):
    stretch: int
    expected_s: float


class Clock:
    """Joins the stretches of a stream whose clock restarts, by the same offsets for every track."""

    def __init__(self, offset_s: float) -> None:
        self._offsets_s = [offset_s]
        self._latest: dict[int, tuple[_Position, _Position]] = {}

    def offset_s(self, track: int, stamp_s: float, length_s: float) -> float:
        if track not in self._latest:
            start = _Position(len(self._offsets_s) - 1, stamp_s + self._offsets_s[-1])
            self._latest[track] = start, start
        before, last = self._latest[track]
        stretch = last.stretch
        if abs(self._step_s(last, stamp_s)) > _NOTICEABLE_GAP_S:
            stretch = self._stretch_after_step(before, last, stamp_s)
        offset_s = self._offsets_s[stretch]
        self._latest[track] = last, _Position(stretch, stamp_s + offset_s + length_s)
        return offset_s

    def _step_s(self, position: _Position, stamp_s: float) -> float:
        return stamp_s + self._offsets_s[position.stretch] - position.expected_s

    def _stretch_after_step(self, before: _Position, last: _Position, stamp_s: float) -> int:
        if 0 <= self._step_s(before, stamp_s) < _NOTICEABLE_GAP_S:
            return before.stretch  # It was the last packet's stamp that was wrong.
        # Another track may have met this jump first, or have played on while this one paused.
        earliest = last.stretch if self._step_s(last, stamp_s) > 0 else last.stretch + 1
        steps = [
            (abs(self._step_s(position, stamp_s)), position.stretch)
            for _, position in self._latest.values()
            if position.stretch >= earliest
        ]
        if steps and min(steps)[0] < _LONGEST_GAP_S:
            return min(steps)[1]
        self._offsets_s.append(last.expected_s - stamp_s)
        return len(self._offsets_s) - 1


def read_packets(media: Media, wanted: Stream) -> Iterator["av.Packet[Stream]"]:
    """One stream's packets, restamped. The last is empty, and flushes a decoder.

    Of the picture's packets, `is_corrupt` says that some were lost just before. A demuxer's own
    flag says too little and too much: it is set at a clean splice.
    """
    picture, may_jump = media.picture, media.clock_may_jump
    origin_s = float((picture.start_time or 0) * (picture.time_base or 0))
    clock = Clock(-origin_s)
    # Picture and sound are read apart, and agree on the jumps only if both see every track.
    streams = [picture, *media.sound_tracks] if may_jump or wanted is picture else [wanted]
    if picture not in streams:  # The demuxer can then step over the rest without reading it.
        for other in set(media.container.streams) - {wanted}:
            other.discard = Discard.all
    tick_s = {stream.index: float(stream.time_base or 1) for stream in streams}
    wanted_index, end_s, losses = wanted.index, 0.0, _Losses(packets_are_whole=not may_jump)
    for packet in _demux(media, streams):
        index, pts, dts = packet.stream_index, packet.pts, packet.dts
        stamp = pts if dts is None else dts
        losses.look_for_signs(packet)
        if stamp is not None:
            tick = tick_s[index]
            stamp_s, length_s = stamp * tick, (packet.duration or 0) * tick
            offset_s = clock.offset_s(index, stamp_s, length_s) if may_jump else -origin_s
            end_s = max(end_s, stamp_s + length_s)
            if shift := round(offset_s / tick):
                packet.pts = None if pts is None else pts + shift
                packet.dts = None if dts is None else dts + shift
            if index == wanted_index:
                packet.is_corrupt = losses.lie_before(stamp_s, length_s, offset_s)
        if index == wanted_index:
            yield packet
    declared_s = _declared_s(media)
    if wanted is picture and declared_s - end_s > max(2, declared_s / 50):
        raise TruncatedVideoError.of(media.source)
    yield av.Packet()


def without_spikes(timed: Iterable[tuple[float | None, _T]]) -> Iterator[tuple[float | None, _T]]:
    """A time far ahead of both its neighbours becomes None: it would hide all that follows."""
    last_s: float | None = None
    held: tuple[float, _T] | None = None
    for time_s, item in timed:
        if held:
            is_spike = time_s is not None and time_s < held[0]
            yield (None if is_spike else held[0]), held[1]
            last_s, held = last_s if is_spike else held[0], None
        if time_s is not None and last_s is not None and time_s - last_s > _NOTICEABLE_GAP_S:
            held = time_s, item
        else:
            last_s = last_s if time_s is None else time_s
            yield time_s, item
    if held:
        yield held


class _Losses:
    """Tells lost packets from a variable frame rate, which leaves gaps in time as well."""

    def __init__(self, *, packets_are_whole: bool) -> None:
        self._packets_are_whole = packets_are_whole
        """A broadcast stream scatters each packet's bytes, so there a gap in them says nothing."""
        self._next_byte = 0
        self._suspect_packets = 0
        self._next: tuple[float, float] | None = None

    def look_for_signs(self, packet: "av.Packet[Stream]") -> None:
        position = (self._packets_are_whole and packet.pos) or self._next_byte
        skipped = position - self._next_byte if self._next_byte else 0
        if packet.is_corrupt or skipped > _LARGEST_PADDING_BYTES:
            self._suspect_packets = 3  # A parser holds a packet back, so the sign may come early.
        self._next_byte = position + packet.size

    def lie_before(self, stamp_s: float, length_s: float, offset_s: float) -> bool:
        expected_s, last_offset_s = self._next or (stamp_s, offset_s)
        self._next = stamp_s + length_s, offset_s
        self._suspect_packets -= 1
        has_gap = stamp_s - expected_s > max(_NOTICEABLE_GAP_S, length_s)
        return has_gap and offset_s == last_offset_s and self._suspect_packets >= 0


def _demux(media: Media, streams: list[Stream]) -> Iterator["av.Packet[Stream]"]:
    failures = 0
    while failures < 100:
        try:
            for packet in media.container.demux(streams):
                if packet.size:
                    failures = 0
                    yield packet
        except (av.EOFError, IndexError):  # PyAV cannot flush a stream that appeared midway.
            return
        except av.FFmpegError:
            failures += 1  # Most demuxers find the next good packet when asked again.
        except OSError as error:
            raise SourceOfflineError.of(media.source, error) from error
        else:
            return


def _declared_s(media: Media) -> float:
    picture = media.picture
    if media.clock_may_jump:
        return 0
    if media.container.format.name == "avi":  # FFmpeg shrinks an AVI's duration to fit the file.
        return float(picture.frames * (picture.time_base or 0))
    if picture.duration:
        return float(picture.duration * (picture.time_base or 0))
    # Matroska declares only its longest track, and subtitles may outlast the picture.
    return 0 if media.container.streams.subtitles else (media.declared_ms or 0) / 1000
