"""The source and the preview. Frames show their numbers, and sound beeps on each second."""

import io
from fractions import Fraction

import av
import numpy as np
import psutil
import pytest

from tests.media.making import (
    beep_starts_ms,
    beeps,
    joined,
    listen,
    make,
    number_of,
    remux,
    silence,
    sound,
    source_of,
    watch,
)
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.faces import Keyframe, Shot
from whowhere_core.media.frame import Frame
from whowhere_core.media.probe import probe
from whowhere_core.previews.playback import PIECE_MS

SECONDS = 11
PCM = "pcm_s16le"


def beeping(seconds=SECONDS, **options):
    return [sound(beeps(seconds), **options)]


def spliced(folder):
    parts = [(0, 900), (100, 20), (200, 5000)]
    recordings = [
        make(folder / f"{first}.ts", 4, beeping(4), first=first, clock_s=clock_s)
        for first, clock_s in parts
    ]
    return joined(folder / "spliced.ts", *recordings)


def caught_late(folder):
    whole = make(folder / "whole.ts", SECONDS, beeping(), clock_s=30).read_bytes()
    (path := folder / "late.ts").write_bytes(whole[188 * 150 :])
    return path


def sideways(folder):
    lying = make(folder / "lying.mov", 4, codec="libx264")
    return remux(lying, folder / "up.mov", prepare=lambda stream: stream.set_display_rotation(90))


FILES = {
    "mxf with a silent first track": lambda folder: make(
        folder / "a.mxf", SECONDS, [sound(silence(SECONDS), codec=PCM), *beeping(codec=PCM)]
    ),
    "transport stream with a long gap between keyframes": lambda folder: make(
        folder / "a.ts", SECONDS, beeping(), codec="libx264", options={"g": "125"}, clock_s=700
    ),
    "transport stream whose clock restarts": spliced,
    "transport stream that starts between keyframes": caught_late,
    "prores at 29.97": lambda folder: make(
        folder / "a.mov",
        SECONDS,
        beeping(codec=PCM),
        codec="prores",
        rate=Fraction(30000, 1001),
        prepare=lambda stream: setattr(stream, "pix_fmt", "yuv422p10le"),
    ),
    "avi with reordered frames": lambda folder: make(
        folder / "a.avi", SECONDS, beeping(codec=PCM), codec="mpeg4"
    ),
    "matroska with a pause and no sound": lambda folder: make(
        folder / "a.mkv", codec="mpeg4", times_ms=[*range(0, 2000, 40), *range(7000, 9000, 40)]
    ),
}


@pytest.fixture
def add_file(add_video):
    def add(path):
        end_ms = watch(path)[1]
        info = probe(source_of(path)).model_copy(update={"duration_ms": end_ms})
        evidence = Evidence(video=info, shots=[Shot(start_ms=0, end_ms=end_ms)])
        return add_video(evidence, location=path), end_ms

    return add


def decoded(piece, kind):
    with av.open(io.BytesIO(piece)) as container:
        return list(container.decode(**{kind: 0}))


@pytest.mark.parametrize("kind", FILES)
def test_a_preview_has_the_timeline_of_the_analysis(client, add_file, tmp_path, kind):
    path = FILES[kind](tmp_path)
    video_id, end_ms = add_file(path)
    playback = client.get(f"/videos/{video_id}/playback").json()
    assert playback["source_url"] is None

    backwards = range(-(-end_ms // PIECE_MS))[::-1]
    pieces = [client.get(f"{playback['preview_url']}/{n}").content for n in backwards][::-1]

    analysed = watch(path)[0]
    frames = [frame for piece in pieces for frame in decoded(piece, "video")]
    times_ms = [frame.time * 1000 for frame in frames]
    assert times_ms[0] == 0
    assert np.ptp(np.diff(times_ms)) < 1
    assert times_ms[-1] > end_ms - 45
    half_ms = times_ms[1] / 2
    shown = np.searchsorted([frame.time_ms for frame in analysed], np.add(times_ms, half_ms)) - 1
    numbers = [number_of(Frame.of_picture(frame.to_ndarray(format="bgr24"))) for frame in frames]
    assert numbers == [number_of(analysed[at]) for at in shown]

    sounds = [frame for piece in pieces for frame in decoded(piece, "audio")]
    assert np.allclose([frame.time for frame in sounds], np.arange(len(sounds)) * 0.064)
    heard = beep_starts_ms(np.concatenate([frame.to_ndarray()[0] for frame in sounds]))
    expected = [ms for ms in beep_starts_ms(listen(path)[1]) if ms < end_ms]
    assert heard == pytest.approx(expected, abs=45)


def test_a_preview_is_upright_and_made_by_a_process_of_low_priority(client, add_file, tmp_path):
    video_id, _ = add_file(sideways(tmp_path))

    frame = decoded(client.get(f"/videos/{video_id}/preview/0").content, "video")[0]

    assert (frame.width, frame.height, frame.rotation) == (96, 160, 0)
    children = [child for child in psutil.Process().children() if child.status() != "zombie"]
    assert min(child.nice() for child in children if "previews" in child.cmdline()[-1]) >= 15
    assert client.get(f"/videos/{video_id}/preview/2").json()["code"] == "unknown_piece"


def test_a_playable_source_is_served_by_range_until_it_is_replaced(client, add_file, tmp_path):
    path = make(tmp_path / "a.mp4", 2, beeping(2, codec="aac"), codec="libx264")
    video_id, _ = add_file(path)
    address = client.get(f"/videos/{video_id}/playback").json()["source_url"]

    part = client.get(address, headers={"Range": "bytes=100-199"})

    assert (part.status_code, part.headers["content-type"]) == (206, "video/mp4")
    assert part.content == path.read_bytes()[100:200]
    path.write_text("Someone else's file.")
    for route in ("playback", "source", "preview/0"):
        assert client.get(f"/videos/{video_id}/{route}").json()["code"] == "source_offline"


def test_a_protected_shot_is_never_a_thumbnail(client, add_video):
    shots = [Shot(start_ms=0, end_ms=1000), Shot(start_ms=1000, end_ms=5000)]
    keyframes = [Keyframe(time_ms=ms, picture=f"{ms}.jpg", faces=[]) for ms in (500, 3000)]
    pictures = {"500.jpg": b"short", "3000.jpg": b"long"}
    video = f"/videos/{add_video(Evidence(shots=shots, keyframes=keyframes), pictures=pictures)}"
    assert client.get(f"{video}/thumbnail").content == b"long"
    assert client.get(f"{video}/thumbnail?time_ms=999").content == b"short"

    client.post(f"{video}/protections", json={"start_ms": 2000, "end_ms": 2500})

    assert client.get(f"{video}/thumbnail").content == b"short"
    assert client.get(f"{video}/thumbnail?time_ms=3000").status_code == 204
