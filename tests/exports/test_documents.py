"""Each format that describes a video, read back by someone else's reader or schema."""

import csv
import html
import json
import os
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

import ir_measures
import jsonschema
import pytest
import webvtt
import xmlschema
from pyannote.database.util import load_rttm

from tests.exports.samples import HOSTILE_NAMES, PAL, footage, hit, news, selection_text, video_text
from tests.support import unavailable
from whowhere_core.identification import Identification
from whowhere_core.video import VideoInfo
from whowhere_gateway.exports.material import Footage, IdentifiedVideo, one_line

EBU = {"": "urn:ebu:metadata-schema:ebucore", "dc": "http://purl.org/dc/elements/1.1/"}
NOTHING = IdentifiedVideo(
    Footage("v0", VideoInfo()),
    Identification(video=VideoInfo(), profile=None, people=[], shots=[]),
)
VIDEOS = [
    news(),
    news(source=footage("v2", frame_rate="30000/1001", start_timecode="00:59:00;02")),
    NOTHING,
    *map(news, HOSTILE_NAMES),
]


@pytest.fixture(scope="module")
def schemas():
    if not os.environ.get("SCHEMAS_DIR"):
        unavailable("SCHEMAS_DIR does not name a folder with ebucore/ and mmif/ schemas")
    return Path(os.environ["SCHEMAS_DIR"]).resolve()


def rows(text):
    return list(csv.DictReader(StringIO(text, newline="")))


def test_csv_has_a_row_for_each_time_someone_is_seen_or_heard_and_each_place():
    table = rows(video_text(news(), "csv"))

    assert [
        (row["kind"], row["name"], row["timecode_in"], row["timecode_out"]) for row in table
    ] == [
        ("seen", "Owen", "10:00:02:00", "10:00:04:00"),
        ("seen", "Hélène Marchetti", "10:01:00:00", "10:01:12:10"),
        ("seen", "Owen", "10:01:00:00", "10:01:10:00"),
        ("place", "Pub", "10:01:00:00", "10:01:30:00"),
        ("heard", "Hélène Marchetti", "10:01:00:08", "10:01:20:02"),
        ("seen", "", "10:01:30:00", "10:01:35:00"),
        ("heard", "", "10:01:30:00", "10:01:31:00"),
    ]
    assert (table[1]["external_id"], table[1]["authority_id"]) == ("MAM-7", "Q42")


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("Jim;=1+1;", "Jim;'=1+1;"),
        ('Jean-Luc "J", <b>\tJr', 'Jean-Luc "J", <b>\tJr'),
    ],
)
def test_no_csv_cell_is_a_formula(name, cell):
    assert rows(video_text(news(name), "csv"))[1]["name"] == cell


def test_a_search_as_csv_keeps_its_ranking():
    table = rows(selection_text([hit(PAL, 9_000, 9_480), hit(PAL, 0, 40, 0.6)], "csv"))

    assert [(row["rank"], row["score"], row["timecode_out"]) for row in table] == [
        ("1", "0.9", "10:00:09:12"),
        ("2", "0.6", "10:00:00:01"),
    ]


@pytest.mark.parametrize("name", ["Hélène", *HOSTILE_NAMES])
def test_webvtt_shows_each_name_as_text_while_the_face_is_seen(name):
    cues = webvtt.from_string(video_text(news(name), "vtt"))

    assert [(cue.start, cue.end, html.unescape(cue.text)) for cue in cues] == [
        ("00:00:02.000", "00:00:04.000", "Owen"),
        ("00:01:00.000", "00:01:12.400", one_line(name)),
        ("00:01:00.000", "00:01:10.000", "Owen"),
    ]


def test_ebucore_follows_the_official_schema(schemas):
    folder = schemas / "ebucore"
    schema = xmlschema.XMLSchema(
        folder / "ebucore.xsd",
        allow="local",
        uri_mapper=lambda uri: str(folder / Path(uri).name) if uri.startswith("http") else uri,
    )

    for video in VIDEOS:
        schema.validate(video_text(video, "ebucore"))


@pytest.mark.parametrize("name", ["Hélène", *HOSTILE_NAMES])
def test_ebucore_gives_each_appearance_its_name_and_timecodes(name):
    core = ElementTree.fromstring(video_text(news(name), "ebucore"))[0]

    part = core.find("part[@typeLabel='appearance']", EBU)
    assert part.findtext("contributor/contactDetails/name", None, EBU) == one_line(name)
    assert [time.text for time in part.iterfind("*/timecode", EBU)] == [
        "10:01:00:00",
        "10:01:12:10",
    ]
    assert [one.text for one in core.iterfind("identifier/dc:identifier", EBU)] == [
        *("MAM-7", "old 7", "v1", "0x060A2B34", "TAPE0042")
    ]


def test_mmif_follows_the_official_schema(schemas):
    schema = json.loads((schemas / "mmif/mmif.json").read_text())
    versions = json.loads((schemas / "mmif/attypeversions.json").read_text())

    for video in VIDEOS:
        document = json.loads(video_text(video, "mmif"))
        jsonschema.validate(document, schema)
        for annotation in document["documents"] + document["views"][0]["annotations"]:
            kind, version = annotation["@type"].split("/")[-2:]
            assert versions[kind] == version


def test_mmif_places_a_face_in_time_and_in_pixels():
    annotations = json.loads(video_text(news("<b>"), "mmif"))["views"][0]["annotations"]

    speech, face, box = (a["properties"] for a in annotations if a["properties"]["label"] == "<b>")
    assert (speech["start"], face["start"], face["end"]) == (60_300, 60_000, 72_400)
    assert box["coordinates"] == [[256, 144], [512, 144], [256, 432], [512, 432]]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("Hélène Marchetti", "Hélène_Marchetti"),
        ('"Tab\there\nand there', "_Tab_here_and_there"),
        ("Owen", "Owen_p1"),
    ],
)
def test_rttm_gives_each_speaker_one_label_of_their_own(tmp_path, name, label):
    (tmp_path / "news.rttm").write_text(video_text(news(name), "rttm"))

    turns = load_rttm(tmp_path / "news.rttm")["Six_o'clock_news"].itertracks(yield_label=True)
    assert [(turn.start, round(turn.end, 3), who) for turn, _, who in turns] == [
        (60.3, 80.1, label),
        (90, 91, "p3"),
    ]


def test_a_trec_run_is_scored_in_our_order_even_where_scores_tie():
    hits = [hit(PAL, 0, 40, 1.0, shot=4), hit(footage("v2"), 0, 40, 1.0)]
    run = ir_measures.read_trec_run(StringIO(selection_text(hits, "trec", name="Jim\tin Pub")))

    relevant = {"Jim_in_Pub": {"shotMAM-7_5": 1}}
    assert ir_measures.calc_aggregate([ir_measures.AP], relevant, run) == {ir_measures.AP: 1}
