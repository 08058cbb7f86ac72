import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest

from tests.archive.conftest import on_both_databases
from tests.archive.servers import wait_for
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.errors import InvalidInputError
from whowhere_core.jobs.prober import probe_safely
from whowhere_core.people.corrections import rename
from whowhere_core.search.query import Query
from whowhere_core.search.shots import search
from whowhere_core.video import Source

MULTIPART = {"content-type": "multipart/form-data; boundary=x"}
FILE_PART = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.mp4"\r\n\r\n'


@pytest.fixture
def media(tmp_path, monkeypatch):
    (folder := tmp_path / "media").mkdir()
    monkeypatch.setenv("WHOWHERE_SOURCE_ROOTS", str(folder))
    return folder


@pytest.fixture
def refer(client):
    def post(path, **fields):
        return (
            client.post("/identify", json={"source": str(path), **fields}).raise_for_status().json()
        )

    return post


def kept(context):
    return [*context.files, *(context.settings.archive / "incoming").glob("*")]


def limit(context, **settings):
    context.settings = context.settings.model_copy(update=settings)


@on_both_databases
def test_the_same_bytes_share_one_analysis_and_keep_every_id(context, client, upload, new_clip):
    clip = new_clip()
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda name: upload(clip, external_id=name), "abcd"))

    assert len({(answer["job_id"], answer["video_id"]) for answer in answers}) == 1
    assert sum(not answer["known"] for answer in answers) == 1
    (video,) = client.get("/videos", params={"external_id": "c"}).json()["results"]
    assert sorted(video["external_ids"]) == list("abcd")
    assert kept(context) == [f"videos/{video['id']}/source.mp4"]
    assert upload(clip, audio_tracks="1")["video_id"] != video["id"]


def test_a_source_by_reference_is_not_copied_or_deleted(context, client, refer, media, new_clip):
    path = shutil.copy(new_clip(), media / "news.mp4")
    video_id = refer(path)["video_id"]

    assert kept(context) == []
    assert client.get(f"/videos/{video_id}").json()["source"] == str(path)
    path.rename(away := path.with_suffix(".away"))
    assert client.patch(f"/videos/{video_id}", json={"start_timecode": None}).status_code == 200
    away.rename(path)
    assert client.delete(f"/videos/{video_id}").status_code == 204
    assert path.exists()
    assert client.post("/identify", json={"source": str(new_clip())}).status_code == 422


def test_files_that_differ_only_between_the_samples_are_two_videos(refer, media, new_clip):
    padding = 8 * 2**20
    first = bytearray(new_clip().read_bytes() + padding.to_bytes(4) + b"free" + bytes(padding - 8))
    second = first.copy()
    second[-(2**17)] = 1
    for name, data in {"a.mp4": first, "b.mp4": second, "copy.mp4": first}.items():
        (media / name).write_bytes(data)

    a, b, copy = (refer(media / name)["video_id"] for name in ("a.mp4", "b.mp4", "copy.mp4"))

    assert a == copy != b


def test_a_moved_file_is_found_again_and_another_is_refused(
    context, client, upload, refer, media, new_clip
):
    clip = new_clip()
    address = f"/videos/{upload(clip)['video_id']}"
    other, same = shutil.copy(new_clip(), media / "b.mp4"), shutil.copy(clip, media / "a.mp4")

    assert client.patch(address, json={"source": str(other)}).json()["code"] == "different_file"
    assert client.patch(address, json={"source": str(same)}).json()["source"] == str(same)
    assert kept(context) == []
    assert refer(moved := same.rename(media / "moved.mp4"))["known"]
    assert client.get(address).json()["source"] == str(moved)


