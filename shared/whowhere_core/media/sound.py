"""The main mix, as mono samples on the picture's timeline."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest

import av
import numpy as np
from av.stream import Disposition

from whowhere_core.media.container import Media, check_length, open_media
from whowhere_core.media.decode import PictureReader
from whowhere_core.media.packets import read_packets, without_spikes
from whowhere_core.values import Floats
from whowhere_core.video import Source

SAMPLE_RATE = 16_000
CHUNK_SAMPLES = 10 * SAMPLE_RATE

Warn = Callable[[str], object]
"""Given a sentence for the result's warnings."""

_SIDE_TRACK = Disposition.visual_impaired | Disposition.descriptions | Disposition.comment
_DESCRIPTION_LANGUAGES = ("qad", "nar")
"""How some European broadcasters label audio description."""
_SILENCE_RMS = 10 ** (-66 / 20)
_PROBES, _PROBE_S, _PROBE_PACKETS = 12, 0.5, 500
_LARGEST_SLIP_S = 0.04
_FAILURES_AT_A_SPLICE = 4


@dataclass(frozen=True, slots=True)
class Track:
    number: int
    """Counted from 1."""
    first_channel: int = 0
    """Of the pair to use, in a track whose channels are separate feeds and not one surround mix."""


def choose_tracks(source: Source, warn: Warn = lambda _: None) -> list[Track]:
    """The user's tracks, or else the one main mix. Empty when there is no sound to decode."""
    with open_media(source, allow_gpu=False) as media:
        streams = {
            number: stream
            for number, stream in enumerate(media.sound_tracks, 1)
            if number in (source.audio_tracks or [number])
        }
        candidates = [
            Track(number, channel)
            for number, stream in streams.items()
            if stream.codec_context is not None
            for channel in _first_channels(stream.layout)
        ]
        heard = (
            _sample(media, candidates) if len(candidates) > 1 else dict.fromkeys(candidates, 1.0)
        )
        for number in sorted(streams.keys() - {track.number for track in heard}):
            warn(_undecodable(source, number))
        if source.audio_tracks:
            numbers = sorted({track.number for track in heard})
            choices = [{t: heard[t] for t in heard if t.number == number} for number in numbers]
        else:
            main = {t: heard[t] for t in heard if not _is_side_track(streams[t.number])}
            choices = [main if any(main.values()) else heard]
        return [_main_mix(choice, streams) for choice in choices if choice]


def read_sound(
    source: Source, tracks: list[Track], warn: Warn = lambda _: None
) -> Iterator[Floats]:
    """Chunks of `CHUNK_SAMPLES` from time 0, and then a shorter one. Gaps are silence."""
    with open_media(source, allow_gpu=False) as media:
        picture = PictureReader(media)
        next(iter(picture))
    readers = [
        _rechunked(_read_whole_track(source, track, picture.lead_s, warn)) for track in tracks
    ]
    for chunks in zip_longest(*readers, fillvalue=np.zeros(0, np.float32)):
        mix = np.zeros(max(map(len, chunks)), np.float32)
        for chunk in chunks:
            mix[: len(chunk)] += np.nan_to_num(chunk, posinf=0, neginf=0) / len(chunks)
        yield mix


def _undecodable(source: Source, number: int) -> str:
    return f"Sound track {number} of {source.filename} cannot be decoded, and was not heard."


def _is_side_track(stream: av.AudioStream) -> bool:
    return bool(stream.disposition & _SIDE_TRACK) or stream.language in _DESCRIPTION_LANGUAGES


def _main_mix(heard: dict[Track, float], streams: dict[int, av.AudioStream]) -> Track:
    # A short sting is on an otherwise silent track, and is not the programme.
    busy = [track for track in heard if heard[track] * 2 >= max(heard.values())]
    return max(busy, key=lambda t: bool(streams[t.number].disposition & Disposition.default))


def _has_separate_feeds(layout: av.AudioLayout) -> bool:
    return layout.nb_channels > 2 and "FC" not in [channel.name for channel in layout.channels]


def _first_channels(layout: av.AudioLayout) -> range:
    return range(0, layout.nb_channels if _has_separate_feeds(layout) else 1, 2)


def _sample(media: Media, tracks: list[Track]) -> dict[Track, float]:
    """How much is on each track, at moments across the file. One that gave no frame is left out."""
    container = media.container
    streams = {track: media.sound_tracks[track.number - 1] for track in tracks}
    heard: dict[Track, float] = {}
    for probe in range(_PROBES):
        at_us = (container.start_time or 0) + int((container.duration or 0) * probe / _PROBES)
        with suppress(av.FFmpegError, IndexError):
            if probe:  # The start is heard even in a file that cannot seek.
                container.seek(at_us)
            frames = _decode_a_moment(media, list(dict.fromkeys(streams.values())))
            for track, stream in streams.items():
                if pieces := [samples for _, samples in _to_mono(frames[stream.index], track)]:
                    heard[track] = heard.get(track, 0) + _liveliness(np.concatenate(pieces))
    return {track: heard[track] for track in tracks if track in heard}


