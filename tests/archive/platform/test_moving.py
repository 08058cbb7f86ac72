"""Moving an archive to PostgreSQL, and keeping its files on S3."""

import os
import subprocess
import sys
from contextlib import closing

import fsspec
from fastapi.testclient import TestClient
from sqlalchemy import select

from tests.archive.platform.processes import variables
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.schema import all_tables
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.jobs.runner import run_next
from whowhere_core.media.probe import probe
from whowhere_core.people.corrections import rename
from whowhere_core.video import Source
from whowhere_gateway.app import create_app


def rows(context):
    with context.database.read() as session:
        tables = all_tables().tables.items()
        return {name: sorted(map(repr, session.execute(select(table)))) for name, table in tables}


def test_an_archive_moves_whole_and_goes_on_working(
    context, client, upload, work, services, postgresql, bucket, new_clip, tmp_path
):
    kept, deleted = upload(external_id="A1", aired_on="2024-05-01"), upload()
    work()
    client.delete(f"/videos/{deleted['video_id']}")
    rename(context, "Hélène Marchetti", "Hélène Moreau")
    unfinished = upload()
    place = {
        "archive": tmp_path / "moved",
        "database_url": postgresql.new_database(),
        "files_url": f"{bucket}/archive",
    }

    def move():
        command = [sys.executable, "-m", "whowhere", "migrate", "--from", context.settings.archive]
        environment = os.environ | variables(**place)
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert (done := move()).returncode == 0, done.stderr
    assert "holds an archive already" in move().stderr

    settings = ArchiveSettings(**place, min_free_mb=0)
    with closing(ArchiveContext(settings, services.with_profile)) as moved:
        assert rows(moved) == rows(context)
        assert dict(moved.files) == dict(context.files)
        api = TestClient(create_app(moved), "http://127.0.0.1", client=("127.0.0.1", 1))
        added = api.post("/identify", files={"file": ("a.mp4", new_clip().read_bytes())}).json()
        while run_next(moved, services.with_profile, "worker"):
            pass
        found = api.get("/search", params={"person": "Hélène Moreau"}).json()["results"]
        assert {hit["video_id"] for hit in found} == {
            each["video_id"] for each in (kept, unfinished, added)
        }

        address = f"{bucket}/archive/videos/{added['video_id']}/source.mp4"
        assert probe(Source.of(address)).duration_ms == 2400
        api.delete(f"/videos/{added['video_id']}").raise_for_status()
        assert not any(added["video_id"] in key for key in moved.files)


def test_a_video_on_s3_is_indexed_where_it_lies(context, client, work, bucket, new_clip):
    fsspec.filesystem("s3").put_file(str(new_clip()), address := f"{bucket}/tapes/news 1.mp4")
    # In a process of its own, whose prober knows the mock's address.
    script = "import sys, whowhere; whowhere.Archive(sys.argv[1]).submit(sys.argv[2])"
    subprocess.run([sys.executable, "-c", script, context.settings.archive, address], check=True)
    work()

    (video,) = client.get("/videos").json()["results"]
    assert (video["source"], video["info"]["filename"]) == (address, "news 1.mp4")
    assert video["indexed_at"]
