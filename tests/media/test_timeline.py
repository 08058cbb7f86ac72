"""Times are a player's, from the first frame, with the sound in step."""

from fractions import Fraction
from itertools import count

import pytest
from pytest import approx  # noqa: PT013

from tests.media.making import (
    beep_starts_ms,
    beeps,
    joined,
    listen,
    make,
    number_of,
    remux,
    sound,
    source_of,
    watch,
)
from whowhere_core.media.probe import probe

IN_STEP_MS = 45
TS_PACKET = 188


def assert_clean(path, seconds, *, slack_ms=0):
    frames, end_ms, warnings = watch(path)
    _, samples, sound_warnings = listen(path)

    assert [number_of(frame) for frame in frames] == list(range(seconds * 25))
    times = [frame.time_ms for frame in frames]
    assert [*times, end_ms] == approx(list(range(0, seconds * 1000 + 1, 40)), abs=slack_ms)
    assert beep_starts_ms(samples) == approx(times[::25], abs=IN_STEP_MS)
    assert warnings + sound_warnings == []


@pytest.mark.parametrize(
    ("name", "codec", "sound_codec"),
    [
        ("a.mp4", "libx264", "aac"),
        ("a.mp4", "libx265", "aac"),
        ("a.mov", "mpeg4", "pcm_s16le"),
        ("a.mkv", "libx264", "libopus"),
        ("a.mxf", "mpeg2video", "pcm_s24le"),
        ("a.mxf", "libx264", "pcm_s16le"),
        ("a.ts", "libx264", "ac3"),
        ("a.m2ts", "libx264", "ac3"),
        ("a.mpg", "mpeg2video", "mp2"),
        ("a.flv", "libx264", "aac"),
    ],
)
def test_every_wrapper_gives_the_same_timeline(tmp_path, name, codec, sound_codec):
    assert_clean(make(tmp_path / name, 2, [sound(beeps(2), codec=sound_codec)], codec=codec), 2)


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_frames_without_timestamps_are_counted(tmp_path, codec):
    """AVI stores no time at which to show a frame."""
    frames, end_ms, _ = watch(make(tmp_path / "a.avi", codec=codec))

    assert [(f.time_ms, number_of(f)) for f in frames] == [(n * 40, n) for n in range(50)]
    assert end_ms == 2000


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_rate_keeps_its_times(tmp_path, name):
    times = [0, 33, 67, 100, 400, 433, 15_000, 15_020, 15_040, 16_000, 16_100]

    frames, end_ms, warnings = watch(make(tmp_path / name, codec="libx264", times_ms=times))

    assert [frame.time_ms for frame in frames] == times
    assert end_ms > times[-1]
    assert warnings == []


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_one_frame_is_a_video(tmp_path, name):
    frames, end_ms, warnings = watch(make(tmp_path / name, 0.04, codec="libx264"))

    assert ([frame.time_ms for frame in frames], end_ms, warnings) == ([0], 40, [])


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp4"])
def test_a_clock_that_starts_late_is_set_to_zero(tmp_path, name):
    assert_clean(make(tmp_path / name, 2, [sound(beeps(2))], clock_s=3600), 2)


def test_a_clock_that_wraps_runs_on(tmp_path):
    wraps_at_s = 2**33 // 90_000

    assert_clean(make(tmp_path / "a.ts", 4, [sound(beeps(4))], clock_s=wraps_at_s - 2), 4)


@pytest.mark.parametrize("codec", ["mpeg2video", "libx264"])
@pytest.mark.parametrize("clocks_s", [(0, 0, 0), (0, 600, 30), (50_000, 10, 90_000), (9, 11, 13)])
def test_clean_splices_make_one_timeline_and_no_warning(tmp_path, codec, clocks_s):
    parts = [
        make(tmp_path / f"{n}.ts", 2, [sound(beeps(2))], codec=codec, first=n * 50, clock_s=clock_s)
        for n, clock_s in enumerate(clocks_s)
    ]

    assert_clean(joined(tmp_path / "a.ts", *parts), 6, slack_ms=40)