@pytest.mark.parametrize("cut", [0, 10, 30_000])
def test_what_is_no_video_is_refused_by_name_and_not_kept(context, client, new_clip, cut):
    data = new_clip().read_bytes()[:cut]

    answer = client.post("/identify", files={"file": ("../Nachrichten ä.mp4", data)})

    assert answer.status_code == 422
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.json()["detail"].startswith("Nachrichten ä.mp4 is")
    assert kept(context) == []


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        ({"content": b"video"}, 415, "multipart"),
        ({"content": b"{", "headers": {"content-type": "application/json"}}, 422, "JSON"),
        (
            {"content": b"", "headers": MULTIPART | {"content-length": str(10**12)}},
            413,
            "200,000 MB",
        ),
        ({"content": b"", "headers": MULTIPART | {"content-length": str(3 * 10**8)}}, 422, "short"),
        ({"json": {"source": "x" * 10**5}}, 413, "too long"),
        ({"files": {"video": ("a.mp4", b"")}}, 422, "named `file`"),
        ({"files": {"video": ("a.mp4", bytes(10**5))}}, 413, "named `file`"),
        ({"files": [("file", ("a.mp4", b"a")), ("file", ("b.mp4", b"b"))]}, 422, "one file"),
        ({"content": FILE_PART + b"half", "headers": MULTIPART}, 422, "cut short"),
        (
            {"content": b"junk", "headers": {"content-type": "multipart/form-data"}},
            422,
            "form data",
        ),
    ],
)
def test_a_malformed_request_says_what_is_wrong(context, client, request_, status, words):
    answer = client.post("/identify", **request_)

    assert answer.status_code == status
    assert words in answer.json()["detail"]
    assert kept(context) == []


@pytest.mark.parametrize(
    "field",
    [
        {"aired_on": "Tuesday"},
        {"titel": "News"},
        {"title": "a\0b"},
        {"start_timecode": "10:00:00:25"},
        {"audio_tracks": "1,2"},
        {"program": "1"},
    ],
)
def test_a_bad_option_is_refused_before_a_job_exists(context, client, new_clip, field):
    answer = client.post(
        "/identify", files={"file": ("a.mp4", new_clip().read_bytes())}, data=field
    )

    assert answer.status_code == 422
    assert client.get("/jobs").json()["total"] == 0
    assert kept(context) == []


@pytest.mark.parametrize(
    ("setting", "status", "code"),
    [({"max_queued_jobs": 1}, 429, "queue_full"), ({"min_free_mb": 10**12}, 507, "disk_full")],
)
def test_a_full_queue_or_disk_answers_before_reading(
    context, client, upload, setting, status, code
):
    upload()
    limit(context, **setting)
    read = []

    answer = client.post("/identify", content=(read.append(1) for _ in "x"), headers=MULTIPART)

    assert (answer.status_code, answer.json()["code"], read) == (status, code, [])


def test_a_file_that_crashes_the_decoder_is_refused_alone(new_clip, stalled):
    def kill_probers():
        for child in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                if child.cmdline()[-1:] == ["whowhere_core.jobs.prober"]:
                    child.kill()

    clip = new_clip()
    with stalled(clip), ThreadPoolExecutor() as pool:
        probing = pool.submit(probe_safely, Source.of(clip))
        wait_for(lambda: kill_probers() or probing.done())
        with pytest.raises(InvalidInputError, match="crashed"):
            probing.result()

    assert probe_safely(Source.of(clip)).frame_rate == "25/1"


def test_waiting_gives_the_result_the_failure_or_the_job(client, new_clip, work, services):
    def post(wait):
        return client.post("/identify", params={"wait": wait}, files={"file": ("a.mp4", data)})

    data = new_clip().read_bytes()
    late = post(0.01)
    assert (late.status_code, late.headers["location"]) == (202, f"/jobs/{late.json()['job_id']}")
    client.post(f"{late.headers['location']}/cancel")

    for errors, status in (({"clustering": ValueError()}, 422), ({}, 200)):
        services.errors = errors
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(post, 120)
            wait_for(lambda answer=answer: work() or answer.done())
        assert answer.result().status_code == status

    assert answer.result().json()["people"][0]["name"] == "Hélène Marchetti"


