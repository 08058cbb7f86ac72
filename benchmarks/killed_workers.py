"""Short jobs in distributed mode, while workers are killed at random. None may be lost.

python -m benchmarks.killed_workers [--jobs 200]
"""

import random
import time
from collections import Counter
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.archive.platform.clips import endless_clips
from tests.archive.platform.processes import STAGES, System
from tests.archive.servers import PostgreSQL
from whowhere.demo.cast import COLLINS


@click.command(help=__doc__)
@click.option("--jobs", default=200, show_default=True)
@click.option("--pause", default=8.0, show_default=True, help="Mean seconds between kills.")
def main(jobs: int, pause: float) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        stack.callback((postgresql := PostgreSQL()).remove)
        stack.callback((system := System(folder, postgresql, lease_s=10)).down)
        system.up()
        for clip in islice(endless_clips(folder), jobs):
            system.api.upload(clip)
        kills = kill_until_done(system, pause)
        ended = system.api.get("/jobs", params={"limit": 1000}).json()["results"]
        stages = [stage for job in ended for stage in job["stages"].values()]
        query = {"person": COLLINS.name, "limit": 1000}
        hits = system.api.get("/search", params=query).json()["results"]

    found = Counter(hit["video_id"] for hit in hits)
    whole = sum(all(s["state"] == "done" for s in job["stages"].values()) for job in ended)
    once = sum(found[job["video_id"]] == 1 for job in ended)
    print(f"workers killed: {kills}; stages run again: {sum(s['attempts'] > 1 for s in stages)}")
    print(f"jobs accepted: {jobs}; done in every stage: {whole}; found once by a search: {once}")
    raise SystemExit(not jobs == whole == once)


def kill_until_done(system: System, pause_s: float) -> int:
    chance, kills = random.Random(0), 0
    while system.api.get("/jobs?state=queued&state=running&limit=1").json()["total"]:
        time.sleep(chance.uniform(0.5, 1.5) * pause_s)
        service = chance.choice(STAGES)
        system.processes[service].kill()
        system.start(service)
        kills += 1
    return kills


if __name__ == "__main__":
    main()
