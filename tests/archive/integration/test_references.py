"""Sources by reference, and the watch folder."""

import shutil
import sys
from threading import Event

import pytest

from whowhere_core.ingest.roots import Roots, SourceRefusedError
from whowhere_core.ingest.watch import WatchFolder


@pytest.fixture
def root(tmp_path, programme):
    """`media`, with a video in it, and links to the video in `media-private` beside it."""
    for folder in ("media", "media-private"):
        (tmp_path / folder).mkdir()
    shutil.copy(programme.path, tmp_path / "media/news.mp4")
    (tmp_path / "media-private/secret.mp4").write_bytes(programme.path.read_bytes() + bytes(8))
    (tmp_path / "media/out.mp4").symlink_to(tmp_path / "media-private/secret.mp4")
    (tmp_path / "media/out").symlink_to(tmp_path / "media-private")
    return tmp_path / "media"


@pytest.mark.parametrize(
    "source",
    [
        "{root}/../media-private/secret.mp4",
        "{root}-private/secret.mp4",
        "{root}/out.mp4",
        "{root}/out/secret.mp4",
        "{root}/out/../media-private/secret.mp4",
        "{root}/missing.mp4",
        "{root}/news.mp4\0",
        "{root}/" + "long" * 100,
        "{root}",
        "news.mp4",
        "file://{root}/news.mp4",
        "concat:{root}/news.mp4",
        "s3://masters/news-private/a.mxf",
        "s3://masters/news/../private/a.mxf",
        "s3://masters/news//a.mxf",
        "s3://masters/news/",
    ],
)
def test_nothing_outside_the_roots_is_admitted(root, source):
    with pytest.raises(SourceRefusedError):
        Roots([root, "s3://masters/news"]).admit(source.format(root=root))


def test_what_is_under_a_root_is_admitted_by_its_real_path(root, tmp_path):
    (tmp_path / "mount").symlink_to(root)
    (root / "latest.mp4").symlink_to("news.mp4")
    roots = Roots([tmp_path / "mount", "s3://masters/news"])

    assert roots.admit(f"{tmp_path}/mount/latest.mp4") == str(root / "news.mp4")
    assert roots.admit("s3://masters/news/2024/a b.mxf") == "s3://masters/news/2024/a b.mxf"


def test_the_api_takes_a_source_only_under_a_root_and_copies_nothing(
    client, context, root, monkeypatch
):
    body = {"source": str(root / "news.mp4")}
    assert "WHOWHERE_SOURCE_ROOTS" in client.post("/identify", json=body).json()["detail"]

    monkeypatch.setenv("WHOWHERE_SOURCE_ROOTS", f"s3://masters, {root}")
    video = f"/videos/{client.post('/identify', json=body).json()['video_id']}"
    assert client.get(video).json()["source"] == body["source"]
    assert not list(context.files)
    outside = {"source": str(root / "out.mp4")}
    assert client.post("/identify", json=outside).json()["code"] == "source_not_allowed"
    assert client.patch(video, json=outside).json()["code"] == "source_not_allowed"


@pytest.fixture
def watch(context, client, root):
    """Starts watching, and gives a function that looks at a time and lists the archive's videos."""

    def start():
        folder = WatchFolder(context, root, settle_s=30)

        def look(*times_s):
            for now_s in times_s:
                folder.look(now_s, Event())
            return [video["info"]["filename"] for video in client.get("/videos").json()["results"]]

        return look

    return start


def test_the_watch_folder_waits_until_a_file_stops_growing_and_follows_no_link(watch, root):
    look, whole = watch(), (root / "news.mp4").read_bytes()
    (root / "news.mp4").write_bytes(whole[:5000])
    (root / ".news.mp4").write_bytes(whole)
    assert look(0, 20) == []

    (root / "news.mp4").write_bytes(whole)
    assert look(40, 60) == []
    assert look(70) == ["news.mp4"]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells who has a file open.")
def test_the_watch_folder_waits_for_a_copy_that_has_stalled(watch, root):
    look = watch()
    with (root / "news.mp4").open("ab"):
        assert look(0, 100) == []
    assert look(101) == ["news.mp4"]


def test_the_watch_folder_names_a_bad_file_once_and_takes_it_when_mended(watch, root, caplog):
    look, whole = watch(), (root / "news.mp4").read_bytes()
    (root / "news.mp4").write_text("not a video")
    assert look(0, 30, 60) == []
    assert caplog.text.count("news.mp4 is not a video") == 1

    (root / "news.mp4").write_bytes(whole)
    assert look(90, 120) == ["news.mp4"]


def test_a_deleted_video_is_not_taken_from_the_watch_folder_again(watch, client):
    assert watch()(0, 30) == ["news.mp4"]
    client.delete(f"/videos/{client.get('/videos').json()['results'][0]['id']}")

    assert watch()(0, 30) == []
