"""Faces keep their true shape and colour, however the picture is stored."""

from fractions import Fraction

import av
import numpy as np
import pytest

from tests.media.making import joined, make, number_of, numbered, remux, source_of, watch
from whowhere_core.media.frame import Frame
from whowhere_core.media.gpu import DecoderUnavailableError, has_nvdec
from whowhere_core.media.probe import probe
from whowhere_core.values import Box

RED_CORNER = Box(0.1, 0.6, 0.4, 0.9)


def pixel_aspect(aspect):
    return lambda stream: setattr(stream.codec_context, "sample_aspect_ratio", Fraction(aspect))


@pytest.mark.parametrize(
    ("codec", "pixel_format"),
    [
        ("mpeg2video", "yuv422p"),
        ("mjpeg", "yuvj420p"),
        ("libx264", "yuv420p10le"),
        ("prores", "yuv422p10le"),
        ("rawvideo", "uyvy422"),
        ("png", "rgb24"),
    ],
)
def test_colours_survive_any_pixel_format(tmp_path, codec, pixel_format):
    path = make(
        tmp_path / "a.mov",
        0.2,
        codec=codec,
        options={"bf": "0"},
        prepare=lambda stream: setattr(stream, "pix_fmt", pixel_format),
    )

    frame = watch(path)[0][3]

    assert number_of(frame) == 3
    assert frame.bgr((4, 4), RED_CORNER).mean(axis=(0, 1)) == pytest.approx((40, 40, 200), abs=6)


def test_anamorphic_pictures_are_widened(tmp_path):
    path = make(tmp_path / "a.ts", 0.2, codec="libx264", prepare=pixel_aspect("3/2"))

    video = probe(source_of(path))

    assert (video.width, video.height) == (240, 96)


def test_the_container_overrules_the_codec_on_aspect_ratio(tmp_path):
    path = make(tmp_path / "a.mp4", 1, codec="libx264", prepare=pixel_aspect("3/2"))
    data = bytearray(path.read_bytes())
    at = data.rindex(b"pasp") + 4
    data[at : at + 8] = (2).to_bytes(4) + (1).to_bytes(4)
    path.write_bytes(data)

    assert {frame.size for frame in watch(path)[0]} == {(320, 96)}


def test_an_absurd_aspect_ratio_is_ignored(tmp_path):
    path = make(tmp_path / "a.ts", 0.2, codec="libx264", prepare=pixel_aspect(200))

    assert watch(path)[0][0].size == (160, 96)


@pytest.mark.parametrize(
    ("change", "size"),
    [({"size": (320, 128)}, (320, 128)), ({"prepare": pixel_aspect("3/2")}, (240, 96))],
)
def test_the_shape_may_change_midway(tmp_path, change, size):
    first = make(tmp_path / "1.ts", 6, codec="libx264", prepare=pixel_aspect(1))
    second = make(tmp_path / "2.ts", 1, codec="libx264", first=150, **change)

    frames, end_ms, warnings = watch(joined(tmp_path / "a.ts", first, second))

    assert [number_of(frame) for frame in frames] == list(range(175))
    assert (frames[0].size, frames[140].size, frames[150].size) == ((160, 96), (160, 96), size)
    assert (end_ms, warnings) == (7000, [])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotated_picture_is_turned_upright(tmp_path, degrees):
    def turn(stream):
        stream.set_display_rotation(degrees)

    stored = make(tmp_path / "a.mp4", 0.4, codec="libx264")
    expected = np.rot90(numbered(5, (160, 96))[..., ::-1], degrees // 90)

    frame = watch(remux(stored, tmp_path / "b.mp4", prepare=turn))[0][5]

    assert frame.size == expected.shape[1::-1]
    assert np.abs(frame.bgr(frame.size).astype(int) - expected).mean() < 12


@pytest.mark.parametrize("codec", ["mpeg2video", "libx264"])
def test_interlaced_video_counts_frames_and_shows_no_comb(tmp_path, codec):
    path, combed = tmp_path / "a.ts", np.full((96, 160, 3), 30, np.uint8)
    combed[::2] = 220
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, {"flags": "+ildct+ilme", "top": "1"})
        stream.width, stream.height = 160, 96
        for _ in range(25):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(combed, "rgb24")))
        container.mux(stream.encode())

    frames, end_ms, _ = watch(path)

    assert (len(frames), end_ms, probe(source_of(path)).frame_rate) == (25, 1000, "25/1")
    assert frames[0].gray((160, 96)).std() < 5
    assert frames[0].gray((160, 96), still=True).std() > 50


def test_a_part_of_a_frame_is_that_part_of_the_picture():
    picture = np.random.default_rng(0).integers(0, 256, (40, 80, 3), np.uint8)

    part = Frame.of_picture(picture).bgr((20, 10), Box(0.25, 0.5, 0.5, 0.75))

    assert np.abs(part.astype(int) - picture[20:30, 20:40]).max() <= 3


def test_cuda_decodes_on_the_gpu_or_says_that_it_cannot(tmp_path, monkeypatch):
    path = make(tmp_path / "a.mp4", 0.4, codec="libx264")
    monkeypatch.setenv("WHOWHERE_DEVICE", "cuda")

    assert probe(source_of(path)).width == 160  # A gateway has no GPU.
    if has_nvdec():
        assert [number_of(frame) for frame in watch(path)[0]] == list(range(10))
    else:
        with pytest.raises(DecoderUnavailableError, match="WHOWHERE_DEVICE is cuda"):
            watch(path)
