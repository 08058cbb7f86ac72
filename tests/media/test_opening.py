"""What a file says of itself, and the one sentence that refuses a bad one."""

import re
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from tests.media.making import (
    beeps,
    listen,
    make,
    number_of,
    numbered,
    pitches,
    sound,
    source_of,
    watch,
)
from whowhere_core.errors import LimitError
from whowhere_core.media.container import (
    MAX_BYTES,
    ProgrammeChoiceError,
    SourceOfflineError,
    UnreadableVideoError,
)
from whowhere_core.media.probe import probe
from whowhere_core.pictures import to_jpeg
from whowhere_core.timecode import InvalidTimecodeError, Timecodes

NTSC = Fraction(30000, 1001)


def test_a_broadcast_file_describes_itself(tmp_path):
    tracks = [sound(beeps(2), codec="pcm_s24le")]
    tags = {"timecode": "10:00:00:00", "reel_name": "Bänd 42"}

    video = probe(source_of(make(tmp_path / "a.mxf", 2, tracks, tags=tags)))

    assert video.model_dump(exclude={"umid"}, exclude_none=True) == {
        "filename": "a.mxf",
        "duration_ms": 2000,
        "frame_rate": "25/1",
        "start_timecode": "10:00:00:00",
        "width": 160,
        "height": 96,
        "container": "mxf",
        "video_codec": "mpeg2video",
        "audio_codec": "pcm_s24le",
        "reel_name": "Bänd 42",
    }
    assert re.fullmatch("0x060A2B34[0-9A-F]{56}", video.umid)


@pytest.mark.parametrize(("name", "codec"), [("a.gxf", "mpeg2video"), ("a.mxf", "libx264")])
def test_a_decoders_delay_does_not_move_the_timecode(tmp_path, name, codec):
    path = make(
        tmp_path / name, 0.4, codec=codec, size=(720, 576), tags={"timecode": "02:00:00:00"}
    )

    assert probe(source_of(path)).start_timecode == "02:00:00:00"


def test_quicktime_keeps_the_reel_on_its_timecode_track(tmp_path):
    def label(stream):
        stream.metadata.update(timecode="01:00:00:00", reel_name="A001")

    video = probe(source_of(make(tmp_path / "a.mov", prepare=label)))

    assert (video.start_timecode, video.reel_name) == ("01:00:00:00", "A001")


@pytest.mark.parametrize("name", ["a.mov", "a.mxf", "a.mkv"])
def test_drop_frame_is_read_from_the_file(tmp_path, name):
    path = make(tmp_path / name, 1, rate=NTSC, tags={"timecode": "01:00:59;28"})

    timecodes = Timecodes.of(probe(source_of(path)))

    labels = [timecodes.at(frame.time_ms) for frame in watch(path)[0][:3]]
    assert labels == ["01:00:59;28", "01:00:59;29", "01:01:00;02"]


@pytest.mark.parametrize(
    ("rate", "start", "last"),
    [
        (Fraction(24000, 1001), "10:00:00:00", "11:29:59:23"),
        (NTSC, "10:00:00:00", "11:29:59:29"),
        (NTSC, "10:00:00;00", "11:30:05;11"),
    ],
)
def test_the_last_frame_of_ninety_minutes_has_its_timecode(tmp_path, rate, start, last):
    """Only the first and last frames are stored, at the times that they would have."""
    path, count = tmp_path / "a.mov", 90 * 60 * round(rate)
    with av.open(path, "w") as container:
        container.metadata["timecode"] = start
        stream = container.add_stream("mpeg4", rate, width=160, height=96)
        for number in [*range(60), *range(count - 5, count)]:
            frame = av.VideoFrame.from_ndarray(numbered(number, (160, 96)), "rgb24")
            frame.pts, frame.time_base = number, 1 / rate
            container.mux(stream.encode(frame))
        container.mux(stream.encode())

    timecodes = Timecodes.of(probe(source_of(path)))

    assert timecodes.at(watch(path)[0][-1].time_ms) == last


