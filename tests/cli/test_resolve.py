import json

import pytest
from click.testing import CliRunner

from whowhere.cli import main

TRACK = {"id": 7, "start_ms": 0, "end_ms": 4000, "box": [0.4, 0.2, 0.6, 0.5], "embedding": [0.1]}
EVIDENCE = {
    "schema": "whowhere.evidence/1",
    "shots": [{"start_ms": 9000, "end_ms": 9500}, {"start_ms": 0, "end_ms": 4000}],
    "face_tracks": [TRACK],
    "speech_turns": [{"id": "3", "start_ms": 200, "end_ms": 9000, "speaker": "c_19"}],
    "talking": [{"face_track": "7", "speech_turn": "3", "probability": 0.9}],
    "captions": [{"start_ms": 500, "end_ms": 3500, "name": "Hélène [red]Boucher\x1b[2J"}],
}


def resolve(folder, document, encoding="utf-8", out="out"):
    path = folder / "news.json"
    path.write_text(
        document if isinstance(document, str) else json.dumps(document, ensure_ascii=False),
        encoding,
    )
    return CliRunner().invoke(
        main,
        ["resolve", str(path), "--out", str(folder / out)],
        catch_exceptions=False,
        env={"COLUMNS": "200"},
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_evidence_becomes_an_identification_with_null_for_what_it_lacks(tmp_path, encoding):
    done = resolve(tmp_path, EVIDENCE, encoding)

    result = json.loads((tmp_path / "out/news.json").read_text("utf-8"))
    (person,) = result["people"]
    assert (result["schema"], result["profile"], result["video"]["frame_rate"]) == (
        "whowhere.identification/1",
        None,
        None,
    )
    assert person["name"] == EVIDENCE["captions"][0]["name"]
    assert person["speech"] == [{"start_ms": 200, "end_ms": 9000}]
    assert person["appearances"][0]["timecode_in"] is None
    assert [shot["start_ms"] for shot in result["shots"]] == [9000, 0]
    assert "Hélène [red]Boucher" in done.stdout
    assert "\x1b" not in done.stdout


def test_the_result_never_overwrites_its_evidence(tmp_path):
    resolve(tmp_path, {"shots": []}, out=".")

    assert json.loads((tmp_path / "news.json").read_text()) == {"shots": []}
    assert json.loads((tmp_path / "news-2.json").read_text())["people"] == []


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ("Running order", "not JSON"),
        ({}, "shots: Field required"),
        ({"shots": [{"start_ms": 5, "end_ms": 5}]}, "shots.0"),
        (EVIDENCE | {"schema": "whowhere.evidence/9"}, "schema"),
        (EVIDENCE | {"face_tracks": [TRACK, TRACK]}, "two face tracks have the id '7'"),
        (EVIDENCE | {"face_tracks": [TRACK | {"id": 8}]}, "one is unknown"),
        (EVIDENCE | {"face_tracks": [TRACK | {"box": [410, 20, 600, 300]}]}, "as fractions"),
        (
            EVIDENCE | {"face_tracks": [TRACK, TRACK | {"id": 8, "embedding": [1, 2]}]},
            "differ in length",
        ),
        (EVIDENCE | {"video": {"frame_rate": "fast"}}, "frame_rate"),
    ],
)
def test_bad_evidence_is_refused_with_its_cause(tmp_path, document, cause):
    done = resolve(tmp_path, document)

    assert done.exit_code == 1
    assert "news.json" in done.stderr
    assert cause in done.stderr
