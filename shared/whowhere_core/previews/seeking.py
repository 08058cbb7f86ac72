"""Reading from the middle of a file, on the timeline that a pass from its start gives."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import NamedTuple

import av
import numpy as np

from whowhere_core.media.container import Media, UnreadableVideoError, open_media
from whowhere_core.media.decode import PictureReader, frame_rate
from whowhere_core.media.frame import Frame
from whowhere_core.media.packets import read_packets
from whowhere_core.media.probe import describe
from whowhere_core.media.sound import Track, choose_tracks, read_track
from whowhere_core.values import Floats
from whowhere_core.video import Source

_RUN_UPS_S = (0.2, 2, 12, 60)
"""A seek may land late, or where no keyframe is, so it is tried from further and further back."""
_SOUND_RUN_UP_S = 1
"""Sound may be stored this far ahead of its picture."""
_LENGTH_TOLERANCE_MS = 1000
_WAYPOINT_GAP_S = 1


class _Waypoint(NamedTuple):
    stamp_s: float
    position: int


class Seeker:
    """It keeps what it has learnt of a file, and no open file."""

    def __init__(self, source: Source, duration_ms: int) -> None:
        self._source = source
        self.tracks = choose_tracks(source)
        with open_media(source, allow_gpu=False) as media:
            reader = PictureReader(media)
            self.size = next(iter(reader)).size
            self.rate = frame_rate(media.picture)
            self._origin_s, self._lead_s = reader.origin_s, reader.lead_s
            by_clock_ms = describe(media, self.size, round(reader.lead_s * 1000)).duration_ms
            is_off = abs((by_clock_ms or 0) - duration_ms) > _LENGTH_TOLERANCE_MS
            self._is_spliced = media.clock_may_jump and is_off
        self._waypoints: list[_Waypoint] = []

    def frames(self, from_s: float) -> Iterator[tuple[float, Frame]]:
        """Each with its time in seconds. The first is at `from_s` or before."""
        for run_up_s in (*_RUN_UPS_S, from_s):
            with self._opened_at(from_s - run_up_s) as (media, shift_s):
                frames = iter(reader := PictureReader(media))
                try:
                    first = next(frames)
                except UnreadableVideoError:
                    continue
                start_s = reader.origin_s + shift_s - self._origin_s
                if start_s <= from_s or run_up_s >= from_s:
                    for frame in chain([first], frames):
                        yield start_s + frame.time_ms / 1000, frame
                    return
        raise UnreadableVideoError(f"{self._source.filename} can no longer be decoded.")

    def sound(self, from_s: float, length: int) -> Floats:
        """So many samples of the mix that was analysed. Where there is none, silence."""
        mix = np.zeros(length, np.float32)
        for track in self.tracks:
            samples = self._track(track, from_s, length)
            mix[: len(samples)] += np.nan_to_num(samples, posinf=0, neginf=0) / len(self.tracks)
        return mix

    def _track(self, track: Track, from_s: float, length: int) -> Floats:
        samples = np.zeros(0, np.float32)
        with self._opened_at(from_s - _SOUND_RUN_UP_S) as (media, shift_s):
            for piece in read_track(media, track, from_s + self._lead_s - shift_s, lambda _: None):
                if len(samples := np.concatenate([samples, piece])) >= length:
                    break
        return samples[:length]

    @contextmanager
    def _opened_at(self, time_s: float) -> Iterator[tuple[Media, float]]:
        """With what to add to the stamps that are read from there."""
        with open_media(self._source, allow_gpu=False) as media:
            picture, stamp_s, shift_s = media.picture, time_s + self._origin_s, 0.0
            if time_s > 0 and self._is_spliced:
                shift_s = _go_to(media, self._waypoint_before(stamp_s))
            elif time_s > 0:
                ticks = (picture.start_time or 0) + int(stamp_s / (picture.time_base or 1))
                with suppress(av.FFmpegError):  # It is then read from the start.
                    media.container.seek(ticks, stream=picture)
            yield media, shift_s

    def _waypoint_before(self, stamp_s: float) -> _Waypoint:
        """Where a clock restarts, only counting packets from the start tells the time."""
        known = self._waypoints
        if not known or known[-1].stamp_s < stamp_s:
            with open_media(self._source, allow_gpu=False) as media:
                shift_s = _go_to(media, known[-1]) if known else 0
                for found_s, position in _waypoints(media):
                    if not known or found_s + shift_s >= known[-1].stamp_s + _WAYPOINT_GAP_S:
                        known.append(_Waypoint(found_s + shift_s, position))
                    if known[-1].stamp_s >= stamp_s:
                        break
        return known[max(0, bisect_right(known, stamp_s, key=lambda point: point.stamp_s) - 1)]


def _waypoints(media: Media) -> Iterator[_Waypoint]:
    for packet in read_packets(media, media.picture):
        if packet.pos is not None and packet.dts is not None:
            yield _Waypoint(float(packet.dts * packet.time_base), packet.pos)


def _go_to(media: Media, waypoint: _Waypoint) -> float:
    media.container.seek(waypoint.position, unsupported_byte_offset=True)
    found = next(_waypoints(media), waypoint)
    media.container.seek(waypoint.position, unsupported_byte_offset=True)
    return waypoint.stamp_s - found.stamp_s
