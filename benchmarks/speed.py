"""Each feature through each interface, and the cost of each stage beside a bare decode.

make bench [ARGS="short.mp4 long.mxf"]

With no videos it composes 30 seconds and 5 minutes of 720p.
"""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import click
from rich.console import Console
from rich.table import Table

import whowhere
from benchmarks.footage import programme, run
from tests.archive.platform.processes import Server
from whowhere.engine import Engine, choose_profile
from whowhere_core.evidence.document import Evidence, Stage
from whowhere_core.media.container import open_media
from whowhere_core.media.decode import PictureReader
from whowhere_core.media.sound import choose_tracks, read_sound
from whowhere_core.video import Source

ARCHIVE_HOURS = 100_000


@click.command(help=__doc__)
@click.argument("videos", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(videos: tuple[Path, ...]) -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        clip = programme(folder / "clip.mp4", 10, seed=1)
        videos = videos or (
            programme(folder / "short.mp4", 30),
            programme(folder / "long.mp4", 300),
        )
        whowhere.identify(clip)  # Downloads and prepares the models, and loads them here.
        print(f"whowhere --help: {median(run('--help').wall_s for _ in range(5)):.2f} s")
        print(f"ten seconds of video, cold process: {run('identify', clip).wall_s:.2f} s")
        for number, video in enumerate(videos):
            (scratch := folder / str(number)).mkdir()
            time_interfaces(video, clip, scratch)
            time_stages(video, clip)


def timed(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    began = clock()
    work()
    return clock() - began


def bare_decode(video: Path) -> float:
    """In CPU seconds: every picture and sound frame, and nothing done with them."""

    def decode() -> None:
        with av.open(video) as container:
            container.streams.video[0].thread_type = "AUTO"
            for _ in container.decode(*container.streams.video[:1], *container.streams.audio):
                pass

    return timed(decode, time.process_time)


def time_interfaces(video: Path, clip: Path, folder: Path) -> None:
    cold, decode_s = run("identify", video), bare_decode(video)
    rows = {"identify": [cold.wall_s, None, timed(lambda: whowhere.identify(video))]}
    index = [run("index", video, "--archive", folder / "shell").wall_s]

    server = Server(folder / "served")
    try:
        api = server.api
        api.ended(api.upload(clip))  # A server keeps its models loaded.
        began = time.perf_counter()
        with video.open("rb") as file:
            api.post("/identify?wait=3600", files={"file": file}, timeout=None).raise_for_status()
        index.append(time.perf_counter() - began)
        video_id = api.get("/videos").json()["results"][0]["id"]
        person = api.get("/people").json()["results"][0]["id"]

        def get(path: str) -> float:
            return median(timed(lambda: api.get(path).raise_for_status()) for _ in range(9))

        served = get(f"/search?person={person}"), get(f"/videos/{video_id}/export?format=csv")
    finally:
        server.stop()

    with whowhere.Archive(folder / "python") as archive:
        archive.index(clip)
        rows["index"] = [*index, timed(lambda: archive.index(video))]
    shell = ["--archive", folder / "served"]
    with whowhere.Archive(folder / "served") as archive:
        in_python = median(timed(lambda: archive.search(person)) for _ in range(9))
    rows["search"] = [run("search", "--person", person, *shell).wall_s, served[0], in_python]
    rows["export"] = [run("export", video_id, "--format", "csv", *shell).wall_s, served[1], None]

    table = Table("Wall seconds", "CLI, cold", "HTTP", "Python", title=video.name)
    for feature, times in rows.items():
        table.add_row(feature, *("" if s is None else f"{s:.3f}" for s in times))
    Console().print(table)
    print(f"identify: {cold.cpu_s / decode_s:.2f} times the CPU of decoding, {cold.peak_mb:.0f} MB")
    print(f"POST /identify: {index[1] / cold.wall_s:.2f} times `whowhere identify`")


def time_stages(video: Path, clip: Path) -> None:
    engine = Engine(choose_profile()[0])
    stage_costs(engine, Source.of(clip))
    cpu_s, hours = stage_costs(engine, Source.of(video))
    table = Table("Stage", "CPU seconds", "Over decode", f"Core-days for {ARCHIVE_HOURS:,} hours")
    for stage, seconds in [*cpu_s.items(), ("all", sum(cpu_s.values()))]:
        days = seconds / hours * ARCHIVE_HOURS / 86_400
        table.add_row(stage, f"{seconds:.2f}", f"{seconds / cpu_s['decode']:.2f}", f"{days:.1f}")
    Console().print(table)


def stage_costs(engine: Engine, source: Source) -> tuple[dict[str, float], float]:
    """CPU seconds with no two stages at once, and the video's length in hours."""
    cpu_s, found, pictures = dict.fromkeys(["decode", *Stage], 0.0), {}, {}

    def spend(stage, work, *arguments):
        began = time.process_time()
        result = work(*arguments)
        cpu_s[stage] += time.process_time() - began
        return result

    watchers = {Stage.FACE: engine.face.watch(pictures), Stage.OCR: engine.ocr.watch()}
    with open_media(source) as media:
        frames = iter(reader := PictureReader(media))
        while frame := spend("decode", next, frames, None):
            for stage, watcher in watchers.items():
                spend(stage, watcher.see, frame)
    for stage, watcher in watchers.items():
        found[stage] = spend(stage, watcher.finish, reader.end_ms)
    sound = read_sound(source, choose_tracks(source))
    found[Stage.SPEECH] = spend(Stage.SPEECH, engine.speech.listen, sound)
    spend(Stage.LOCATION, engine.locate, found[Stage.FACE], pictures)
    spend(Stage.CLUSTERING, engine.resolve, Evidence.gather(found))
    return cpu_s, reader.end_ms / 3_600_000


if __name__ == "__main__":
    main()