@pytest.mark.parametrize("codec", ["mpeg2video", "libx264"])
def test_a_capture_that_starts_between_keyframes_starts_at_its_first_frame(tmp_path, codec):
    path = make(tmp_path / "a.ts", 5, [sound(beeps(5))], codec=codec, options={"g": "40"})
    data = path.read_bytes()
    path.write_bytes(data[len(data) // 10 // TS_PACKET * TS_PACKET :])

    frames, _, warnings = watch(path)
    _, samples, sound_warnings = listen(path)

    assert number_of(frames[0]) > 25
    assert frames[0].time_ms == 0
    seconds = [frame.time_ms for frame in frames if number_of(frame) % 25 == 0]
    assert beep_starts_ms(samples)[-3:] == approx(seconds[-3:], abs=IN_STEP_MS)
    assert warnings + sound_warnings == []


def test_frames_that_cannot_be_shown_still_count_in_the_timecode(tmp_path):
    options, tags = {"bf": "0", "g": "10"}, {"timecode": "10:00:00:00"}
    whole = make(tmp_path / "a.mkv", codec="libx264", options=options, tags=tags)
    numbers = count()

    def spoil_first_keyframe(packet):
        if not next(numbers):
            packet.update(bytes(packet.size))
        return packet

    path = remux(whole, tmp_path / "b.mkv", spoil_first_keyframe)

    assert number_of(watch(path)[0][0]) == 10
    assert probe(source_of(path)).start_timecode == "10:00:00:10"


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp4", "a.mxf"])
@pytest.mark.parametrize("filler", [b"\0", b"\x9c"])
def test_a_damaged_stretch_is_reported_and_the_rest_stays_in_step(tmp_path, name, filler):
    sound_codec = "pcm_s16le" if name == "a.mxf" else "mp2"
    path = make(tmp_path / name, 8, [sound(beeps(8), codec=sound_codec)])
    data = bytearray(path.read_bytes())
    start, length = len(data) * 4 // 10, len(data) // 8
    data[start : start + length] = filler * length
    path.write_bytes(data)

    frames, end_ms, warnings = watch(path)

    assert [(f.time_ms, number_of(f)) for f in frames[-50:]] == [
        (n * 40, n) for n in range(150, 200)
    ]
    assert end_ms == 8000
    assert beep_starts_ms(listen(path)[1])[-2:] == approx([6000, 7000], abs=IN_STEP_MS)
    assert len(warnings) == 1
    assert f"{name} is damaged near 0:0" in warnings[0]


def _with_one_stamp_moved(path, kind, seconds):
    """Muxers refuse such a file, so this edits the PES header."""
    data = bytearray(path.read_bytes())
    at = data.index({"picture": b"\0\0\1\xe0", "sound": b"\0\0\1\xc0"}[kind], len(data) // 3)
    for field in range(at + 9, at + 9 + data[at + 8], 5):
        moved = int.from_bytes(data[field + 1 : field + 3]) + 2 * round(seconds * 90_000 / 2**15)
        data[field + 1 : field + 3] = moved.to_bytes(2)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("kind", ["picture", "sound"])
@pytest.mark.parametrize("seconds", [5, 5000, -50])
def test_one_wrong_timestamp_shifts_nothing_after_it(tmp_path, kind, seconds):
    path = make(tmp_path / "a.ts", 6, [sound(beeps(6))], options={"bf": "0"}, clock_s=100)

    frames, end_ms, _ = watch(_with_one_stamp_moved(path, kind, seconds))

    assert [(f.time_ms, number_of(f)) for f in frames] == [(n * 40, n) for n in range(150)]
    assert end_ms == 6000
    assert beep_starts_ms(listen(path)[1])[-3:] == approx([3000, 4000, 5000], abs=IN_STEP_MS)


def test_sound_that_starts_late_or_pauses_stays_in_step(tmp_path):
    def without_two_beeps(packet):
        second = int(packet.pts * packet.time_base + Fraction(1, 10))
        return None if packet.stream.type == "audio" and second in (0, 2) else packet

    whole = make(tmp_path / "a.mkv", 4, [sound(beeps(4))])

    samples = listen(remux(whole, tmp_path / "b.mkv", without_two_beeps))[1]

    assert beep_starts_ms(samples) == approx([1000, 3000], abs=IN_STEP_MS)


@pytest.mark.parametrize("kind", ["audio", "video"])
def test_a_track_that_pauses_while_another_plays_on_is_no_splice(tmp_path, kind):
    def with_a_pause(packet):
        paused = packet.stream.type == kind and 0.9 < packet.pts * packet.time_base < 12.9
        return None if paused else packet

    whole = make(tmp_path / "a.mkv", 14, [sound(beeps(14))], options={"g": "1", "bf": "0"})
    path = remux(whole, tmp_path / "a.ts", with_a_pause)

    frames, end_ms, warnings = watch(path)

    assert (frames[-1].time_ms, end_ms, warnings) == (13_960, 14_000, [])
    assert beep_starts_ms(listen(path)[1])[-1] == approx(13_000, abs=IN_STEP_MS)


def test_lost_signal_leaves_its_gap_and_a_warning(tmp_path):
    path = make(tmp_path / "a.ts", 6, [sound(beeps(6))], codec="libx265")
    data = path.read_bytes()
    third = len(data) // 3 // TS_PACKET * TS_PACKET
    path.write_bytes(data[:third] + data[2 * third :])

    _, end_ms, warnings = watch(path)

    assert (end_ms, len(warnings)) == (6000, 1)
    assert beep_starts_ms(listen(path)[1])[-1] == approx(5000, abs=IN_STEP_MS)


def test_sound_from_long_before_the_picture_is_dropped(tmp_path):
    def without_early_frames(packet):
        early = packet.stream.type == "video" and packet.pts * packet.time_base < 7.45
        return None if early else packet

    whole = make(tmp_path / "a.mkv", 10, [sound(beeps(10))], options={"g": "1", "bf": "0"})
    late = remux(whole, tmp_path / "b.mkv", without_early_frames)
    seconds = [frame.time_ms for frame in watch(late)[0] if number_of(frame) % 25 == 0]

    assert beep_starts_ms(listen(late)[1]) == approx(seconds, abs=IN_STEP_MS)


def test_a_recording_that_goes_on_in_other_streams_is_not_cut_short_in_silence(tmp_path):
    first = make(tmp_path / "1.ts", 12, [sound(beeps(12))])
    other_streams = {"mpegts_start_pid": "700", "muxrate": "8000000"}
    second = make(tmp_path / "2.ts", 2, [sound(beeps(2))], muxing=other_streams)

    _, end_ms, warnings = watch(joined(tmp_path / "a.ts", first, second))

    assert end_ms == 12_000
    assert "a.ts has no picture after 0:12" in warnings[-1]
