"""whowhere's own commands as real processes, and the compose file's system without Docker."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import httpx2
import psutil
import yaml

from tests.archive.servers import free_port, listening, need, wait_for

ROOT = Path(__file__).parents[3]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
STAGES = ("face", "speech", "ocr", "location", "clustering")


class Process:
    def __init__(self, command, log, environment=(), cwd=None):
        if command[0] == "whowhere":
            command = [sys.executable, "-m", *command]
        self.log = log
        with log.open("a") as file:
            environment = os.environ | dict(environment)
            self.popen = psutil.Popen(command, stdout=file, stderr=file, env=environment, cwd=cwd)

    def children(self):
        return self.popen.children(recursive=True)

    def kill(self):
        """Only the parent: its children must go by themselves."""
        with suppress(psutil.NoSuchProcess):
            self.popen.kill()
        self.popen.wait()

    def stop(self):
        self.popen.terminate()
        return self.popen.wait(120)

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines() if line[:1] == "{"]


class Api(httpx2.Client):
    def __init__(self, port):
        super().__init__(base_url=f"http://127.0.0.1:{port}", timeout=180, trust_env=False)

    def until_up(self, process):
        def answers():
            assert process.popen.poll() is None, process.log.read_text()
            with suppress(httpx2.TransportError):
                return self.get("/health").status_code == 200
            return False

        wait_for(answers)

    def upload(self, path, **fields):
        answer = self.post("/identify", files={"file": (path.name, path.read_bytes())}, data=fields)
        return answer.raise_for_status().json()

    def job(self, accepted):
        return self.get(f"/jobs/{accepted['job_id']}").raise_for_status().json()

    def ended(self, accepted):
        return wait_for(lambda: (job := self.job(accepted))["ended_at"] and job)

    def running(self, accepted, stage, attempt=1):
        def is_running():
            row = self.job(accepted)["stages"][stage]
            return (row["state"], row["attempts"]) == ("running", attempt)

        wait_for(is_running)


def gone(processes):
    with suppress(psutil.NoSuchProcess):
        return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)
    return False


class Server(Process):
    def __init__(self, archive, **settings):
        port = free_port()
        command = ["whowhere", "serve", "--port", str(port), "--archive", str(archive)]
        super().__init__(command, archive.with_suffix(".log"), variables(workers=1, **settings))
        self.api = Api(port)
        self.api.until_up(self)

    def worker(self):
        def find():
            with suppress(psutil.NoSuchProcess):
                return next((p for p in self.children() if "worker" in str(p.cmdline()[-1:])), None)
            return None

        return wait_for(find)


class System:
    """Each service by the command that the compose file names, with its ports on loopback."""

    def __init__(self, folder, postgresql, **settings):
        need(shutil.which("redis-server") and find_spec("celery"), "Redis or Celery")
        self.folder, self.processes = folder, {}
        self.redis_port, self.port = free_port(), free_port()
        subprocess.run(self.command("secrets"), check=True)
        redis_url = (folder / "whowhere_redis_url").read_text().strip()
        self.settings = {
            "archive": folder / "archive",
            "database_url": postgresql.new_database(),
            "redis_url": redis_url.replace("@redis", f"@127.0.0.1:{self.redis_port}"),
            "min_free_mb": 0,
            **settings,
        }
        self.api = Api(self.port)

    def command(self, service, words=None):
        here = {
            "$$": "$",
            "8000": str(self.port),
            "0.0.0.0": "127.0.0.1",
            "/tmp/alive": str(self.folder / f"{service}.alive"),
            "/run/whowhere": str(self.folder),
        }
        pattern = "|".join(map(re.escape, here))
        words = words or SERVICES[service]["command"]
        return [re.sub(pattern, lambda found: here[found[0]], word) for word in words]

    def up(self):
        self.start("redis")
        assert self.start("migrate").popen.wait() == 0, (self.folder / "migrate.log").read_text()
        for service in (*STAGES, "quick", "gateway"):
            self.start(service)

    def start(self, service, name=None):
        name = name or service
        command = self.command(service)
        if service == "redis":
            (self.folder / "redis").mkdir(exist_ok=True)
            command += ["--bind", "127.0.0.1", "--port", str(self.redis_port), "--dir", "redis"]
        log, environment = self.folder / f"{name}.log", variables(**self.settings)
        process = self.processes[name] = Process(command, log, environment, self.folder)
        if service == "redis":
            wait_for(lambda: listening(self.redis_port))
        elif service == "gateway":
            self.api.until_up(process)
        return process

    def is_healthy(self, service):
        kind, *check = self.command(service, SERVICES[service]["healthcheck"]["test"])
        command = ["sh", "-c", *check] if kind == "CMD-SHELL" else [sys.executable, *check[1:]]
        return subprocess.run(command, capture_output=True).returncode == 0

    def down(self):
        for process in self.processes.values():
            process.kill()


def variables(**settings):
    return {f"WHOWHERE_{name.upper()}": str(value) for name, value in settings.items()}
