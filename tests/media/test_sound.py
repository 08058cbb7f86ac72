"""One main mix is heard, and never blended with another."""

import numpy as np
import pytest
from av.stream import Disposition

from tests.media.making import (
    RATE,
    beep_starts_ms,
    beeps,
    joined,
    listen,
    make,
    pitches,
    remux,
    silence,
    sound,
    source_of,
    tone,
)
from whowhere_core.errors import InvalidInputError
from whowhere_core.media.probe import probe
from whowhere_core.media.sound import CHUNK_SAMPLES, choose_tracks, read_sound

MAIN, OTHER = beeps(3, 440), beeps(3, 1500)
QUIET = silence(3)


def pcm(*channels, **attributes):
    return sound(*channels, codec="pcm_s16le", **attributes)


def heard(path, **choices):
    tracks, samples, warnings = listen(path, **choices)
    assert warnings == []
    return tracks, pitches(samples)


@pytest.mark.parametrize("name", ["a.mxf", "a.mov"])
def test_of_sixteen_mono_tracks_the_first_with_a_programme_is_heard(tmp_path, name):
    linear_timecode = np.sign(tone(3, 1920)) * 0.3
    sting = np.concatenate([MAIN[: RATE // 5], QUIET[RATE // 5 :]])
    feeds = [QUIET, tone(3), linear_timecode, sting, MAIN, OTHER, *[QUIET] * 10]
    path = make(tmp_path / name, 3, map(pcm, feeds), tags={"timecode": "10:00:00:00"})

    assert heard(path) == ([5], {440})
    assert heard(path, audio_tracks=[6]) == ([6], {1500})
    assert heard(path, audio_tracks=[6, 5]) == ([5, 6], {440, 1500})


@pytest.mark.parametrize("count", [8, 16])
@pytest.mark.parametrize("name", ["a.mkv", "a.mov"])
def test_of_separate_feeds_in_one_track_one_pair_is_heard(tmp_path, name, count):
    feeds = [QUIET, QUIET, MAIN, MAIN, OTHER, OTHER, *[QUIET] * (count - 6)]

    assert heard(make(tmp_path / name, 3, [pcm(*feeds)])) == ([1], {440})


@pytest.mark.parametrize(
    "track",
    [
        sound(QUIET, QUIET, MAIN, QUIET, QUIET, QUIET, codec="ac3", layout="5.1(side)"),
        sound(QUIET, QUIET, MAIN, *[QUIET] * 5, codec="aac", layout="7.1"),
        pcm(QUIET, MAIN),
        pcm(MAIN, -MAIN),
    ],
    ids=["5.1", "7.1", "right only", "out of phase"],
)
def test_speech_is_heard_wherever_it_lies_in_a_mix(tmp_path, track):
    samples = listen(make(tmp_path / "a.mkv", 3, [track]))[1]

    assert beep_starts_ms(samples) == pytest.approx([0, 1000, 2000], abs=45)


@pytest.mark.parametrize(
    ("name", "mark"),
    [
        ("a.ts", {"disposition": Disposition.visual_impaired, "tags": {"language": "eng"}}),
        ("a.ts", {"tags": {"language": "qad"}}),
        ("a.mkv", {"disposition": Disposition.comment}),
    ],
)
def test_audio_description_is_passed_over_though_it_is_first_and_busier(tmp_path, name, mark):
    sparse = np.concatenate([MAIN[: RATE // 2], QUIET[RATE // 2 :]])
    path = make(tmp_path / name, 3, [sound(OTHER, **mark), sound(sparse)])

    assert heard(path) == ([2], {440})
    assert heard(path, audio_tracks=[1]) == ([1], {1500})


def test_of_two_languages_the_default_is_heard(tmp_path):
    tracks = [sound(OTHER), sound(MAIN, disposition=Disposition.default)]

    assert heard(make(tmp_path / "a.mkv", 3, tracks)) == ([2], {440})


def test_the_layout_may_change_midway(tmp_path):
    layouts = [(MAIN, MAIN), (QUIET, QUIET, MAIN, QUIET, QUIET, QUIET), (MAIN,)]
    parts = [
        make(tmp_path / f"{n}.ts", 3, [sound(*channels, codec="ac3", layout=layout)])
        for n, (channels, layout) in enumerate(zip(layouts, ["stereo", "5.1", "mono"], strict=True))
    ]

    _, samples, warnings = listen(joined(tmp_path / "a.ts", *parts))

    assert beep_starts_ms(samples) == pytest.approx(list(range(0, 9000, 1000)), abs=60)
    assert warnings == []


def _with_unknown_codec(path):
    path.write_bytes(path.read_bytes().replace(b"A_AC3", b"A_XYZ"))
    return path


def _with_scrambled_packets(path):
    def scramble(packet):
        if packet.stream.codec_context.name == "ac3":
            packet.update(b"\x55" * packet.size)
        return packet

    return remux(path, path.with_stem("b"), scramble).replace(path)


@pytest.mark.parametrize("spoil", [_with_unknown_codec, _with_scrambled_packets])
@pytest.mark.parametrize("others", [[], [sound(MAIN)]], ids=["alone", "before a good one"])
def test_a_track_that_cannot_be_decoded_gives_a_warning(tmp_path, spoil, others):
    path = spoil(make(tmp_path / "a.mkv", 3, [sound(OTHER, codec="ac3"), *others]))

    _, samples, warnings = listen(path)

    assert warnings == ["Sound track 1 of a.mkv cannot be decoded, and was not heard."]
    assert len(beep_starts_ms(samples)) == 3 * len(others)


@pytest.mark.parametrize(
    ("number", "reason"), [(0, "no sound track 0"), (2, "it has 1"), (1, "unsupported codec")]
)
def test_choosing_a_track_that_cannot_be_heard_is_refused(tmp_path, number, reason):
    path = _with_unknown_codec(make(tmp_path / "a.mkv", 3, [sound(MAIN, codec="ac3")]))

    with pytest.raises(InvalidInputError, match=reason):
        probe(source_of(path, audio_tracks=[number]))


def test_no_sound_and_silence_are_no_fault(tmp_path):
    tracks, samples, warnings = listen(make(tmp_path / "a.mov", 3, [pcm(QUIET), pcm(QUIET)]))

    assert (tracks, samples.any(), warnings) == ([1], False, [])
    assert choose_tracks(source_of(make(tmp_path / "b.mov"))) == []


def test_sound_comes_in_whole_chunks(tmp_path):
    source = source_of(make(tmp_path / "a.mov", 25, [pcm(beeps(25))], codec="mpeg4", rate=1))

    lengths = [len(chunk) for chunk in read_sound(source, choose_tracks(source))]

    assert lengths == [CHUNK_SAMPLES, CHUNK_SAMPLES, CHUNK_SAMPLES // 2]
