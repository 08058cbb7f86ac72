"""Tiny files whose content tells the time: each frame shows its number, and sound marks seconds."""

from fractions import Fraction

import av
import numpy as np

from whowhere_core.media.container import open_media
from whowhere_core.media.decode import PictureReader
from whowhere_core.media.sound import SAMPLE_RATE, choose_tracks, read_sound
from whowhere_core.video import Source

RATE = 48_000
_BITS = 10


def beeps(seconds, hz=440):
    """A beep over the first 0.3 s of every second, and a soft hum that swells between."""
    time = np.arange(round(seconds * RATE)) / RATE
    level = np.where(time % 1 < 0.3, 0.5, 0.02 + 0.015 * np.sin(time * 30))
    return (level * np.sin(2 * np.pi * hz * time)).astype(np.float32)


def tone(seconds, hz=1000):
    return (0.2 * np.sin(2 * np.pi * hz * np.arange(round(seconds * RATE)) / RATE)).astype("f")


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def sound(*channels, codec="mp2", layout=None, **attributes):
    layout = layout or {1: "mono", 2: "stereo"}.get(len(channels), f"{len(channels)} channels")
    return np.array(channels), codec, layout, attributes


def numbered(number, size):
    """RGB. Bars across the top spell the number. Below are red on the left, and grain."""
    width, height = size
    picture = np.random.default_rng(number).integers(90, 160, (height, width, 1), np.uint8)
    picture = picture.repeat(3, axis=2)
    picture[: height // 2] = (255 * (number >> np.arange(width) * _BITS // width & 1))[:, None]
    picture[height // 2 :, : width // 2] = (200, 40, 40)
    return picture


def number_of(frame):
    bars = frame.gray((_BITS * 3, 4), still=True)[0, 1::3]
    return sum(1 << bit for bit, level in enumerate(bars) if level > 128)


def make(
    path,
    seconds=2,
    sounds=(),
    *,
    codec="mpeg2video",
    rate=25,
    size=(160, 96),
    times_ms=None,
    first=0,
    clock_s=0,
    options=None,
    muxing=None,
    tags=None,
    prepare=lambda stream: None,
):
    """`first` is the first frame's number, and `clock_s` its time by the file's clock."""
    rate = Fraction(rate)
    with av.open(path, "w", container_options=muxing or {}) as container:
        container.metadata.update(tags or {})
        options = {"g": "12", "bf": "2", "b": "800k", "threads": "1", **(options or {})}
        if codec.startswith("libx26"):
            options |= {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"}
        video = container.add_stream(codec, rate, options, width=size[0], height=size[1])
        tick = Fraction(1, 1000) if times_ms else 1 / rate
        video.codec_context.time_base = tick
        prepare(video)
        tracks = [(_add_sound(container, *rest), samples) for samples, *rest in sounds]
        container.start_encoding()
        packets = []
        for number, stamp in enumerate(times_ms or range(round(seconds * rate)), first):
            frame = av.VideoFrame.from_ndarray(numbered(number, size), "rgb24")
            frame.pts, frame.time_base = stamp + round(clock_s / tick), tick
            packets += video.encode(frame)
        packets += video.encode()
        for stream, samples in tracks:
            whole = (samples.T * 32767).astype(np.int16)
            for at in range(0, len(whole), 1920):
                piece = whole[at : at + 1920].reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(piece, "s16", stream.layout.name)
                frame.sample_rate, frame.pts = RATE, at + round(clock_s * RATE)
                packets += stream.encode(frame)
            packets += stream.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _add_sound(container, codec, layout, attributes):
    stream = container.add_stream(codec, RATE, layout=layout)
    stream.metadata.update(attributes.get("tags", {}))
    if "disposition" in attributes:
        stream.disposition = attributes["disposition"]
    return stream


def remux(source, target, change=lambda packet: packet, prepare=lambda stream: None):
    """`change` may alter a packet, or drop it by returning None."""
    with av.open(source) as original, av.open(target, "w") as copy:
        copy.metadata.update(original.metadata)
        kept = [*original.streams.video, *original.streams.audio]
        streams = {stream: copy.add_stream_from_template(stream) for stream in kept}
        prepare(copy.streams.video[0])
        for packet in original.demux(kept):
            if packet.size and change(packet) is not None:
                packet.stream = streams[packet.stream]
                copy.mux(packet)
    return target


def joined(target, *paths):
    target.write_bytes(b"".join(path.read_bytes() for path in paths))
    return target


def source_of(path, **choices):
    return Source(location=str(path), filename=path.name, **choices)


def watch(path, **choices):
    """All the frames, and the reader's account of them."""
    with open_media(source_of(path, **choices)) as media:
        reader = PictureReader(media)
        return list(reader), reader.end_ms, reader.warnings


def listen(path, **choices):
    """The tracks' numbers, the samples, and the warnings."""
    source, warnings = source_of(path, **choices), []
    tracks = choose_tracks(source, warnings.append)
    chunks = [np.zeros(0), *read_sound(source, tracks, warnings.append)]
    return [track.number for track in tracks], np.concatenate(chunks), warnings


def beep_starts_ms(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.12)
    return list(loud[np.diff(loud, prepend=-SAMPLE_RATE) > SAMPLE_RATE // 5] * 1000 // SAMPLE_RATE)


def pitches(samples):
    """Every frequency that stands out, to the nearest 20 Hz."""
    power = np.abs(np.fft.rfft(samples))
    peaks = np.flatnonzero(power > power.max() / 2) * SAMPLE_RATE / len(samples)
    return {round(hz / 20) * 20 for hz in peaks}
