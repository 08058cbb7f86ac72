"""Requests generated from the OpenAPI document."""

import socket
import subprocess
import sys
from threading import Thread

import pytest
import uvicorn

from tests.archive.people.footage import Face
from tests.support import require
from whowhere.engine import STANDARD_MODELS, Engine
from whowhere_core.models.catalogue import DINOV2
from whowhere_gateway.app import create_app

TAKES_AWAY = "^DELETE|protections|reject|split|merge"
OPERATIONS = """
[[operations]]
{}-name-regex = "{}"
parameters = {{ "path.video_id" = "{}", "path.person" = "{}", "query.wait" = 0 }}
"""


@pytest.fixture(scope="session")
def bind_quick():
    require(*STANDARD_MODELS, DINOV2)  # Without them, a search by picture rightly answers 503.
    return Engine


@pytest.fixture
def address(context):
    """The app without the server's loops, so that no webhook goes to a generated address."""
    server = uvicorn.Server(uvicorn.Config(create_app(context), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        (thread := Thread(target=server.run, args=[[listener]])).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_no_generated_request_gets_a_server_error(user, client, address, key_for, tmp_path):
    video, spare = user.add(Face("jim", "Jim", speaks=True), "Breaking news"), user.add(Face("pat"))
    (person,) = user.ids(video)
    (tmp_path / "schemathesis.toml").write_text(
        OPERATIONS.format("include", TAKES_AWAY, spare, *user.ids(spare))
        + OPERATIONS.format("exclude", TAKES_AWAY, video, person)
    )
    key = key_for("admin")

    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{address}/openapi.json"),
            *("--header", f"Authorization: {key['Authorization']}", "--max-redirects", "0"),
            *("--checks", "not_a_server_error", "--exclude-name", "DELETE /keys/{key_id}"),
            *("--phases", "fuzzing", "--seed", "1"),
            *("--max-examples", "4", "--generation-database", "none", "--no-shrink"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert client.get(f"/people/{person}", headers=key).status_code == 200
    assert client.get("/audit", headers=key).json()["total"] > 20
