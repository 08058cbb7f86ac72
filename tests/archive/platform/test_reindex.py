import subprocess
import sys

import pytest

from whowhere import Archive
from whowhere.opening import ProfileMismatchError
from whowhere_core.archive.profile import ProfileUnconfirmedError, set_profile
from whowhere_core.errors import NotFoundError
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.intake import submit
from whowhere_core.jobs.reindex import change_profile, finish_reindex, start_reindex
from whowhere_core.jobs.runner import run_next
from whowhere_core.settings import Profile
from whowhere_core.video import Source

FACE, SPEECH, OCR, LOCATION, CLUSTERING = Stage


@pytest.fixture
def indexed(context, new_clip, work, services):
    clips = [new_clip(), new_clip()]
    video_ids = [submit(context, Source.of(clip)).video_id for clip in clips]
    work()
    services.ran.clear()
    return dict(zip(video_ids, clips, strict=True))


@pytest.mark.parametrize(
    ("changed", "stages", "decoded"),
    [(None, [], 0), (LOCATION, [LOCATION], 0), (OCR, [OCR], 2), (FACE, [FACE, LOCATION], 2)],
)
def test_only_the_stages_of_a_changed_model_run_again(
    context, client, indexed, work, services, changed, stages, decoded
):
    if changed:
        services.tags[changed] = "second"

    assert start_reindex(context).decoded == decoded
    work(*stages or [FACE])
    assert client.get("/search", params={"person": "Helene Marchetti"}).json()["total"] == 2
    work()

    assert sorted(services.ran) == sorted([*stages, CLUSTERING] * 2)
    for video_id in indexed:
        assert context.files.evidence(video_id).models == services.model_tags()


@pytest.mark.parametrize(("captions", "ran"), [(False, {CLUSTERING}), (True, {OCR, CLUSTERING})])
def test_a_new_name_list_reaches_indexed_videos(
    context, client, indexed, work, services, tmp_path, monkeypatch, captions, ran
):
    (tmp_path / "names.csv").write_text("name,aliases,id\nHélène M. Rossi,Helene Marchetti,P-7\n")
    monkeypatch.setenv("WHOWHERE_NAME_LIST", str(tmp_path / "names.csv"))

    start_reindex(context, captions=captions)
    work()

    assert set(services.ran) == ran
    people = client.get("/people").json()["results"]
    assert {(p["name"], p["authority_id"]) for p in people} == {("Hélène M. Rossi", "P-7")}
    assert start_reindex(context, captions=captions).job_ids == []


def test_a_reindex_that_was_cut_short_goes_on(context, indexed, work, services):
    first = start_reindex(context)
    run_next(context, services.with_profile, "worker")

    assert set(start_reindex(context).job_ids) < set(first.job_ids)
    work()
    assert services.ran == [CLUSTERING, CLUSTERING]
    finish_reindex(context)
    assert len(start_reindex(context).job_ids) == 2


def test_an_offline_source_is_listed_and_keeps_its_evidence(context, indexed, work, services):
    (offline_id, clip), (online_id, _) = indexed.items()
    clip.unlink()
    services.tags[OCR] = "second"

    assert [source.location for source in start_reindex(context).offline] == [str(clip)]
    work()

    assert context.files.evidence(offline_id).models[OCR] == "first"
    assert context.files.evidence(online_id).models[OCR] == "second"


def test_converting_reaches_indexed_videos_and_open_jobs(context, client, indexed, upload, work):
    under_way = upload()["video_id"]
    work(FACE)

    change_profile(context, Profile.CLASSIC)
    start_reindex(context)
    work()

    assert client.get("/health").json()["profile"] == "classic"
    for video_id in [*indexed, under_way]:
        assert context.files.evidence(video_id).models[FACE] == "classic/first"


def test_an_archive_that_fell_back_takes_no_bulk_until_confirmed(context, client, upload, new_clip):
    with context.database.write() as session:
        set_profile(session, Profile.CLASSIC, "Using the classic profile.")

    assert client.get("/health").json()["notice"] == "Using the classic profile."
    upload()
    with pytest.raises(ProfileUnconfirmedError, match="reindex --profile classic"):
        submit(context, Source.of(new_clip()), bulk=True)

    Archive(context.settings.archive, "classic").close()
    assert submit(context, Source.of(new_clip()), bulk=True).state == "queued"
    assert client.get("/health").json()["notice"] is None


def test_an_archive_never_changes_profile_by_itself(context, tmp_path):
    with pytest.raises(ProfileMismatchError, match="reindex --profile classic"):
        Archive(context.settings.archive, "classic")
    with pytest.raises(NotFoundError, match="no archive"):
        Archive(tmp_path / "misspelt", create=False)


def test_without_models_a_new_archive_falls_back_and_an_old_one_stops(context, tmp_path):
    def run(*arguments):
        offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": tmp_path, "WHOWHERE_CACHE_DIR": tmp_path}
        command = [sys.executable, "-m", "whowhere", *arguments]
        return subprocess.run(command, env=offline, capture_output=True, text=True, timeout=120)

    first, second = (run("migrate", "--archive", tmp_path / "new") for _ in range(2))
    old = run("serve", "--port", "0", "--archive", context.settings.archive)

    assert first.stderr.count("Using the classic profile") == 1
    assert (second.stderr, "classic profile" in second.stdout) == ("", True)
    assert (old.returncode, "WHOWHERE_MODELS_DIR" in old.stderr) == (1, True)
