import json
from itertools import permutations

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from whowhere.cli import main
from whowhere.evaluation.faces import FaceScore, Sighting, score_faces
from whowhere.evaluation.search import score_search
from whowhere.evaluation.speakers import score_speakers
from whowhere_core.identification import Appearance, Identification, Person
from whowhere_core.time import Span
from whowhere_core.values import Box
from whowhere_core.video import VideoInfo

LEFT, RIGHT = Box(0.1, 0.2, 0.3, 0.5), Box(0.6, 0.2, 0.8, 0.5)


def person(name, start_s, end_s, box=LEFT):
    span = {"start_ms": start_s * 1000, "end_ms": end_s * 1000}
    seen = Appearance(**span, box=box, speaking=None, confidence=1, linked_by=None)
    return Person(id=f"{name}{start_s}", name=name, appearances=[seen], speech=[Span(**span)])


def result(*people):
    video = VideoInfo(duration_ms=100_000)
    return Identification(video=video, profile=None, people=list(people), shots=[])


NEWS = result(
    person("Hélène Marchetti", 0, 10),
    person("Owen Reid", 10, 20),
    person(None, 20, 30),
    person("Lin Xiaoyu", 60, 70),
)


def rttm(*turns, video="late_news"):
    line = "SPEAKER {} 1 {} {} <NA> <NA> {} <NA> <NA>\n"
    return "".join(line.format(video, *turn) for turn in turns)


@pytest.fixture
def evaluate(tmp_path):
    """Runs the command on files with the given names and contents."""

    def run(kind, files, *options):
        for name, content in files.items():
            text = content if isinstance(content, str | bytes) else content.model_dump_json()
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        paths = [str(tmp_path / name) for name in files]
        return CliRunner().invoke(
            main, ["evaluate", kind, *paths, *options], catch_exceptions=False
        )

    return run


def total(done):
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)["total"]


@pytest.mark.parametrize(
    "reference",
    [
        "video,time,name\nlate news,5,Hélène Marchetti\nlate news,5,Ann Other\n"
        "late news,10,Hélène Marchetti\nlate news,25,Owen Reid\nlate news,62.5,\n",
        (
            "Name;File;Time\r\nHELENE MARCHETTI;D:\\in\\Late_News.mxf;0:05\r\n"
            "Ann Other;late news.mxf;5,0\r\n;;\r\nHélène Marchetti;late news.mxf;0:00:10\r\n"
            "Owen Reid;late news.mxf;25\r\n;late news.mxf;1:02,5\r\n"
        ).encode("utf-16"),
    ],
    ids=["plain", "from a spreadsheet"],
)
def test_each_kind_of_face_error_is_counted(evaluate, reference):
    done = evaluate("faces", {"truth.csv": reference, "late news.json": NEWS}, "--json")

    counts = {"correct": 1, "confused": 1, "missed": 2, "inserted": 1}
    rates = {"precision": 1 / 3, "recall": 1 / 4, "f": 2 / 7, "eger": 1}
    assert total(done) == pytest.approx(counts | rates)


def test_with_boxes_a_name_counts_only_on_the_right_face(evaluate):
    swapped = result(person("Ann", 0, 9, RIGHT), person("Bob", 0, 9, LEFT))
    header = "video,time_ms,name,left,top,right,bottom\n"

    def correct(rows):
        files = {"truth.csv": header + rows, "a.json": swapped}
        return total(evaluate("faces", files, "--json"))["correct"]

    assert correct("a,500,Ann\na,500,Bob\n") == 2
    assert correct("a,500,Ann,0,0,0.5,1\na,500,Bob,0.5,0,1,1\n") == 0
    assert correct("a,500,Bob,0,0,0.5,1\na,500,Ann,0.5,0,1,1\n") == 2


@given(*[st.sets(st.sampled_from("ABCDE"))] * 2)
def test_every_name_at_a_keyframe_is_counted_once(true, said):
    reference = [Sighting("v", 0), *(Sighting("v", 0, name) for name in true)]

    score = score_faces(reference, {"v": result(*(person(name, 0, 1) for name in said))})["v"]

    assert score.correct == len(true & said)
    assert score.correct + score.confused + score.missed == len(true)
    assert score.correct + score.confused + score.inserted == len(said)


def test_a_rate_of_nothing_is_not_a_number():
    assert (FaceScore(missed=2).precision, FaceScore(missed=2).f) == (None, 0)


def test_each_kind_of_speaker_error_is_timed(evaluate):
    truth = "\ufeff;; a comment\r\n" + rttm((0, 12, "ann"), (12, 18, "bob"), (28, 4, "cy"))

    done = evaluate("speakers", {"truth.rttm": truth, "late news.json": NEWS}, "--json")

    seconds = {"speech_s": 34, "missed_s": 4, "false_s": 10, "confused_s": 10}
    assert total(done) == pytest.approx(seconds | {"der": 24 / 34})


