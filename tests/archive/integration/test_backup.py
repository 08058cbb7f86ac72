from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from tests.archive.conftest import on_both_databases
from tests.archive.people.footage import Face
from tests.archive.people.test_erasure import BOB, NEWS, assert_no_trace
from whowhere.opening import bind
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.archive.tables import Video
from whowhere_core.backup.saving import back_up
from whowhere_gateway.app import create_app


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup"


@pytest.fixture
def elsewhere(shell, tmp_path):
    """Restores into a new folder, and gives what it printed and a client for it."""

    def restore(*arguments):
        result = shell("restore", *arguments, "--archive", tmp_path / "new")
        context = bind(ArchiveSettings(archive=tmp_path / "new"))
        return result, TestClient(create_app(context), "http://[::1]", client=("::1", 1))

    return restore


def names(client):
    return sorted(person["name"] for person in client.get("/people").json()["results"])


@on_both_databases
def test_a_restore_under_a_running_server_puts_back_what_was_there(
    user, client, context, shell, backup
):
    kept, deleted = user.add(*NEWS), user.add(BOB)
    context.files["more/notes"] = b"kept"
    people, shots, files = user.people(kept), user.shots(person="Bob Lund"), dict(context.files)
    shell("backup", backup)
    user.post("/people/Bob Lund/rename", name="Robert")
    client.delete(f"/videos/{deleted}")
    added = user.add(Face("eve", "Eve Lane"), external_id="E-1")
    del context.files["more/notes"]
    assert len(user.shots(person="Eve Lane")) == 1
    feed, revision = user.get("/changes"), user.get(f"/videos/{kept}")["revision"]

    assert "Aborted" in shell("restore", backup, status=1).stderr
    shell("restore", backup, "--yes")

    assert (user.people(kept), user.shots(person="Bob Lund")) == (people, shots)
    assert names(client) == ["Bob Lund", "Zoë Quillfeather"]
    assert dict(context.files) == files
    changes = {
        one["video_id"]: one for one in user.get("/changes", cursor=feed["cursor"])["results"]
    }
    assert {id: changes[id]["deleted"] for id in changes} == {
        kept: False,
        deleted: False,
        added: True,
    }
    assert changes[added]["external_ids"] == ["E-1"]
    assert changes[kept]["revision"] > revision
    assert user.names(user.add(Face("bob"))) == ["Bob Lund"]


@on_both_databases
def test_a_restore_brings_back_nobody_erased_or_protected_and_no_revoked_key(
    user, client, context, settings, shell, backup, key_for
):
    video, source = user.add(*NEWS), user.add(Face("eve", "Eve Lane"))
    old = key_for("read")
    shell("backup", backup)
    client.headers.update(key_for("admin"))
    client.delete(f"/keys/{user.get('/keys')['results'][0]['id']}")
    client.delete("/people/Zoë Quillfeather")
    user.post(f"/videos/{source}/protections")

    shell("restore", backup, "--yes")

    assert_no_trace(context, settings)
    assert (user.names(video), user.names(source)) == (["Bob Lund"] * 2, [])
    assert client.get("/videos", headers=old).status_code == 401
    assert [entry["action"] for entry in user.get("/audit")["results"]] == [
        *("restore", "protect", "erase", "configure", "backup")
    ]


def test_a_new_archive_learns_of_erasures_from_the_original(user, client, shell, backup, elsewhere):
    user.add(*NEWS)
    shell("backup", backup)
    client.delete("/people/Zoë Quillfeather")

    assert names(elsewhere(backup)[1]) == ["Bob Lund"]


def test_when_the_original_is_lost_a_newer_backup_knows_of_erasures_and_keys_still_guard(
    user, client, settings, shell, backup, elsewhere, key_for, tmp_path
):
    user.add(*NEWS)
    client.headers.update(key := key_for("admin"))
    user.shots(person="Bob Lund")
    shell("backup", backup)
    client.delete("/people/Zoë Quillfeather")
    shell("backup", tmp_path / "newer")
    settings.archive.rename(tmp_path / "lost")

    result, restored = elsewhere(backup)
    assert "Nothing here knows who was erased" in result.stderr
    assert restored.get("/people").status_code == 401

    _, restored = elsewhere(backup, "--yes", "--erasures-from", tmp_path / "newer")
    restored.headers.update(key)
    assert names(restored) == ["Bob Lund"]
    assert restored.get("/audit?action=search").json()["total"] == 1


def test_a_backup_made_while_videos_come_and_go_is_of_one_moment(user, client, context, backup):
    videos = [user.add(BOB) for _ in range(4)]

    with ThreadPoolExecutor() as pool:
        copying = pool.submit(back_up, context, backup)
        for _ in iter(copying.done, True):
            videos.append(user.add(BOB))
            client.delete(f"/videos/{videos.pop(0)}")
    assert copying.result().videos in (4, 5)

    with closing(bind(ArchiveSettings(archive=backup))) as copy, copy.database.read() as session:
        ids = {video.id for video in session.query(Video)}
        assert {key.split("/")[1] for key in copy.files} == ids
        for video_id in ids:
            assert copy.files.evidence(video_id).face_tracks[0].portrait in copy.files.pictures(
                video_id
            )


def test_an_unfinished_backup_is_not_restored_and_a_full_folder_is_not_written(shell, backup):
    shell("backup", backup)
    assert "is not empty" in shell("backup", backup, status=1).stderr

    (backup / "backup.json").unlink()
    assert "cut short" in shell("restore", backup, status=1).stderr


def test_a_damaged_archive_is_restored_into_a_new_folder(
    user, context, settings, shell, backup, elsewhere
):
    user.add(BOB)
    shell("backup", backup)
    context.close()
    settings.sqlite_path.write_bytes(b"damaged" * 1000)

    assert "restore into a new one" in shell("restore", backup, status=1).stderr
    result, restored = elsewhere(backup)
    assert "Nothing here knows who was erased" in result.stderr
    assert names(restored) == ["Bob Lund"]
