"""Edits, read back by OpenTimelineIO and its CMX 3600 adapter."""

import re
from fractions import Fraction
from io import BytesIO
from zipfile import ZipFile

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exports.samples import HOSTILE_NAMES, PAL, footage, hit, news, selection_text, video_text
from whowhere_gateway.exports.formats import export_selection
from whowhere_gateway.exports.material import Selection, one_line

NTSC = footage("ntsc", frame_rate="30000/1001", start_timecode="01:00:00;00")
both_formats = pytest.mark.parametrize("format", ["otio", "edl"])


def read(text, format, rate=25):
    if format == "otio":
        return otio.adapters.read_from_string(text, "otio_json")
    return otio.adapters.read_from_string(text, "cmx_3600", rate=rate)


def clips(timeline):
    return [clip for track in timeline.video_tracks() for clip in track.find_clips()]


def cuts(timeline):
    """Each clip's name, and its source in and out."""
    ranges = ((clip.name, clip.source_range) for clip in clips(timeline))
    return [
        (name, part.start_time.to_timecode(), part.end_time_exclusive().to_timecode())
        for name, part in ranges
    ]


@both_formats
@pytest.mark.parametrize("name", ["Hélène Marchetti", *HOSTILE_NAMES])
def test_a_video_is_one_clip_with_a_marker_for_each_named_person_and_place(format, name):
    (clip,) = clips(read(video_text(news(name), format), format))

    assert clip.source_range.duration.value == 45_000
    assert [(m.marked_range.start_time.to_timecode(), m.name) for m in clip.markers] == [
        ("10:00:02:00", "Owen"),
        ("10:01:00:00", one_line(name) + (" (Economist)" if format == "edl" else "")),
        ("10:01:00:00", "Owen"),
        ("10:01:00:00", "Pub"),
    ]


@both_formats
def test_hits_that_touch_are_joined_given_handles_and_kept_best_first(format):
    hits = [
        hit(PAL, 64_000, 66_000),
        hit(footage("b"), 400, 2_000),
        hit(PAL, 1_799_000, 1_800_000),
        hit(PAL, 60_000, 64_000),
        hit(PAL, 67_000, 68_000),
    ]

    assert cuts(read(selection_text(hits, format, handles_ms=1_000), format)) == [
        ("Six o'clock news.mxf", "10:00:59:00", "10:01:09:00"),
        ("b.mov", "00:00:00:00", "00:00:03:00"),
        ("Six o'clock news.mxf", "10:29:58:00", "10:30:00:00"),
    ]


@pytest.mark.parametrize(
    ("format", "url"),
    [
        ("otio", "file:///archive/news/Six%20o%27clock%20news.mxf"),
        ("edl", "/archive/news/Six o'clock news.mxf"),
    ],
)
def test_a_clip_relinks_by_its_reel_name_and_by_its_source(format, url):
    timeline = read(selection_text([hit(PAL, 0, 1_000)], format), format)

    (clip,) = clips(timeline)
    assert (clip.metadata["cmx_3600"]["reel"], clip.media_reference.target_url) == ("TAPE0042", url)
    assert timeline.audio_tracks()


def test_files_share_an_edl_reel_only_when_they_came_from_one():
    sources = [
        footage("a", filename="Café news.mov"),
        footage("b", filename="Cafe news.mxf"),
        footage("c", filename="black.mov"),
        footage("d", reel_name="T1"),
        footage("e", reel_name="T1"),
    ]
    timeline = read(selection_text([hit(source, 0, 40) for source in sources], "edl"), "edl")

    reels = [clip.metadata["cmx_3600"]["reel"] for clip in clips(timeline)]
    assert reels == ["Cafe_news", "Cafe_news_2", "black_2", "T1", "T1"]


