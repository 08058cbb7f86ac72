"""Programmes of any length for the benchmarks, and a meter for whole process trees."""

import random
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
import psutil

from whowhere.demo.cast import COELHO, COLLINS, EINSTEIN, HOPPER, NARRATOR
from whowhere.demo.composer import compose
from whowhere.demo.rooms import ROOMS
from whowhere.demo.scenes import Scene


def programme(path: Path, seconds: int, size: tuple[int, int] = (1280, 720), seed: int = 0) -> Path:
    """Five-second shots, a quarter captioned: mostly one speaker, some two-shots and cutaways."""
    chance, scenes = random.Random(seed), []
    for number in range(seconds // 5):
        people = chance.sample([COLLINS, HOPPER, EINSTEIN, COELHO], chance.choice([1, 1, 1, 2, 0]))
        people, room = people if number else [COLLINS], ROOMS[number // 4 % len(ROOMS)]
        speaker = people[0] if people else NARRATOR
        caption = speaker if people and number % 4 == 0 else None
        scenes.append(Scene(5, people, room, number % 6, speaker, caption))
    return compose(path, scenes, size=size, seed=seed).path


def repeated(source: Path, path: Path, times: int) -> Path:
    """The same packets again and again, which is far quicker than composing hours."""
    with av.open(source) as original, av.open(path, "w") as copy:
        streams = {s.index: copy.add_stream_from_template(s) for s in original.streams}
        length_s = original.duration / av.time_base + 0.2
        for lap in range(times):
            with av.open(source) as again:
                for packet in again.demux():
                    if packet.size:
                        shift = round(lap * length_s / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = streams[packet.stream_index]
                        copy.mux(packet)
    return path


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float


def run(*arguments: object) -> Cost:
    """Runs `whowhere` as a new process."""
    command = [sys.executable, "-m", "whowhere", *map(str, arguments)]
    began, cpu_s, peak = time.perf_counter(), {}, 0
    root = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while root.poll() is None:
        with suppress(psutil.Error):
            tree = [root, *root.children(recursive=True)]
            cpu_s |= {process.pid: sum(process.cpu_times()[:2]) for process in tree}
            peak = max(peak, sum(process.memory_info().rss for process in tree))
        with suppress(psutil.TimeoutExpired):
            root.wait(0.1)
    if root.returncode:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.perf_counter() - began, sum(cpu_s.values()), peak / 2**20)
