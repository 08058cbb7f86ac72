from typing import get_args
from zipfile import ZipFile

import pytest

from tests.archive.people.footage import Face
from tests.exports.test_sequences import cuts, read
from whowhere_core.video import VideoInfo
from whowhere_gateway.exports.formats import SearchFormat, VideoFormat

JIM, PAT = Face("jim", "Jim Öst", speaks=True), Face("pat", "Pat Lund")


@pytest.fixture
def video(user, client):
    video_id = user.add(JIM, Face("jim"), PAT, Face("jim"), location="/m/a.mxf", external_id="N-1")
    client.patch(f"/videos/{video_id}", json={"start_timecode": "10:00:00:00"})
    return video_id


@pytest.mark.parametrize("format", get_args(VideoFormat))
def test_a_video_exports_with_its_corrections_the_same_from_the_shell(
    user, client, shell, video, format
):
    user.post("/people/Jim Öst/rename", name="Jimmy")

    answer = client.get(f"/videos/{video}/export", params={"format": format})
    assert "Jimmy" in answer.text
    assert "Öst" not in answer.text
    assert shell("export", "N-1", "--format", format).stdout_bytes == answer.content


@pytest.mark.parametrize("format", get_args(SearchFormat))
def test_a_search_exports_the_same_from_the_shell(client, shell, video, format):
    answer = client.get("/search/export", params={"person": "jim ost", "format": format})

    assert answer.headers["X-Total-Count"] == "3"
    assert "filename*=UTF-8''Jim-%C3%96st." in answer.headers["Content-Disposition"]
    assert shell("export", "--person", "jim ost", "--format", format).stdout_bytes == answer.content


def test_a_search_opens_as_a_sequence_that_relinks(user, client, video):
    query = {"person": user.ids(video)[0], "format": "otio", "handles_ms": 2000}
    timeline = read(client.get("/search/export", params=query).text, "otio")

    assert timeline.name == "Jim Öst"
    assert sorted(cut[1:] for cut in cuts(timeline)) == [
        ("10:00:00:00", "10:00:12:00"),
        ("10:00:13:00", "10:00:20:00"),
    ]
    assert timeline.find_clips()[0].media_reference.target_url == "file:///m/a.mxf"


def test_a_reader_exports_chosen_shots_in_the_order_given(client, video, key_for):
    shots = [{"video_id": video, "start_ms": at, "end_ms": at + 5000} for at in (15_000, 0)]
    body = {"format": "edl", "name": 'Promo"\r\nX-Evil: 1', "handles_ms": 0, "shots": shots}

    answer = client.post("/shots/export", json=body, headers=key_for("read"))
    assert [cut[1] for cut in cuts(read(answer.text, "edl"))] == ["10:00:15:00", "10:00:00:00"]
    assert 'filename="Promo-X-Evil-1.edl"' in answer.headers["Content-Disposition"]


def test_a_shot_that_is_not_there_is_refused(client, video):
    def code(video_id, end_ms):
        shot = {"video_id": video_id, "start_ms": 0, "end_ms": end_ms}
        return client.post("/shots/export", json={"format": "edl", "shots": [shot]}).json()["code"]

    assert (code("nothing", 40), code(video, 10**30)) == ("unknown_video", "invalid_input")


def test_a_protected_span_is_in_no_export(user, client, video):
    user.post(f"/videos/{video}/protections", start_ms=10_000, end_ms=15_000)

    for format in get_args(VideoFormat):
        assert "Pat" not in client.get(f"/videos/{video}/export", params={"format": format}).text


def test_the_shell_saves_a_split_list_as_a_zip(user, studio, add_video, shell, video, tmp_path):
    evidence = studio.footage(JIM)[0]
    add_video(evidence.model_copy(update={"video": VideoInfo(frame_rate="30000/1001")}))
    arguments = ("export", "--person", "Jim Öst", "--format", "edl")

    assert "give --out" in shell(*arguments, status=2).stderr
    shell(*arguments, "--out", tmp_path / "jim.edl")
    assert len(ZipFile(tmp_path / "jim.zip").namelist()) == 2