def test_collar_overlap_and_regions_narrow_what_is_scored(evaluate, tmp_path):
    files = {"truth.rttm": rttm((0, 10, "a"), (8, 12, "b")), "other.rttm": rttm((0, 20, "x"))}
    (tmp_path / "part.uem").write_text("late_news 1 0 5\n")

    def speech_s(*options):
        return total(evaluate("speakers", files, "--json", *options))["speech_s"]

    assert speech_s() == 22
    assert speech_s("--skip-overlap") == 18
    assert speech_s("--collar", "0.25") == 20
    assert speech_s("--uem", str(tmp_path / "part.uem")) == 5


@given(*[st.lists(st.sets(st.integers(0, 2)), min_size=6, max_size=6)] * 2)
def test_the_error_is_that_of_the_best_pairing_of_speakers(true, said):
    def speech(seconds):
        spans = [Span(start_ms=at * 1000, end_ms=at * 1000 + 1000) for at in range(6)]
        return {"v": {str(n): [spans[at] for at in range(6) if n in seconds[at]] for n in range(3)}}

    def error(order):
        pairs = zip(true, said, strict=True)
        return sum(max(len(a), len(b)) - len(a & {order[n] for n in b}) for a, b in pairs)

    score = score_speakers(speech(true), speech(said))["v"]

    least = min(map(error, permutations(range(3))))
    assert score.missed_s + score.false_s + score.confused_s == pytest.approx(least)


def test_map_is_over_all_topics_that_have_a_relevant_shot(evaluate):
    files = {
        "qrels": "jim 0 a 1\njim 0 b 0\njim 0 c 2\njim 0 d 1\nann 0 a 1\nbob 0 a 1\nnil 0 a 0\n",
        "jim.trec": "jim Q0 c 3 1 x\njim Q0 a 1 3 x\njim Q0 b 2 2 x\n",
        "ann.trec": "ann Q0 a 1 1 x\n",
    }

    assert total(evaluate("search", files, "--json")) == pytest.approx({"ap": (5 / 9 + 1 + 0) / 3})
    assert [line.split() for line in evaluate("search", files).stdout.splitlines()] == [
        ["Topic", "AP"],
        ["jim", "0.556"],
        ["ann", "1.000"],
        ["bob", "0.000"],
        ["all", "0.519"],
    ]


def test_a_search_that_found_nothing_scores_nothing():
    assert score_search({"jim": {"a": 1}}, {}) == {"jim": 0}


@pytest.mark.parametrize(
    ("kind", "reference", "found", "complaint"),
    [
        ("faces", "video,time,name\nother,1,Ann\n", NEWS, "'other', and no results"),
        ("faces", "video,time,name\na,5000,Ann\n", NEWS, "ends at 1:40"),
        ("faces", "video,time,name\na,10:00:01:00,Ann\n", NEWS, "line 2: '10:00:01:00' is not"),
        ("faces", "video;time;name\na;1,234;Ann\n", NEWS, "'1,234' is not a time"),
        ("faces", "video,time,who\na,1,Ann\n", NEWS, "names nobody"),
        ("faces", "video,time,name,left\na,1,Ann,320\n", NEWS, "from 0 to 1"),
        ("faces", "video,time,name\na,1,Ann\n", "{}", "a.json is not an identification"),
        ("speakers", rttm((0, 1, "Ann Other")).replace(" <NA>\n", "\n"), NEWS, "no space"),
        ("speakers", rttm((0, "nan", "a")), NEWS, "line 1: the duration must be a number"),
        ("speakers", rttm((5, -1, "a")), NEWS, "5 s to 4 s is no stretch"),
        ("speakers", "0.5 2.0 Ann\n", NEWS, "not RTTM"),
        ("speakers", b"\xff\xfeS\0", NEWS, "not UTF-8"),
        ("search", "t Q0 a 1 1 x\n", "t 0 a 1\n", "not TREC qrels"),
        ("search", "t 0 a 1\n", "t Q0 a 1 1 x\nt Q0 a 2 0 x\n", "ranked twice"),
        ("search", "t 0 a 1\nt 0 a 0\n", "", "judged otherwise"),
        ("search", "9159 0 a 1\n", "jim Q0 a 1 1 x\n", "share no topic"),
    ],
)
def test_bad_input_is_refused_with_its_cause(evaluate, kind, reference, found, complaint):
    done = evaluate(kind, {"reference": reference, "a.json": found})

    assert done.exit_code == 1
    assert complaint in done.output
