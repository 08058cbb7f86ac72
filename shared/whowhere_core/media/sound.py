"""The main mix, as mono samples on the picture's timeline."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

import av
import numpy as np
from av.stream import Disposition

from whowhere_core.media.container import Media, open_media
from whowhere_core.media.packets import read_packets
from whowhere_core.values import Floats
from whowhere_core.video import Source

SAMPLE_RATE = 16_000
CHUNK_SAMPLES = 10 * SAMPLE_RATE

_SIDE_TRACK = Disposition.visual_impaired | Disposition.descriptions | Disposition.comment
_SILENCE_RMS = 10 ** (-66 / 20)
_PROBES, _PROBE_S = 12, 0.5
_LARGEST_SLIP_S = 0.04


@dataclass(frozen=True, slots=True)
class Track:
    number: int
    """Counted from 1."""
    first_channel: int = 0
    """Of the pair to use, in a track whose channels are separate feeds and not one surround mix."""


def choose_tracks(source: Source) -> list[Track]:
    """The user's tracks, or else the one main mix. Empty when there is no sound to decode."""
    with open_media(source) as media:
        streams = {
            number: stream
            for number, stream in enumerate(media.sound_tracks, 1)
            if stream.codec_context is not None and number in (source.audio_tracks or [number])
        }
        candidates = [
            Track(number, channel)
            for number in sorted(streams, key=lambda n: bool(streams[n].disposition & _SIDE_TRACK))
            for channel in _first_channels(streams[number].layout)
        ]
        if len(candidates) < 2:
            return candidates
        heard = _count_probes_with_sound(media, candidates)

    def main_mix(tracks: list[Track]) -> Track:
        # Line-up tone or a short sting is on an otherwise silent track, and is not the programme.
        most = max(heard[track] for track in tracks)
        return next(track for track in tracks if heard[track] * 2 >= most)

    if source.audio_tracks:
        return [main_mix([t for t in candidates if t.number == number]) for number in streams]
    return [main_mix(candidates)]


def read_sound(source: Source, tracks: list[Track]) -> Iterator[Floats]:
    """Chunks of `CHUNK_SAMPLES` from time 0, and then a shorter one. Gaps are silence."""
    readers = [_rechunked(_read_track(source, track)) for track in tracks]
    for chunks in zip_longest(*readers, fillvalue=np.zeros(0, np.float32)):
        mix = np.zeros(max(map(len, chunks)), np.float32)
        for chunk in chunks:
            mix[: len(chunk)] += np.nan_to_num(chunk, posinf=0, neginf=0) / len(chunks)
        yield mix


def _has_separate_feeds(layout: av.AudioLayout) -> bool:
    return layout.nb_channels > 2 and "FC" not in [channel.name for channel in layout.channels]


def _first_channels(layout: av.AudioLayout) -> range:
    return range(0, layout.nb_channels if _has_separate_feeds(layout) else 1, 2)


def _count_probes_with_sound(media: Media, tracks: list[Track]) -> dict[Track, int]:
    container = media.container
    streams = {track: media.sound_tracks[track.number - 1] for track in tracks}
    heard = dict.fromkeys(tracks, 0)
    for probe in range(_PROBES):
        at_us = (container.start_time or 0) + int((container.duration or 0) * probe / _PROBES)
        with suppress(av.FFmpegError):
            container.seek(at_us)
            frames = _decode_a_moment(media, list(dict.fromkeys(streams.values())))
            for track, stream in streams.items():
                pieces = [samples for _, samples in _to_mono(frames[stream.index], track)]
                heard[track] += any(piece.std() > _SILENCE_RMS for piece in pieces if len(piece))
    return heard