def test_a_supplied_timecode_replaces_the_files_own_unless_it_is_bad(tmp_path):
    path = make(tmp_path / "a.mov", tags={"timecode": "10:00:00:00"})

    assert probe(source_of(path, start_timecode="09:58:00:00")).start_timecode == "09:58:00:00"
    for bad in ("ten o'clock", "10:00:00:25", "24:00:00:00"):
        with pytest.raises(InvalidTimecodeError, match=bad):
            probe(source_of(path, start_timecode=bad))


@pytest.mark.parametrize("own", ["10:00:00:29", "-0:00:01:00", "unknown"])
def test_a_files_own_bad_timecode_is_only_a_warning(tmp_path, own):
    path = make(tmp_path / "a.mkv", tags={"timecode": own})

    assert Timecodes.of(probe(source_of(path))).at(1000) == "00:00:01:00"
    assert watch(path)[2] == ["a.mkv has an invalid start timecode, so timecodes count from zero."]
    assert watch(path, start_timecode="10:00:00:00")[2] == []


def _table_checksum(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte << 24
        for _ in range(8):
            crc = (crc << 1 ^ (0x04C11DB7 if crc >> 31 else 0)) & 0xFFFFFFFF
    return crc.to_bytes(4)


@pytest.fixture
def multiplex(tmp_path):
    """Programmes 7 and 12, their packets interleaved under one table of contents."""
    timed, contents = [], b""
    for number, hz in ((7, 440), (12, 1500)):
        ids = {"service_id": number, "pmt_start_pid": number * 100, "start_pid": number * 100 + 1}
        muxing = {f"mpegts_{name}": str(value) for name, value in ids.items()}
        path = make(tmp_path / "one.ts", 2, [sound(beeps(2, hz))], first=number, muxing=muxing)
        data = path.read_bytes()
        timed += [(at / len(data), data[at : at + 188]) for at in range(0, len(data), 188)]
        contents += struct.pack(">HH", number, 0xE000 | number * 100)
    table = struct.pack(">BHHBH", 0, 0xB009 + len(contents), 1, 0xC1, 0) + contents
    table = (b"\x47\x40\x00\x10\0" + table + _table_checksum(table)).ljust(188, b"\xff")
    packets = [table if packet[1:3] == b"\x40\0" else packet for _, packet in sorted(timed)]
    (tmp_path / "a.ts").write_bytes(b"".join(packets))
    return tmp_path / "a.ts"


@pytest.mark.parametrize("program", [None, 3])
def test_several_programmes_are_refused_with_their_list(multiplex, program):
    with pytest.raises(ProgrammeChoiceError, match=r"a\.ts holds the programmes 7, 12"):
        probe(source_of(multiplex, program=program))


@pytest.mark.parametrize(("program", "hz"), [(7, 440), (12, 1500)])
def test_a_chosen_programme_has_its_own_picture_and_sound(multiplex, program, hz):
    frames, end_ms, warnings = watch(multiplex, program=program)
    tracks, samples, _ = listen(multiplex, program=program)

    assert (number_of(frames[0]), end_ms, warnings) == (program, 2000, [])
    assert (tracks, pitches(samples)) == ([1], {hz})


def test_only_a_transport_stream_has_programmes(tmp_path):
    with pytest.raises(ProgrammeChoiceError, match="no programmes"):
        probe(source_of(make(tmp_path / "a.mp4"), program=1))


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.ffconcat"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile private.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{private}\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "hls"],
)
def test_a_playlist_cannot_reach_another_file(tmp_path, name, playlist):
    (tmp_path / name).write_text(playlist.format(private=make(tmp_path / "private.ts")))

    with pytest.raises(UnreadableVideoError, match=f"{name} is not a video"):
        probe(source_of(tmp_path / name))


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.mxf", "a.dv"])
@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"Running order, Tuesday\n" * 99,
        bytes(200_000),
        np.random.default_rng(0).bytes(200_000),
        to_jpeg(numbered(1, (160, 96))),
    ],
    ids=["empty", "text", "zeros", "noise", "photograph"],
)
def test_what_is_no_video_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)

    with pytest.raises(UnreadableVideoError, match=f"^{name} is "):
        probe(source_of(tmp_path / name))