def _liveliness(samples: Floats) -> float:
    """0 for silence, 1 for a programme, and little for line-up tone or linear timecode."""
    window = SAMPLE_RATE // 25
    levels = samples[: len(samples) // window * window].reshape(-1, window).std(axis=1)
    if not len(levels) or not levels.max() > _SILENCE_RMS:
        return 0
    low, high = np.percentile(levels, [25, 75])
    return 1 if high > 1.05 * low else 0.01


def _decode_a_moment(media: Media, streams: list[av.AudioStream]) -> dict[int, list[av.AudioFrame]]:
    frames: dict[int, list[av.AudioFrame]] = {stream.index: [] for stream in streams}
    codecs = {stream.index: stream.codec_context for stream in streams}
    seconds = dict.fromkeys(frames, 0.0)
    for packet in islice(media.container.demux(streams), _PROBE_PACKETS * len(streams)):
        if not packet.size:
            break
        with suppress(av.FFmpegError):
            for frame in codecs[packet.stream_index].decode(packet):
                frames[packet.stream_index].append(frame)
                seconds[packet.stream_index] += frame.samples / frame.sample_rate
        if min(seconds.values()) > _PROBE_S or max(seconds.values()) > 4 * _PROBE_S:
            break
    return frames


def _read_whole_track(source: Source, track: Track, lead_s: float, warn: Warn) -> Iterator[Floats]:
    with open_media(source, allow_gpu=False) as media:
        yield from read_track(media, track, lead_s, warn)


def read_track(media: Media, track: Track, from_s: float, warn: Warn) -> Iterator[Floats]:
    """Pieces with no gap between them, from the stamp `from_s` on. `media` may have been sought."""
    written = ahead = 0
    for start_s, samples in _to_mono(_steady(_decode(media, track.number, warn)), track):
        if start_s is not None:
            check_length(media.source, round((start_s - from_s) * 1000))
            ahead = round((start_s - from_s) * SAMPLE_RATE) - written
        for at in range(0, ahead, CHUNK_SAMPLES):
            yield np.zeros(min(CHUNK_SAMPLES, ahead - at), np.float32)
        kept = samples[max(0, -ahead) :]
        written += max(0, ahead) + len(kept)
        ahead = min(0, ahead + len(samples))
        yield kept


def _decode(media: Media, number: int, warn: Warn) -> Iterator[av.AudioFrame]:
    stream = media.sound_tracks[number - 1]
    codec, time_base = stream.codec_context, stream.time_base
    decoded = failures = longest_failure = 0
    for packet in read_packets(media, stream):
        try:
            frames = codec.decode(packet if packet.size else None)
        except av.FFmpegError:  # It leaves a gap, which becomes silence.
            failures += 1
            longest_failure = max(longest_failure, failures)
            continue
        decoded, failures = decoded + len(frames), 0
        for frame in frames:
            frame.time_base = time_base
            yield frame
    if not decoded:
        warn(_undecodable(media.source, number))
    elif longest_failure > _FAILURES_AT_A_SPLICE:
        warn(f"Sound track {number} of {media.source.filename} is damaged; the rest was heard.")


def _steady(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    for time_s, frame in without_spikes((frame.time, frame) for frame in frames):
        if time_s is None:
            frame.pts = None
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
        layout = first.layout
        surround = layout.nb_channels > 2 and not _has_separate_feeds(layout)
        self._channel_count = 1 if surround else layout.nb_channels
        self._first_channel = (
            track.first_channel if track.first_channel < self._channel_count else 0
        )
        self._resampler = av.AudioResampler("flt", "mono" if surround else layout, SAMPLE_RATE)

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
        pair = flat.reshape(-1, self._channel_count).T[self._first_channel :][:2]
        start_s, self._start_s = self._start_s, None
        return start_s, _mixed(pair[0], pair[-1])


def _mixed(left: Floats, right: Floats) -> Floats:
    """A pair that was wired out of phase would cancel, so then its difference is the mix."""
    middle, side = (left + right) / 2, (left - right) / 2
    return (side if side @ side > 10 * (middle @ middle) else middle).astype(np.float32)


def _rechunked(pieces: Iterable[Floats]) -> Iterator[Floats]:
    held = np.zeros(0, np.float32)
    for piece in pieces:
        held = np.concatenate([held, piece])
        while len(held) >= CHUNK_SAMPLES:
            yield held[:CHUNK_SAMPLES]
            held = held[CHUNK_SAMPLES:]
    if len(held):
        yield held
