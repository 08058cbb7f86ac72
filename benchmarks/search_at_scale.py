"""Search, teaching and indexing on a generated archive of TRECVID's size, through HTTP.

python -m benchmarks.search_at_scale [--shots 471000] [--keep DIR]
"""

import sys
import time
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import psutil

from benchmarks.generated_archive import SHOTS, UNCAPTIONED, Series, name_of
from tests.archive.platform.processes import Server
from whowhere.opening import open_archive, settings_for
from whowhere_core.paging import Paging
from whowhere_core.places.catalogue import LocationFilter, list_locations
from whowhere_core.places.examples import teach_moments
from whowhere_core.places.moments import PlaceMoment

_KNOWN_PLACES, _TIMED_VIDEOS, _FEWEST_VIDEOS = 10, 5, 4


@click.command(help=__doc__)
@click.option("--shots", default=471_000, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Build it here, or use what is here.")
def main(shots: int, keep: Path | None) -> None:
    with TemporaryDirectory() as temporary:
        folder = keep or Path(temporary) / "archive"
        for archive, videos in (
            (Path(temporary) / "small", _FEWEST_VIDEOS),
            (folder, shots // SHOTS - _TIMED_VIDEOS),
        ):
            for step in (partial(fill, videos=videos), time_adding):
                with closing(open_archive(settings_for(archive, "standard"))) as context:
                    step(series := Series(context))
        server = Server(folder)
        try:
            measure(server, series, folder)
        finally:
            server.stop()


def fill(series: Series, videos: int) -> None:
    while series.videos < videos:
        series.add(*series.episode(), filler=True)
    if not list_locations(series.context, LocationFilter(named=True), Paging()).total:
        for number in range(_FEWEST_VIDEOS):
            series.episode(number)
        for room in sorted(series.scenes)[1 : _KNOWN_PLACES + 1]:
            moments = [PlaceMoment(**moment) for moment in series.scenes[room][:8]]
            teach_moments(series.context, f"Room {room}", moments)


def time_adding(series: Series) -> None:
    """The first also loads the index, as a worker does once."""
    costs_ms = []
    for episode in (series.episode() for _ in range(_TIMED_VIDEOS)):
        started = time.process_time()
        series.add(*episode)
        costs_ms.append(1000 * (time.process_time() - started))
    cost = f"{np.median(costs_ms):.0f} ms of CPU (the first, {costs_ms[0]:.0f})"
    print(f"Adding a video of {SHOTS} shots to {series.videos - _TIMED_VIDEOS}: {cost}")


def measure(server: Server, series: Series, folder: Path) -> None:
    api, process = server.api, server.popen

    def timed(method, path, **request):
        """The answer, and the wall time and the server's CPU time in ms."""
        cpu_s, started = _cpu_s(process), time.perf_counter()
        answer = api.request(method, path, **request).raise_for_status()
        return (
            answer.json(),
            1000 * (time.perf_counter() - started),
            1000 * (_cpu_s(process) - cpu_s),
        )

    def report(title, path, queries):
        answers, wall, cpu = zip(*(timed("GET", path, params=it) for it in queries), strict=True)
        most = max(answer.get("total", 0) for answer in answers)
        print(
            f"{title:24} wall p50 {np.median(wall):6.1f} ms, p95 {np.percentile(wall, 95):6.1f};"
            f" CPU p50 {np.median(cpu):6.1f}, p95 {np.percentile(cpu, 95):6.1f}; up to {most} rows"
        )

    people = [it["id"] for it in api.get("/people?named=true&limit=20").json()["results"]]
    names = [api.get(f"/people/{person}").json()["name"] for person in people]
    rooms = [it["name"] for it in api.get("/locations?named=true").json()["results"]]
    pairs = list(islice(zip(cycle(names), cycle(rooms)), 200))
    shots = api.get("/search", params={"person": names[0], "min_score": 0}).json()["total"]
    print(f"{shots} shots, {api.get('/people?limit=1').json()['total']} people")
    report("person", "/search", [{"person": name} for name, _ in pairs[:100]])
    report("place", "/search", [{"location": room} for _, room in pairs[:100]])
    both = [{"person": name, "location": room} for name, room in pairs]
    report("person in place", "/search", both)
    report("two people", "/search", [{"person": [names[0], name]} for name in names[1:]])
    report("words", "/search", [{"text": f"word{n}"} for n in range(20)])
    report(
        "full ranking, 1000 rows",
        "/search",
        [it | {"min_score": 0, "limit": 1000} for it in both[:10]],
    )
    report("completion", "/people", [{"q": f"reg {n}"} for n in range(10)])
    for path in (f"/people/{people[0]}", f"/people/{people[0]}/appearances"):
        report(path.replace(people[0], "ID"), path, [{}] * 5)
    for queue in ("unnamed", "doubtful", "suggestions", "duplicates"):
        report(f"/review/{queue}", f"/review/{queue}", [{}] * 5)

    for kind, term, name, pictures in (
        ("people", "person", name_of(UNCAPTIONED), series.portraits),
        ("locations", "location", "Room 0", series.photographs),
    ):
        files = [("files", (f"{n}.jpg", picture)) for n, picture in enumerate(pictures)]
        taught, *teaching = timed("POST", f"/{kind}/{name}/examples", files=files)
        found, *searching = timed("GET", "/search", params={term: name})
        wall, cpu = np.add(teaching, searching) / 1000
        print(f"A new {term}: wall {wall:.1f} s, CPU {cpu:.1f} s, for {found['total']} shots")
        for example in taught["examples"]:
            api.delete(f"/{kind}/{name}/examples/{example['id']}").raise_for_status()

    memory = sum(it.memory_info().rss for it in (process, *server.children()))
    print(f"The server's processes hold {memory / 1e9:.2f} GB")
    index = (folder / "archive.db").stat().st_size / shots
    evidence = np.mean([path.stat().st_size for path in folder.rglob("evidence.gz")]) / SHOTS
    print(f"A shot takes {index / 1000:.1f} kB of index and {evidence / 1000:.1f} kB of evidence")


def _cpu_s(process: psutil.Process) -> float:
    if sys.platform == "linux":  # The process's own CPU clock: psutil's ticks every 10 ms.
        return time.clock_gettime(~process.pid << 3 | 2)
    return sum(process.cpu_times()[:2])


if __name__ == "__main__":
    main()
