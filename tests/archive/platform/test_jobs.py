import random

import pytest

from tests.archive.conftest import on_both_databases
from tests.archive.servers import wait_for
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.claims import LOCAL, claim_next, release_expired, release_worker
from whowhere_core.jobs.intake import submit
from whowhere_core.jobs.runner import run_next
from whowhere_core.jobs.transport import transport
from whowhere_core.media.container import UnreadableVideoError
from whowhere_core.models.files import ModelUnavailableError
from whowhere_core.video import Source

FACE, SPEECH, OCR, LOCATION, CLUSTERING = Stage


@pytest.fixture
def job(client):
    return lambda accepted: client.get(f"/jobs/{accepted['job_id']}").json()


def states(job):
    return {stage: row["state"] for stage, row in job["stages"].items()}


def files(context):
    return sorted(key.rpartition("/")[2] for key in context.files)


def crash(context, *stages):
    assert claim_next(context, "doomed", stages)
    release_worker(context, "doomed", crashed=True)


@on_both_databases
def test_a_job_runs_each_stage_once_and_leaves_only_its_evidence(
    context, upload, work, job, services
):
    accepted = upload()
    assert (job(accepted)["state"], job(accepted)["progress"]) == ("queued", 0)

    work(FACE)
    assert job(accepted)["state"] == "running"
    assert 0 < job(accepted)["progress"] < 1
    work()

    assert services.ran == list(Stage)
    assert (job(accepted)["state"], job(accepted)["progress"]) == ("done", 1)
    assert files(context) == ["evidence.gz", "keyframe.jpg", "source.mp4"]


@on_both_databases
def test_todays_news_passes_the_back_catalogue(context, client, upload):
    old, older, promoted, news = upload(), upload(priority=-5), upload(), upload(priority=9)
    client.patch(f"/jobs/{promoted['job_id']}", json={"priority": 5}).raise_for_status()

    order = [claim_next(context, "worker", [FACE]).job_id for _ in range(4)]

    assert order == [accepted["job_id"] for accepted in (news, promoted, old, older)]


def test_a_quick_service_runs_only_so_far_ahead(context, upload, work, job):
    context.settings = context.settings.model_copy(update={"max_running_jobs": 1})
    first, second = upload(), upload()
    work(FACE)
    urgent = upload(priority=1)
    work(FACE)

    assert [job(each)["state"] for each in (first, second, urgent)] == [
        "running",
        "queued",
        "running",
    ]
    work()
    assert job(second)["state"] == "done"


@pytest.mark.parametrize(
    ("broken", "missing"),
    [(OCR, [OCR]), (SPEECH, [SPEECH]), (LOCATION, [LOCATION]), (FACE, [FACE, LOCATION])],
)
def test_a_failed_analyser_is_missing_and_a_retry_runs_only_it(
    context, client, upload, work, job, services, broken, missing
):
    services.errors[broken] = RuntimeError("out of memory")
    accepted = upload()
    result = f"/videos/{accepted['video_id']}/identification"
    work()
    assert job(accepted)["state"] == "done"
    assert "out of memory" in job(accepted)["stages"][broken]["error"]
    assert client.get(result).json()["missing_stages"] == missing

    services.errors, services.ran = {}, []
    assert client.post(f"/jobs/{accepted['job_id']}/retry").status_code == 202
    work()

    assert services.ran == [*missing, CLUSTERING]
    assert set(states(job(accepted)).values()) == {"done"}
    assert client.get(result).json()["missing_stages"] == []
    assert [person["name"] for person in client.get(result).json()["people"]] == [
        "Hélène Marchetti"
    ]
    assert client.post(f"/jobs/{accepted['job_id']}/retry").json()["code"] == "job_state"


@pytest.mark.parametrize(
    ("errors", "code"),
    [
        ({SPEECH: ModelUnavailableError("No voice model.")}, "model_unavailable"),
        ({CLUSTERING: ZeroDivisionError()}, "internal_error"),
        (dict.fromkeys([FACE, SPEECH, OCR], MemoryError()), "internal_error"),
    ],
)
def test_a_job_with_no_sound_result_fails_and_can_be_retried(
    context, client, upload, work, job, services, errors, code
):
    services.errors = errors
    accepted = upload()
    work()
    assert (job(accepted)["state"], job(accepted)["error_code"]) == ("failed", code)
    assert files(context) == ["source.mp4"]

    services.errors = {}
    client.post(f"/jobs/{accepted['job_id']}/retry")
    work()

    assert (job(accepted)["state"], job(accepted)["error"]) == ("done", None)


