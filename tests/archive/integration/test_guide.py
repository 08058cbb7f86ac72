"""Runs the examples of docs/integration.md, in order, against a real server."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.archive.integration.receiver import Receiver
from tests.archive.platform.processes import Server
from tests.archive.servers import need, wait_for
from tests.support import require
from whowhere.engine import STANDARD_MODELS
from whowhere_core.models.catalogue import DINOV2

GUIDE = Path(__file__).parents[3] / "docs/integration.md"


@pytest.fixture
def server(context, shell, programme, tmp_path, monkeypatch):
    """Started as the guide's first section says."""
    need(shutil.which("curl"), "curl")
    require(*STANDARD_MODELS, DINOV2)
    (tmp_path / "media").mkdir()
    shutil.copy(programme.path, tmp_path / "media/news.mp4")
    monkeypatch.setenv("KEY", shell("keys", "create", "MAM", "--role", "admin").stdout.strip())
    server = Server(context.settings.archive, source_roots=tmp_path / "media", min_free_mb=0)
    monkeypatch.setenv("API", str(server.api.base_url).rstrip("/"))
    monkeypatch.chdir(tmp_path)
    yield server
    server.stop()


def test_the_guide_does_what_it_says(server, tmp_path):
    names = {}
    with Receiver() as receiver:
        guide = GUIDE.read_text().replace("/mnt/media", str(tmp_path / "media"))
        guide = guide.replace("https://mam.example/hooks/whowhere", receiver.url)
        for language, code in re.findall(r"```(sh|python)\n(.*?)```", guide, re.DOTALL):
            assert "://" not in code.replace(receiver.url, ""), "An example would leave the test."
            if language == "sh":
                subprocess.run(["bash", "-ec", code], check=True)
            else:
                exec(code, names)
        event, data = names["receive"](*wait_for(lambda: receiver.received, 30)[0])

    assert (event, data["external_id"]) == ("job.done", "N-0412")
    assert ("Grace Hopper", "10:00:03:05", "10:00:06:10") in names["markers"]
    assert b"<name>Grace Hopper</name>" in names["ebucore"]
    assert names["results"] == dict.fromkeys(["N-0412", "WEB-77"], names["identification"])
    assert json.loads(Path("shots.json").read_text())["total"] == 2
    assert " 10:00:01:05 10:00:10:20 01:00:00:00 " in Path("hopper.edl").read_text()
