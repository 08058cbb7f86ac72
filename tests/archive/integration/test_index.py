"""`whowhere index`. The test works the queue itself, with services that need no model."""

import os
import shutil
import subprocess
import sys

import fsspec
import pytest

from tests.archive.platform.fakes import FakeServices
from whowhere_core.archive.profile import set_profile
from whowhere_core.jobs.runner import run_next
from whowhere_core.settings import Profile


@pytest.fixture
def bind_quick():
    return FakeServices().with_profile


@pytest.fixture
def tree(tmp_path, programme):
    """Three videos with different bytes, and files that are none."""
    root, video = tmp_path / "tree", programme.path.read_bytes()
    for number, name in enumerate(["2023/a.mp4", "2024/[b] é.MOV", "2024/c.mp4"]):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(video + b"\0\0\0\x0cfree" + number.to_bytes(4))
    (root / "2024/._c.mp4").write_text("Finder's notes")
    (root / "notes.txt").write_text("notes")
    (root / "2024/loop").symlink_to("..")
    return root


@pytest.fixture
def index(shell, context, bind_quick):
    def run(*arguments, status=0, analyse=True):
        result = shell("index", "--no-wait", *arguments, status=status)
        while analyse and run_next(context, bind_quick, "test"):
            pass
        return result

    return run


def videos(client):
    return {one["info"]["filename"]: one for one in client.get("/videos").json()["results"]}


def test_a_bad_file_is_named_and_the_rest_of_the_tree_is_indexed(index, client, tree):
    (tree / "2023/broken.mxf").write_text("not a video")
    os.mkfifo(tree / "2023/pipe.ts")

    result = index(tree, tree / "missing", status=1)
    assert result.stdout == "3 queued, 1 failed.\n"
    for fault in ("2023/broken.mxf: ", "pipe.ts is not a regular file", "missing cannot be read"):
        assert fault in result.stderr
    assert videos(client).keys() == {"a.mp4", "[b] é.MOV", "c.mp4"}


def test_a_second_run_goes_on_where_the_first_stopped_and_reads_no_known_file(index, client, tree):
    index(tree / "2023")
    index(tree / "2024/c.mp4", analyse=False)
    known = tree / "2023/a.mp4"
    status = known.stat()
    known.write_bytes(bytes(status.st_size))  # It would be refused if it were read.
    os.utime(known, ns=(status.st_atime_ns, status.st_mtime_ns))

    assert index(tree).stdout == "1 already known, 2 queued.\n"
    assert index(tree).stdout == "3 already known.\n"
    assert client.get("/jobs").json()["total"] == 3


def test_a_moved_tree_is_relinked_and_a_deleted_video_can_be_added_again(index, client, tree):
    index(tree)
    client.delete(f"/videos/{videos(client)['c.mp4']['id']}")
    assert index(tree).stdout == "2 already known, 1 queued.\n"

    moved = tree.with_name("moved")
    for old, new in ((tree, moved), (moved, tree)):
        assert index(shutil.move(old, new)).stdout == "3 already known.\n"
        assert videos(client)["a.mp4"]["source"] == str(new / "2023/a.mp4")


def test_a_manifest_describes_videos_even_those_indexed_before(index, client, tree):
    index(tree / "2023")
    text = (
        "Katalog;;\r\nFile;Asset ID;Title;Air date\r\n2023/a.mp4;007;Café für zwei;01.05.2023\r\n"
        "2023/a.mp4;WEB-1;;\r\n2024\\[b] é.MOV;008;;\r\n"
    )
    (tree / "list.csv").write_bytes(text.encode("cp1252"))

    index("--manifest", tree / "list.csv", "--collection", "News")
    found = videos(client)
    assert found.keys() == {"a.mp4", "[b] é.MOV"}
    assert [found["a.mp4"][key] for key in ("external_ids", "title", "aired_on", "collection")] == [
        *(["007", "WEB-1"], "Café für zwei", "2023-05-01", "News")
    ]


def test_an_archive_that_fell_back_takes_a_few_files_but_no_tree(index, context, tree):
    with context.database.write() as session:
        set_profile(session, Profile.CLASSIC, "The models could not be had.")
    assert index(tree, analyse=False).stdout == "3 queued.\n"

    for number in range(10):
        (tree / f"{number}.mp4").touch()
    assert "takes no bulk ingest" in index(tree, status=1, analyse=False).stderr


def test_an_s3_prefix_is_indexed_where_it_lies(context, client, tree, bucket):
    for key in ("news/a.mp4", "news-private/c.mp4"):
        fsspec.filesystem("s3").put_file(next(tree.rglob(key[-5:])), f"{bucket}/{key}")

    # A new process: this one's probers started before the bucket's address was in the environment.
    command = [sys.executable, "-m", "whowhere", "index", "--no-wait", f"{bucket}/news"]
    output = subprocess.check_output([*command, "--archive", context.settings.archive], text=True)
    assert output == "1 queued.\n"
    assert videos(client)["a.mp4"]["source"] == f"{bucket}/news/a.mp4"