def test_a_source_that_was_replaced_is_not_analysed(context, new_clip, work, job):
    accepted = submit(context, Source.of(clip := new_clip())).model_dump()
    new_clip().replace(clip)
    work()

    assert (job(accepted)["state"], job(accepted)["error_code"]) == ("failed", "source_offline")


def test_a_fault_in_the_file_fails_the_job_at_once(upload, work, job, services):
    def refuse(progress):
        raise UnreadableVideoError("clip.mp4 is damaged.")

    services.meanwhile = refuse
    accepted = upload()
    work(FACE)

    assert (job(accepted)["state"], job(accepted)["error"]) == ("failed", "clip.mp4 is damaged.")
    assert states(job(accepted))[OCR] == "cancelled"


@on_both_databases
def test_a_video_that_kills_its_worker_fails_after_three_tries(context, upload, work, job):
    poison, innocent = upload(), upload()
    for _ in range(3):
        crash(context, *Stage)
    work()

    assert (job(poison)["state"], job(poison)["error_code"]) == ("failed", "worker_lost")
    assert job(innocent)["state"] == "done"


@pytest.mark.parametrize(("worker", "state"), [("face@host", "queued"), (LOCAL, "running")])
def test_only_a_remote_workers_silence_means_death(context, upload, job, worker, state):
    context.settings = context.settings.model_copy(update={"lease_s": -1})
    accepted = upload()
    claim_next(context, worker, [FACE])

    release_expired(context)

    assert states(job(accepted))[FACE] == state


def test_a_clean_stop_costs_no_attempt(context, upload, job):
    accepted = upload()
    for _ in range(5):
        claim_next(context, "stopped", [FACE])
        release_worker(context, "stopped", crashed=False)

    assert job(accepted)["stages"][FACE]["attempts"] == 0


def test_a_worker_given_up_for_lost_cannot_finish_twice(context, upload, work, job, services):
    def be_replaced(progress):
        services.meanwhile = lambda progress: None
        release_worker(context, "slow", crashed=True)
        work()

    services.meanwhile = be_replaced
    accepted = upload()
    run_next(context, services.with_profile, "slow")
    work()

    assert services.ran.count(CLUSTERING) == 1
    assert job(accepted)["state"] == "done"
    assert files(context) == ["evidence.gz", "keyframe.jpg", "source.mp4"]


def test_progress_shows_and_a_cancel_stops_the_analysis(
    context, client, upload, work, job, services
):
    def run_until_stopped(progress):
        progress(FACE, 0.5)
        wait_for(lambda: job(accepted)["stages"][FACE]["progress"] == 0.5)
        client.post(f"/jobs/{accepted['job_id']}/cancel").raise_for_status()
        wait_for(lambda: progress(FACE, 0.6))

    context.settings = context.settings.model_copy(update={"lease_s": 0.4})
    services.meanwhile = run_until_stopped
    accepted = upload()
    work()

    assert job(accepted)["state"] == "cancelled"
    assert services.ran == []
    assert client.get("/jobs", params={"state": ["cancelled", "failed"]}).json()["total"] == 1
    assert client.get("/jobs", params={"state": "queued"}).json()["results"] == []


@on_both_databases
def test_a_video_deleted_in_mid_job_leaves_nothing(context, client, upload, work, services):
    accepted = upload()
    services.meanwhile = lambda progress: client.delete(f"/videos/{accepted['video_id']}")
    work()

    assert files(context) == []
    assert client.get(f"/jobs/{accepted['job_id']}").json()["code"] == "unknown_job"


@pytest.mark.parametrize("seed", range(4))
def test_every_job_ends_once_whatever_is_lost(context, upload, work, job, services, seed):
    chance = random.Random(seed)
    jobs = [upload() for _ in range(3)]
    for _ in range(25):
        stage, fault = chance.choice(list(Stage)), chance.random()
        if fault < 0.15:
            transport(context).discard(chance.choice(jobs)["job_id"])
        elif fault < 0.3 and claim_next(context, "stopped", [stage]):
            release_worker(context, "stopped", crashed=False)
        else:
            run_next(context, services.with_profile, "worker", [stage])
    work()

    assert services.ran.count(CLUSTERING) == 3
    for accepted in jobs:
        assert set(states(job(accepted)).values()) == {"done"}
        assert context.files.evidence(accepted["video_id"]).models.keys() == set(Stage) - {
            CLUSTERING
        }
