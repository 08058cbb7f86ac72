import os
import re
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

from whowhere_core.models.catalogue import CAMPLUS, MODELS, SFACE, YUNET
from whowhere_core.models.files import find


def test_the_demo_names_searches_and_serves_with_no_face_or_voice_model(tmp_path):
    (models := tmp_path / "models").mkdir()
    for model in set(MODELS) - {YUNET, SFACE, CAMPLUS}:
        if path := find(model):
            (models / model.filename).symlink_to(path.resolve())
    environment = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "WHOWHERE_MODELS_DIR": str(models),
        "WHOWHERE_CACHE_DIR": str(tmp_path / "cache"),
        "WHOWHERE_ARCHIVE": str(tmp_path / "real"),
        "WHOWHERE_FILES_URL": str(tmp_path / "real"),
        "PYTHONUTF8": "1",
    }
    command = [sys.executable, "-m", "whowhere", "demo", "--port=0", "--archive", tmp_path / "demo"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, env=environment, **pipes) as demo:
        try:
            printed = ""
            for line in demo.stdout:
                printed += line
                if "http://127.0.0.1" in line:
                    break
            assert "http://127.0.0.1" in printed, printed
            address = re.search(r"http://127\S+", printed)[0]
            health = build_opener(ProxyHandler({})).open(f"{address}health", timeout=60).read()
        finally:
            demo.send_signal(signal.SIGTERM)
            demo.communicate()

    assert printed.count("Using the classic profile") == 1
    assert all(name in printed for name in ("Eileen Collins", "Grace Hopper", "Albert Einstein"))
    assert sorted(re.findall(r"\(demo\) +10:00:(\d\d)", printed)) == ["22", "26", "33"]
    assert b"classic" in health
    assert demo.returncode == 0
    assert not (tmp_path / "real").exists()
