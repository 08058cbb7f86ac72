"""The compose file's services on real Redis and PostgreSQL, and all that can go wrong for them."""

import shutil
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.archive.platform.processes import STAGES, Server, System, gone
from tests.archive.servers import wait_for
from whowhere.demo.cast import COLLINS, HOPPER
from whowhere.demo.rooms import CAFE
from whowhere.opening import bind
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.jobs.intake import submit
from whowhere_core.jobs.reindex import finish_reindex, start_reindex
from whowhere_core.jobs.transport import transport
from whowhere_core.video import Source

LEASE_S = 6
DECODERS = ("face", "speech", "ocr")


@pytest.fixture(scope="module")
def system(models, tmp_path_factory, postgresql):
    system = System(tmp_path_factory.mktemp("system"), postgresql, lease_s=LEASE_S)
    try:
        system.up()
        yield system
    finally:
        system.down()


@pytest.fixture
def context(system):
    with closing(bind(ArchiveSettings(**system.settings))) as context:
        yield context


@pytest.fixture
def stuck_at(system, context, new_clip, stalled):
    """A new job whose workers for some stages are in the middle of it, until the block ends."""

    @contextmanager
    def stick(*stages):
        workers = [system.processes[stage].popen for stage in stages]
        with ExitStack() as stack:
            for worker in workers:
                worker.suspend()
            accepted = submit(context, Source.of(file := new_clip())).model_dump()
            if stages == ("location",):
                wait_for(lambda: system.api.job(accepted)["stages"]["face"]["state"] == "done")
                file = next(system.folder.glob(f"**/{accepted['video_id']}/pictures/keyframe*"))
            stack.enter_context(stalled(file))
            for worker, stage in zip(workers, stages, strict=True):
                worker.resume()
                system.api.running(accepted, stage)
            yield accepted

    return stick


def finishes_once(system, accepted):
    job = system.api.ended(accepted)
    assert {row["state"] for row in job["stages"].values()} == {"done"}, job
    result = system.api.get(f"/videos/{job['video_id']}/identification").json()
    assert [person["name"] for person in result["people"]] == [COLLINS.name]

    def endings():
        lines = system.processes["clustering"].lines()
        return [line for line in lines if line["message"] == "The job is done"]

    assert [line["job_id"] for line in endings()].count(job["id"]) == 1
    return job


def restart(system, service):
    children = system.processes[service].children()
    system.processes[service].kill()
    wait_for(lambda: gone(children))
    system.start(service)


def without_ids(document):
    if isinstance(document, list):
        return list(map(without_ids, document))
    if not isinstance(document, dict):
        return document
    kept = (key for key in document if not key.endswith(("id", "_url", "revision")))
    return {key: without_ids(document[key]) for key in kept}


def test_both_modes_give_the_same_answers(system, programme, room_pictures, tmp_path):
    def answers(api):
        job = api.ended(api.upload(programme.path))
        pictures = [("files", picture) for picture in room_pictures[CAFE.name]]
        api.post(f"/locations/{CAFE.name}/examples", files=pictures).raise_for_status()
        query = {"person": HOPPER.name, "location": CAFE.name, "min_score": 0}
        return without_ids(
            [
                api.get(f"/videos/{job['video_id']}/identification").json(),
                api.get("/search", params=query).json(),
                api.post("/people/X/examples", files={"files": ("x.jpg", b"junk")}).json(),
            ]
        )

    server = Server(tmp_path / "embedded", min_free_mb=0)
    try:
        embedded = answers(server.api)
    finally:
        server.stop()

    assert answers(system.api) == embedded
    assert {COLLINS.name, HOPPER.name} <= {person["name"] for person in embedded[0]["people"]}
    assert embedded[1]["results"][0]["start_ms"] in (3200, 6400)


def test_every_health_check_passes_and_no_findings_are_left(system, context):
    for service in (*STAGES, "quick", "gateway"):
        wait_for(lambda service=service: system.is_healthy(service))

    assert system.api.get("/ready").json()["mode"] == "distributed"
    assert transport(context).redis.keys("whowhere:evidence:*") == []
    assert transport(context).redis.config_get("maxmemory-policy").popitem()[1] == "noeviction"