def _decode_a_moment(media: Media, streams: list[av.AudioStream]) -> dict[int, list[av.AudioFrame]]:
    frames: dict[int, list[av.AudioFrame]] = {stream.index: [] for stream in streams}
    codecs = {stream.index: stream.codec_context for stream in streams}
    seconds = dict.fromkeys(frames, 0.0)
    for packet in media.container.demux(streams):
        if not packet.size:
            break
        with suppress(av.FFmpegError):
            for frame in codecs[packet.stream_index].decode(packet):
                frames[packet.stream_index].append(frame)
                seconds[packet.stream_index] += frame.samples / frame.sample_rate
        if min(seconds.values()) > _PROBE_S or max(seconds.values()) > 4 * _PROBE_S:
            break
    return frames


def _read_track(source: Source, track: Track) -> Iterator[Floats]:
    with open_media(source) as media:
        written = 0
        for start_s, samples in _to_mono(
            _decode(media, media.sound_tracks[track.number - 1]), track
        ):
            gap = 0 if start_s is None else round(start_s * SAMPLE_RATE) - written
            for at in range(0, gap, CHUNK_SAMPLES):
                yield np.zeros(min(CHUNK_SAMPLES, gap - at), np.float32)
            samples = samples[max(0, -gap) :]
            written += max(0, gap) + len(samples)
            yield samples


def _decode(media: Media, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    codec, time_base = stream.codec_context, stream.time_base
    for packet in read_packets(media, stream):
        with suppress(av.FFmpegError):  # It leaves a gap, which becomes silence.
            for frame in codec.decode(packet if packet.size else None):
                frame.time_base = time_base
                yield frame


def _to_mono(
    frames: Iterable[av.AudioFrame], track: Track
) -> Iterator[tuple[float | None, Floats]]:
    """Pieces of sound, each with its start in seconds if it does not follow on from the last."""
    run: _Run | None = None
    for frame in frames:
        if run is None or not run.continues_with(frame):
            if run:
                yield run.take(last=True)
            run = _Run(frame, track)
        if run.add(frame):
            yield run.take()
    if run:
        yield run.take(last=True)


class _Run:
    """Frames of one format with no gap between them, resampled seconds at a time."""

    def __init__(self, first: av.AudioFrame, track: Track) -> None:
        self._shape = first.format.name, first.layout, first.sample_rate
        self._start_s: float | None = first.time
        self._expected_s = first.time or 0.0
        self._fifo = av.AudioFifo()
        separate = _has_separate_feeds(first.layout)
        self._channels = (
            slice(track.first_channel, track.first_channel + 2) if separate else slice(1)
        )
        self._channel_count = first.layout.nb_channels if separate else 1
        self._resampler = av.AudioResampler(
            "flt", first.layout if separate else "mono", SAMPLE_RATE
        )

    def continues_with(self, frame: av.AudioFrame) -> bool:
        time_s = frame.time
        return self._shape == (frame.format.name, frame.layout, frame.sample_rate) and (
            time_s is None or abs(time_s - self._expected_s) < _LARGEST_SLIP_S
        )

    def add(self, frame: av.AudioFrame) -> bool:
        """Whether enough has gathered to take."""
        self._expected_s += frame.samples / self._shape[2]
        frame.pts = None
        self._fifo.write(frame)
        return self._fifo.samples > 5 * self._shape[2]

    def take(self, *, last: bool = False) -> tuple[float | None, Floats]:
        gathered = self._fifo.read()
        frames = self._resampler.resample(gathered) if gathered else []
        frames += self._resampler.resample(None) if last else []
        flat = np.concatenate([np.zeros(0, np.float32), *(f.to_ndarray()[0] for f in frames)])
        chosen = flat.reshape(-1, self._channel_count)[:, self._channels]
        start_s, self._start_s = self._start_s, None
        return start_s, chosen.sum(axis=1, dtype=np.float32) / max(1, chosen.shape[1])


def _rechunked(pieces: Iterable[Floats]) -> Iterator[Floats]:
    held = np.zeros(0, np.float32)
    for piece in pieces:
        held = np.concatenate([held, piece])
        while len(held) >= CHUNK_SAMPLES:
            yield held[:CHUNK_SAMPLES]
            held = held[CHUNK_SAMPLES:]
    if len(held):
        yield held
