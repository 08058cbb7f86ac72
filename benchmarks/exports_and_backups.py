"""Exports, backup, restore and a resumed `index`, on a generated archive and one ten times larger.

python -m benchmarks.exports_and_backups [--videos 5]

Times are this process's CPU seconds. A ratio near 10 means that the cost grows as the work does.
"""

import time
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import click
from fastapi.testclient import TestClient

from benchmarks.generated_archive import SHOTS, Series
from whowhere.cli import main as whowhere
from whowhere.demo.composer import compose
from whowhere.demo.scenes import Scene
from whowhere.opening import open_archive, settings_for
from whowhere_core.archive.database import now
from whowhere_core.archive.tables import Video
from whowhere_core.backup.restoring import restore
from whowhere_core.backup.saving import back_up
from whowhere_gateway.app import create_app
from whowhere_gateway.exports.formats import SearchFormat, VideoFormat

_FILES_A_VIDEO = 20


@click.command(help=__doc__)
@click.option("--videos", default=5, show_default=True, help=f"Each has {SHOTS} shots.")
def main(videos: int) -> None:
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        first, second = measure(Path(small), videos), measure(Path(large), 10 * videos)
    print(f"{'':32}{videos:>5} videos{10 * videos:>5} videos  ratio")
    for what, seconds in first.items():
        print(f"{what:32}{seconds:12.3f}{second[what]:12.3f}{second[what] / seconds:7.1f}")


def measure(folder: Path, videos: int) -> dict[str, float]:
    with closing(open_archive(settings_for(folder / "archive", "standard"))) as context:
        series = Series(context)
        for _ in range(videos):
            series.add(*series.episode())
        client = TestClient(create_app(context), "http://[::1]", client=("::1", 1))

        def get(path, **query):
            return min(
                cost(lambda: client.get(path, params=query).raise_for_status()) for _ in "ab"
            )

        lead = client.get("/people").json()["results"][0]["id"]
        video = f"/videos/{0:016x}"
        costs = {"one video's identification": get(f"{video}/identification")}
        for format in get_args(VideoFormat):
            costs[f"one video as {format}"] = get(f"{video}/export", format=format)
        for format in get_args(SearchFormat):
            query = {"person": lead, "min_score": 0, "limit": 200 * videos, "format": format}
            costs[f"200 shots a video as {format}"] = get("/search/export", **query)
        costs["backup"] = cost(lambda: back_up(context, folder / "backup"))
        costs["restore"] = cost(lambda: restore(context, folder / "backup"))
        return costs | index_costs(context, folder, _FILES_A_VIDEO * videos)


def index_costs(context, folder: Path, files: int) -> dict[str, float]:
    clip = compose(folder / "clip.mp4", [Scene(0.2)], size=(160, 90), sound=False).path.read_bytes()
    (tree := folder / "tree").mkdir()
    for number in range(files):
        (tree / f"{number}.mp4").write_bytes(clip + b"\0\0\0\x0cfree" + number.to_bytes(4))

    def index():
        arguments = ["index", str(tree), "--no-wait", "--archive", str(context.settings.archive)]
        with redirect_stdout(StringIO()):
            whowhere(arguments, standalone_mode=False)

    queueing = cost(index)
    with context.database.write() as session:  # As if the workers had analysed them all.
        session.query(Video).update({"indexed_at": now()})
    return {
        f"queue {_FILES_A_VIDEO} files a video": queueing,
        "pass over them again": cost(index),
    }


def cost(work) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


if __name__ == "__main__":
    main()
