"""How much slower a search answers, through HTTP, while the same server is indexing.

python -m benchmarks.search_while_indexing [--videos 40] [--archive DIR --person NAME]
"""

import shutil
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from tests.archive.platform.clips import endless_clips
from tests.archive.platform.processes import Api, Server
from whowhere.demo.cast import COLLINS


@click.command(help=__doc__)
@click.option("--videos", default=40, show_default=True, help="Indexed before, and again during.")
@click.option("--archive", type=click.Path(exists=True), help="Start from a copy of this one.")
@click.option("--person", default=COLLINS.name, show_default=True)
def main(videos: int, archive: str | None, person: str) -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if archive:
            shutil.copytree(archive, folder / "archive")
        clips = endless_clips(folder)
        server = Server(folder / "archive")
        api = server.api
        try:
            api.ended([api.upload(clip) for clip in islice(clips, videos)][-1])
            idle = time_searches(api, person, lambda count: count < 300)
            last = [api.upload(clip) for clip in islice(clips, videos)][-1]
            busy = time_searches(api, person, lambda _: not api.job(last)["ended_at"])
        finally:
            server.stop()
    for name, times in (("idle", idle), ("indexing", busy)):
        median, p95 = np.percentile(times, [50, 95])
        print(f"{name}: {len(times)} searches, median {median:.1f} ms, p95 {p95:.1f} ms")
    print(f"p95 while indexing: {np.percentile(busy, 95) / np.percentile(idle, 95):.1f} times idle")


def time_searches(api: Api, person: str, go_on: Callable[[int], bool]) -> list[float]:
    times_ms: list[float] = []
    while go_on(len(times_ms)):
        started = time.perf_counter()
        api.get("/search", params={"person": person, "limit": 20}).raise_for_status()
        times_ms.append(1000 * (time.perf_counter() - started))
        time.sleep(0.02)
    return times_ms


if __name__ == "__main__":
    main()