def test_a_killed_clustering_worker_loses_nothing(system, context, new_clip, stalled):
    video_id = finishes_once(system, system.api.upload(new_clip()))["video_id"]

    with stalled(context.settings.archive / f"files/videos/{video_id}/evidence.gz"):
        start_reindex(context)
        (job,) = system.api.get("/jobs", params={"video": video_id, "limit": 1}).json()["results"]
        system.api.running(accepted := {"job_id": job["id"]}, "clustering")
        restart(system, "clustering")
    finish_reindex(context)

    assert finishes_once(system, accepted)["stages"]["clustering"]["attempts"] >= 2


@pytest.mark.parametrize("stages", [DECODERS, ("location",)])
def test_killed_workers_and_a_killed_gateway_lose_nothing(system, stuck_at, stages):
    with stuck_at(*stages) as accepted:
        for service in stages:
            restart(system, service)
    restart(system, "gateway")

    job = finishes_once(system, accepted)
    assert all(job["stages"][stage]["attempts"] >= 2 for stage in stages)


def test_a_video_that_kills_a_worker_holds_nothing_up(system, stuck_at, new_clip):
    with stuck_at("location") as poison:
        for attempt in (1, 2, 3):
            system.api.running(poison, "location", attempt)
            system.processes["location"].children()[-1].kill()
        before = system.api.ended(poison)["stages"]
        finishes_once(system, system.api.upload(new_clip()))

    assert before["location"]["error_code"] == "worker_lost"
    result = system.api.get(f"/videos/{poison['video_id']}/identification").json()
    assert result["missing_stages"] == ["location"]
    system.api.post(f"/jobs/{poison['job_id']}/retry").raise_for_status()
    after = system.api.ended(poison)["stages"]
    assert (after["location"]["state"], after["face"]) == ("done", before["face"])


def test_a_long_job_and_repeated_messages_run_once(system, context, stuck_at):
    from whowhere_core.jobs.broker import STAGE_TASK

    broker = transport(context)
    with stuck_at("location") as accepted:
        held = broker.redis.hkeys("unacked")
        time.sleep(LEASE_S + 1)
        # As it starts, a worker delivers again whatever is past the visibility timeout.
        broker.redis.delete("unacked_mutex")
        second = system.start("location", "second")
        wait_for(lambda: not all(broker.redis.hexists("unacked", tag) for tag in held))
        for stage in STAGES:
            broker.celery.send_task(STAGE_TASK, queue=stage)
        wait_for(lambda: not any(map(broker.redis.llen, STAGES)))
        assert second.stop() == 0

    assert finishes_once(system, accepted)["stages"]["location"]["attempts"] == 1


def test_postgresql_may_restart(system, stuck_at, postgresql):
    try:
        with stuck_at("location") as accepted:
            postgresql.stop()
        assert system.api.get("/health").json()["code"] == "database_unavailable"
        wait_for(lambda: "Waiting for a server" in system.processes["location"].log.read_text())
    finally:
        postgresql.start()

    finishes_once(system, accepted)


def test_redis_may_restart_empty(system, stuck_at, new_clip):
    with stuck_at("location") as under_way:
        system.processes["redis"].kill()
        shutil.rmtree(system.folder / "redis")
    assert system.api.get("/ready").json()["code"] == "queue_unavailable"
    meanwhile = system.api.upload(new_clip())
    system.start("redis")

    finishes_once(system, under_way)
    finishes_once(system, meanwhile)


def test_a_worker_that_is_stopped_hands_its_stage_back(system, stuck_at):
    with stuck_at("location") as accepted:
        (worker := system.processes["location"]).popen.terminate()
        wait_for(lambda: system.api.job(accepted)["stages"]["location"]["attempts"] == 0)
    assert worker.popen.wait(120) == 0
    system.start("location")

    assert finishes_once(system, accepted)["stages"]["location"]["attempts"] == 1