@on_both_databases
def test_videos_are_found_by_what_travels_with_them(client, upload):
    journal = upload(title="Le Journal Télévisé", aired_on="2024-05-01", collection="news")
    soap = upload(title="100% Drama", aired_on="2024-06-01", external_id="007")

    def found(**query):
        return [video["id"] for video in client.get("/videos", params=query).json()["results"]]

    assert found() == [soap["video_id"], journal["video_id"]]
    assert found(title="TELEVISE journ") == found(collection="news") == [journal["video_id"]]
    assert found(aired_to="2024-05-01") == found(limit=1, offset=1) == [journal["video_id"]]
    assert found(aired_from="2024-05-02") == found(aired_on="2024-06-01") == [soap["video_id"]]
    assert found(external_id="007") == [soap["video_id"]]
    assert found(title="%") == found(external_id="7") == []
    assert client.get("/videos", params={"externalid": "007"}).status_code == 422
    assert client.get("/videos/%00").status_code in (404, 422)


@on_both_databases
def test_a_patch_changes_only_what_it_names(client, upload, work):
    accepted = upload(
        title="News", collection="news", external_id="a", start_timecode="10:00:00:00"
    )
    address = f"/videos/{accepted['video_id']}"
    work()

    def first_timecode():
        result = client.get(f"{address}/identification").json()
        return result["people"][0]["appearances"][0]["timecode_in"]

    before = client.get(address).json()
    assert first_timecode() == "10:00:00:00"
    changes = {"collection": None, "external_ids": ["b", "a"], "start_timecode": "01:00:00:00"}
    after = client.patch(address, json=changes).json()

    assert (after["title"], after["collection"], after["external_id"]) == ("News", None, "b")
    assert after["revision"] > before["revision"]
    assert first_timecode() == "01:00:00:00"
    assert client.patch(address, json={"start_timecode": "noon"}).status_code == 422
    assert client.patch(address, json={"titel": "News"}).status_code == 422
    client.patch(address, json={"start_timecode": None})
    assert first_timecode() == "00:00:00:00"


@on_both_databases
def test_deleting_a_video_removes_all_that_came_from_it(context, client, upload, work):
    address = f"/videos/{upload()['video_id']}"
    work()

    assert client.delete(address).status_code == 204

    assert client.get(address).json()["code"] == "unknown_video"
    assert client.get("/jobs").json()["total"] == client.get("/people").json()["total"] == 0
    assert kept(context) == []


@on_both_databases
def test_every_gateway_sees_a_video_and_a_correction_at_once(context, upload, work, bind_quick):
    upload()
    work()
    with closing(ArchiveContext(context.settings, bind_quick)) as other:
        assert search(other, Query(person=["Hélène Marchetti"])).total == 1
        upload()
        work()
        assert search(other, Query(person=["Hélène Marchetti"])).total == 2
        rename(context, "Hélène Marchetti", "Hélène Moreau")
        assert search(other, Query(person=["Hélène Moreau"])).total == 2


def test_metrics_count_jobs_and_hold_no_address(client, upload, work):
    upload(), upload()
    work("face")
    client.get("/videos/Marchetti")

    text = client.get("/metrics").text

    assert 'whowhere_jobs{state="running"} 2.0' in text
    assert 'whowhere_stages_ready{stage="location"} 2.0' in text
    assert 'route="/videos/{video_id}",status="404"' in text
    assert "Marchetti" not in text


def test_the_api_reference_loads_nothing_from_other_hosts(client):
    page = client.get("/docs").text

    assert "//" not in page
    for address in re.findall(r'(?:src|href)="(docs/.*?)"', page):
        assert len(client.get(f"/{address}").raise_for_status().content) > 10_000
    assert "/identify" in client.get("/openapi.json").json()["paths"]
