import os
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.archive.platform.clips import endless_clips
from tests.archive.platform.fakes import FakeServices
from tests.support import require
from whowhere.engine import STANDARD_MODELS
from whowhere_core.jobs.runner import run_next
from whowhere_core.models.catalogue import DINOV2


@pytest.fixture(scope="session")
def models():
    require(*STANDARD_MODELS, DINOV2)


@pytest.fixture(scope="session")
def new_clip(tmp_path_factory):
    return endless_clips(tmp_path_factory.mktemp("clips")).__next__


@pytest.fixture
def stalled(tmp_path):
    """While it lasts, a worker that opens the file hangs, as on a share that does not answer."""

    @contextmanager
    def stall(path):
        path.rename(aside := tmp_path / path.name)
        os.mkfifo(path)
        try:
            yield
        finally:
            with suppress(OSError), ExitStack() as stack:
                stack.callback(aside.replace, path)
                os.set_blocking(pipe := os.open(path, os.O_WRONLY | os.O_NONBLOCK), True)
                with os.fdopen(pipe, "wb") as waiting_reader:
                    waiting_reader.write(aside.read_bytes())

    return stall


@pytest.fixture
def services():
    return FakeServices()


@pytest.fixture
def bind_quick(services):
    return services.with_profile


@pytest.fixture
def work(context, services):
    """Runs stages here until none is ready."""

    def run(*stages):
        while run_next(context, services.with_profile, "test", *filter(None, [stages])):
            pass

    return run


@pytest.fixture
def upload(client, new_clip):
    def post(path=None, **fields):
        path = path or new_clip()
        answer = client.post(
            "/identify", files={"file": (path.name, path.read_bytes())}, data=fields
        )
        assert answer.status_code == 202, answer.text
        return answer.json()

    return post
