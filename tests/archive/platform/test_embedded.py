"""`whowhere serve` and `whowhere.Archive`, with real processes and models."""

import subprocess
import sys

import pytest

from tests.archive.platform.processes import Server, gone
from tests.archive.servers import wait_for
from whowhere import Archive
from whowhere.demo.cast import COLLINS
from whowhere.demo.rooms import STUDIO

pytestmark = pytest.mark.usefixtures("models")


@pytest.fixture
def serve(settings):
    started = []

    def start():
        started.append(Server(settings.archive, min_free_mb=0))
        return started[-1]

    yield start
    for server in started:
        server.kill()


def test_a_job_outlives_a_stop_and_a_kill_and_no_process_does(settings, serve, new_clip, stalled):
    with Archive(settings.archive) as archive:
        accepted = archive.submit(clip := new_clip()).model_dump()

    with stalled(clip):
        server = serve()
        server.api.running(accepted, "face")
        children = server.children()
        assert server.stop() == 0
        assert gone(children)

        server = serve()
        server.api.running(accepted, "face", attempt=1)
        children = server.children()
        server.kill()
        wait_for(lambda: gone(children))

    server = serve()
    job = server.api.ended(accepted)
    assert (job["state"], job["stages"]["face"]["attempts"]) == ("done", 2)
    done = [line for line in server.lines() if line["message"] == "The job is done"]
    assert [line["job_id"] for line in done] == [job["id"]]


def test_a_video_that_kills_its_worker_holds_nothing_up(settings, serve, new_clip, stalled):
    with Archive(settings.archive) as archive:
        poison = archive.submit(clip := new_clip()).model_dump()
        with stalled(clip):
            server = serve()
            for attempt in (1, 2, 3):
                server.api.running(poison, "face", attempt)
                server.worker().kill()
            assert server.api.ended(poison)["error_code"] == "worker_lost"

        files = {"file": ("news.mp4", new_clip().read_bytes())}
        result = server.api.post("/identify", params={"wait": 120}, files=files).json()
        assert [person["name"] for person in result["people"]] == [COLLINS.name]
        assert result["missing_stages"] == []

        video = archive.index(new_clip(), title="From Python")
        assert server.api.get(f"/videos/{video.id}").json()["title"] == "From Python"


def test_python_and_the_shell_need_no_server(settings, new_clip, room_pictures):
    with Archive(settings.archive) as archive:
        video = archive.index(new_clip(), external_id="A1", aired_on="2024-05-01")
        assert [p.name for p in archive.identification(video.id).people] == [COLLINS.name]
        archive.locations.teach(STUDIO.name, room_pictures[STUDIO.name])
        archive.undo(archive.people.rename(COLLINS.name, "Someone Else").id)
        archive.people.rename(COLLINS.name, "The Commander")

    command = [sys.executable, "-m", "whowhere", "reindex", "--archive", settings.archive]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "to rebuild: 1. Of those, to decode again: 0." in output
    with Archive(settings.archive) as archive:
        assert archive.video(video.id).indexed_at > video.indexed_at
        found = archive.search("the commander", STUDIO.name)
        assert [hit.external_id for hit in found.results] == ["A1"]
        archive.people.erase("The Commander")
        assert archive.people.list(named=True).total == 0
