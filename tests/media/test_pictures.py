"""Photographs as phones and editors save them."""

from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from whowhere_core.errors import LimitError
from whowhere_core.pictures import UnreadablePictureError, read_picture, to_jpeg

UPRIGHT = Image.new("RGB", (64, 96), (200, 40, 40))
UPRIGHT.paste((30, 60, 220), (0, 0, 32, 32))
Turn = Image.Transpose


def saved(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def assert_upright(data):
    picture, expected = read_picture(data), np.asarray(UPRIGHT)[..., ::-1]
    assert picture.shape == expected.shape
    assert np.abs(picture.astype(int) - expected).mean() < 5


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "turn"),
    [(2, Turn.FLIP_LEFT_RIGHT), (3, Turn.ROTATE_180), (6, Turn.ROTATE_90), (8, Turn.ROTATE_270)],
)
def test_a_phone_held_any_way_gives_an_upright_picture(kind, orientation, turn):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation

    assert_upright(saved(UPRIGHT.transpose(turn), kind, exif=exif.tobytes()))


@pytest.mark.parametrize(
    "data",
    [
        saved(UPRIGHT.convert("CMYK"), "JPEG"),
        saved(UPRIGHT, "JPEG", exif=b"Exif\0\0broken"),
        saved(UPRIGHT, "PNG", exif=b"Exif\0\0broken"),
        saved(UPRIGHT, "MPO", save_all=True, append_images=[UPRIGHT.rotate(180)]),
        saved(UPRIGHT, "GIF"),
        saved(UPRIGHT, "AVIF"),
        to_jpeg(read_picture(saved(UPRIGHT, "BMP"))),
    ],
    ids=["cmyk", "bad exif", "bad exif in png", "portrait mode", "palette", "avif", "our own"],
)
def test_other_ways_of_saving_give_the_same_picture(data):
    assert_upright(data)


@pytest.mark.parametrize(("kind", "mode"), [("PNG", "RGBA"), ("PNG", "LA"), ("HEIF", "RGBA")])
def test_what_is_transparent_is_white(kind, mode):
    cut_out = Image.new("RGBA", (64, 64))
    cut_out.paste((90, 90, 90, 255), (0, 0, 32, 64))

    row = read_picture(saved(cut_out.convert(mode), kind))[32]

    assert (row[8, 0], row[56, 0]) == pytest.approx((90, 255), abs=3)


def test_sixteen_bits_are_scaled():
    scan = Image.fromarray(np.full((8, 8), 0x8000, np.uint16))

    assert (read_picture(saved(scan, "PNG")) == 128).all()


def test_a_large_photograph_is_shrunk_and_a_huge_one_refused():
    assert read_picture(saved(Image.new("L", (4000, 3000)), "JPEG")).shape == (1440, 1920, 3)
    with pytest.raises(LimitError, match=r"big\.png has too many pixels"):
        read_picture(saved(Image.new("1", (14_000, 14_000)), "PNG"), "big.png")


@pytest.mark.parametrize(
    "data",
    [b"", b"not a picture", saved(UPRIGHT, "EPS"), saved(UPRIGHT, "JPEG")[:700]],
    ids=["empty", "text", "postscript", "truncated"],
)
def test_what_is_no_picture_is_refused_by_name(data):
    with pytest.raises(UnreadablePictureError, match=r"jim\.jpg is not a picture"):
        read_picture(data, "jim.jpg")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "PNG", "WEBP", "TIFF", "GIF", "AVIF"])
def test_damage_gives_a_picture_or_a_refusal(kind):
    whole = saved(UPRIGHT, kind)

    @given(st.integers(0, min(700, len(whole))), st.binary(min_size=1, max_size=4))
    def check(at, noise):
        try:
            picture = read_picture(whole[:at] + noise + whole[at + len(noise) :])
        except (UnreadablePictureError, LimitError):
            return
        assert picture.shape[2] == 3

    check()
