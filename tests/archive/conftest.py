"""An archive to test on, filled from hand-made evidence with no decoding."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import fsspec
import pytest
from fastapi.testclient import TestClient

from tests.archive.servers import PostgreSQL, free_port, need
from whowhere.loaded import engine_for
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import Database
from whowhere_core.archive.indexing import index_video
from whowhere_core.archive.profile import set_profile
from whowhere_core.archive.schema import migrate
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.archive.tables import Video
from whowhere_core.jobs.fingerprint import fingerprint
from whowhere_core.settings import Profile
from whowhere_core.video import Source, VideoInfo
from whowhere_gateway.app import create_app

on_both_databases = pytest.mark.parametrize("backend", ["sqlite", "postgresql"])


@pytest.fixture(scope="session")
def postgresql():
    server = PostgreSQL()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    settings = ArchiveSettings(archive=tmp_path_factory.mktemp("empty"))
    database = Database(settings)
    migrate(database)
    database.close()
    return settings.archive


@pytest.fixture
def bucket(monkeypatch):
    """An empty bucket's address, on a mock that this process and those it starts now will use."""
    need(find_spec("moto") and find_spec("s3fs"), "moto or s3fs")
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    fsspec.filesystem("s3").mkdir(f"media-{port}")
    yield f"s3://media-{port}"
    server.stop()


@pytest.fixture
def backend():
    """Mark a test `@on_both_databases` to run it on PostgreSQL too."""
    return "sqlite"


@pytest.fixture
def profile():
    return Profile.STANDARD


@pytest.fixture(scope="session")
def bind_quick():
    """The real models, loaded on first use. A module overrides this to pass a fake."""
    return engine_for


@pytest.fixture
def settings(request, backend, tmp_path, empty_sqlite):
    folder = tmp_path / "archive"
    if backend == "postgresql":
        url = request.getfixturevalue("postgresql").new_database()
        return ArchiveSettings(archive=folder, database_url=url, min_free_mb=0)
    return ArchiveSettings(archive=shutil.copytree(empty_sqlite, folder), min_free_mb=0)


@pytest.fixture
def context(settings, profile, bind_quick):
    context = ArchiveContext(settings, bind_quick)
    migrate(context.database)
    with context.database.write() as session:
        set_profile(session, profile)
    yield context
    context.close()


@pytest.fixture
def client(context):
    with TestClient(create_app(context), "http://127.0.0.1", client=("127.0.0.1", 1)) as client:
        yield client


@pytest.fixture
def add_video(context):
    """Indexes evidence as a finished job does, and gives the video's id.

    Without an identification it resolves the evidence. With `video_id` it indexes that video again.
    """

    def add(evidence, identification=None, *, pictures=(), video_id=None, **metadata):
        if evidence.video is None:
            length_ms = max((shot.end_ms for shot in evidence.shots), default=None)
            info = VideoInfo(filename="made.mp4", duration_ms=length_ms, frame_rate="25/1")
            evidence = evidence.model_copy(update={"video": info})
        identification = identification or context.quick.resolve(evidence)
        with context.database.write() as session:
            if video_id:
                video = session.get_one(Video, video_id)
            else:
                source = Source.of(metadata.pop("location", evidence.video.filename or "made.mp4"))
                external_id = metadata.pop("external_id", None)
                video = Video(
                    source_json=source.model_dump(),
                    info_json=evidence.video.model_dump(),
                    **({"external_ids": [external_id] if external_id else []} | metadata),
                )
                if Path(source.location).is_file():
                    video.fingerprint, video.size_bytes = fingerprint(source)
                session.add(video)
                session.flush()
            context.files.pictures(video.id).update(pictures)
            index_video(context, session, video, evidence, identification)
        return video.id

    return add