@given(
    st.sampled_from(
        [
            ("24000/1001", "00:59:00:00", 84_960),
            ("25/1", "10:00:00:00", 900_000),
            ("30000/1001", "01:00:00:00", 108_000),
            ("30000/1001", "01:00:00;00", 107_892),
            ("60000/1001", "01:00:00;00", 215_784),
        ]
    ),
    st.integers(0, 120_000),
    st.integers(1, 5_000),
    st.sampled_from(["otio", "edl"]),
)
def test_a_cut_is_exact_to_the_frame_at_every_rate(kind, first, length, format):
    rate, start_timecode, offset = Fraction(kind[0]), *kind[1:]
    source = footage("a", frame_rate=kind[0], start_timecode=start_timecode)
    times = [round(frame * 1000 / rate) for frame in (first, first + length)]

    (clip,) = clips(read(selection_text([hit(source, *times)], format), format, float(rate)))
    assert clip.source_range.start_time.value == offset + first
    assert clip.source_range.duration.value == length


@pytest.mark.parametrize(("format", "suffix"), [("edl", "edl"), ("avid", "txt")])
def test_a_list_is_split_at_999_events_and_by_frame_rate(format, suffix):
    hits = [hit(NTSC, 0, 1_001), *(hit(PAL, n * 1_000, n * 1_000 + 40) for n in range(1_000))]
    file = export_selection(Selection("../Jim in Pub", hits, 0), format)

    assert (file.filename, file.media_type) == ("Jim-in-Pub.zip", "application/zip")
    bundle = ZipFile(BytesIO(file.content))
    texts = {name: bundle.read(name).decode() for name in bundle.namelist()}
    counts = {name: len(re.findall(r"^(\d{3} |whowhere)", texts[name], re.M)) for name in texts}
    assert counts == {
        f"Jim-in-Pub-1-29.97df.{suffix}": 1,
        f"Jim-in-Pub-2-25fps.{suffix}": 999,
        f"Jim-in-Pub-3-25fps.{suffix}": 1,
    }
    assert "01:00:00;00" in texts[f"Jim-in-Pub-1-29.97df.{suffix}"]


def test_an_edl_says_whether_it_drops_frames():
    assert "\r\nFCM: DROP FRAME\r\n" in selection_text([hit(NTSC, 0, 1_001)], "edl")
    assert "\r\nFCM: NON-DROP FRAME\r\n" in selection_text([hit(PAL, 0, 1_000)], "edl")


def test_one_timeline_holds_clips_of_several_rates_with_their_sound_in_step():
    timeline = read(selection_text([hit(NTSC, 0, 1_001), hit(PAL, 0, 2_000)], "otio"), "otio")

    assert [round(track.duration().to_seconds(), 3) for track in timeline.tracks] == [3.001, 3.001]


@both_formats
def test_a_search_that_found_nothing_is_an_empty_edit(format):
    assert clips(read(selection_text([], format), format)) == []


@pytest.mark.parametrize("name", ["Hélène", *HOSTILE_NAMES])
def test_an_avid_list_has_six_fields_and_one_marker_a_frame(name):
    lines = [line.split("\t") for line in video_text(news(name), "avid").splitlines()]

    assert lines == [
        ["whowhere", "10:00:02:00", "V1", "red", "Owen", "1"],
        ["whowhere", "10:01:00:00", "V1", "red", f"{one_line(name)} (Economist); Owen; Pub", "1"],
    ]


def test_the_avid_markers_of_a_search_fall_on_the_hits_in_its_edl():
    hits = [hit(PAL, 60_000, 64_000), hit(PAL, 9_000, 10_000)]
    timeline = read(selection_text(hits, "edl", handles_ms=1_000), "edl")
    lines = selection_text(hits, "avid", handles_ms=1_000).splitlines()

    marked = [m.marked_range.start_time.to_timecode() for c in clips(timeline) for m in c.markers]
    assert [line.split("\t")[1] for line in lines] == marked == ["01:00:01:00", "01:00:07:00"]