def test_sound_alone_is_no_video(tmp_path):
    with av.open(tmp_path / "a.m4a", "w") as container:
        stream = container.add_stream("aac", 48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(beeps(1)[None], "fltp", "mono")
        frame.sample_rate = 48_000
        container.mux(stream.encode(frame) + stream.encode())

    with pytest.raises(UnreadableVideoError, match=r"a\.m4a is not a video: it has no picture"):
        probe(source_of(tmp_path / "a.m4a"))


def test_a_picture_in_an_unknown_codec_is_refused(tmp_path):
    path = make(tmp_path / "a.mkv")
    path.write_bytes(path.read_bytes().replace(b"V_MPEG2", b"V_OTHER"))

    with pytest.raises(UnreadableVideoError, match="unsupported codec"):
        probe(source_of(path))


@pytest.mark.parametrize("name", ["gone.mp4", "."])
def test_a_missing_file_is_offline_not_bad(tmp_path, name):
    with pytest.raises(SourceOfflineError, match="cannot be read"):
        probe(source_of(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "muxing"),
    [
        ("index_last.mp4", {}),
        ("index_first.mp4", {"movflags": "+faststart"}),
        ("a.mkv", {}),
        ("a.avi", {}),
        ("a.mxf", {}),
    ],
)
@pytest.mark.parametrize("clock_s", [0, 60])
def test_a_truncated_file_is_refused_by_name(tmp_path, name, muxing, clock_s):
    tracks = [sound(beeps(6), codec="aac" if "mp4" in name else "pcm_s16le")]
    path = make(tmp_path / name, 6, tracks, muxing=muxing, clock_s=clock_s * ("mkv" in name))
    data = path.read_bytes()

    for share in (0.5, 0.02):
        path.write_bytes(data[: int(len(data) * share)])
        with pytest.raises(UnreadableVideoError, match=f"{name} .*(truncated|damaged)"):
            watch(path)


def test_a_broadcast_capture_may_stop_anywhere(tmp_path):
    path = make(tmp_path / "a.ts", 4, [sound(beeps(4))])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])

    assert 1000 < watch(path)[1] < 3000


@pytest.mark.parametrize("name", ["a.mkv", "a.mov"])
def test_sound_that_outlasts_the_picture_is_no_truncation(tmp_path, name):
    assert watch(make(tmp_path / name, 1, [sound(beeps(6))]))[1:] == (1000, [])


def test_too_many_bytes_are_refused(tmp_path):
    path = make(tmp_path / "a.ts")
    with path.open("ab") as file:
        file.truncate(MAX_BYTES + 1)  # Sparse: it takes no space.
    try:
        with pytest.raises(LimitError, match="200 GB"):
            probe(source_of(path))
    finally:
        path.unlink()


def test_too_many_hours_are_refused(tmp_path):
    path = make(tmp_path / "a.mkv", codec="libx264", times_ms=[0, 40, 25 * 3_600_000])

    with pytest.raises(LimitError, match="24 hours"):
        probe(source_of(path))


def test_too_many_pixels_are_refused(tmp_path):
    path = tmp_path / "a.mov"
    with av.open(path, "w") as container:
        stream = container.add_stream("png", 25, width=8200, height=4400)
        stream.pix_fmt = "monob"
        frame = av.VideoFrame(8200, 4400, "monob")
        frame.planes[0].update(bytes(frame.planes[0].buffer_size))
        container.mux(stream.encode(frame) + stream.encode())

    with pytest.raises(LimitError, match="8K"):
        probe(source_of(path))
