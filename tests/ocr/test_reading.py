import shutil

import numpy as np
import pytest

from tests.ocr.screens import WIDTH, picture, play
from tests.support import unavailable
from whowhere_core.errors import UnavailableError
from whowhere_core.settings import Profile
from whowhere_ocr.lines import LineTracker
from whowhere_ocr.paddle import LineDetector, LineReader
from whowhere_ocr.service import OcrService

EMPTY = picture()
NAME, ROLE = ("Hélène Marchetti", 60, 270, 22), ("Chief Economist", 60, 298, 15)
CAPTIONED = picture(NAME, ROLE)


@pytest.fixture(scope="module")
def service():
    return OcrService(Profile.STANDARD)


class Counting:
    """The real networks, with a count of their work."""

    def __init__(self):
        self._detector, self._reader = LineDetector(), LineReader()
        self.searches = self.readings = 0

    def find(self, picture_bgr):
        self.searches += 1
        return self._detector.find(picture_bgr)

    def read(self, lines_bgr):
        self.readings += len(lines_bgr)
        return self._reader.read(lines_bgr)

    def tracker(self):
        return LineTracker(self, [self.read], matters=lambda text: " " in text)


def names(findings):
    return [caption.name for caption in findings.captions if caption.confidence >= 0.5]


def test_a_caption_is_read_with_its_role_times_and_place(service):
    found = play(service.watch(), lambda ms: CAPTIONED if 1100 <= ms < 3700 else EMPTY, 5, 40)

    [caption] = found.captions
    assert (caption.name, caption.role) == ("Hélène Marchetti", "Chief Economist")
    assert caption.start_ms == pytest.approx(1100, abs=200)
    assert caption.end_ms == pytest.approx(3700, abs=200)
    assert caption.box.left == pytest.approx(60 / WIDTH, abs=0.02)
    assert [text.text for text in found.texts] == ["Hélène Marchetti", "Chief Economist"]


def test_a_name_that_changes_in_part_is_a_new_caption(service):
    first, second = (picture((name, 60, 270, 22)) for name in ("Adrian Cauchi", "Adrian Mizzi"))

    found = play(service.watch(), lambda ms: first if ms < 2000 else second, 4)

    assert names(found) == ["Adrian Cauchi", "Adrian Mizzi"]
    assert found.captions[1].start_ms == pytest.approx(2000, abs=200)


@pytest.mark.parametrize("pixels_a_ms", [0.12, 0.2, 0.4])
def test_a_name_that_is_wiped_on_is_read_whole(service, pixels_a_ms):
    def draw(ms):
        edge = 50 + round(ms * pixels_a_ms)
        return np.hstack([CAPTIONED[:, :edge], EMPTY[:, edge:]])

    assert names(play(service.watch(), draw, 4)) == ["Hélène Marchetti"]


def test_a_caption_without_a_plate_outlasts_a_cut_and_a_flash(service):
    shots = [picture(NAME, plate=False, seed=seed) for seed in (1, 2)]

    def draw(ms):
        return np.full_like(EMPTY, 255) if 3000 <= ms < 3200 else shots[ms >= 1500]

    [caption] = play(service.watch(), draw, 5).captions
    assert (caption.name, caption.start_ms, caption.end_ms) == ("Hélène Marchetti", 0, 5000)


def test_a_frame_that_is_held_for_seconds_is_read(service):
    [caption] = play(
        service.watch(), lambda ms: CAPTIONED if ms == 4000 else EMPTY, 12, 4000
    ).captions

    assert caption.start_ms == pytest.approx(4000, abs=200)
    assert caption.end_ms == pytest.approx(8000, abs=200)


def test_a_video_of_one_frame_is_read(service):
    assert play(service.watch(), lambda ms: CAPTIONED, 0.04).texts[0].text == "Hélène Marchetti"


@pytest.mark.parametrize("shape", [(2, 2), (8, 2000), (2000, 8), (360, 640)])
def test_noise_of_any_shape_holds_no_caption(service, shape):
    noise = np.random.default_rng(1).integers(0, 255, (*shape, 3), np.uint8)

    assert play(service.watch(), lambda ms: noise, 1).captions == []


def test_a_logo_is_read_once_and_a_crawl_never():
    networks, crawl = Counting(), "Laura Penn    Martin Kessler    " * 6

    def draw(ms):
        return picture(("NEWS", 520, 20, 20), (crawl, -ms // 12, 330, 16), seed=ms // 2000)

    lines = play(networks.tracker(), draw, 8, 200)

    assert [(line.text, line.start_ms, line.end_ms) for line in lines] == [("NEWS", 0, 8000)]
    assert networks.readings == 1
    assert networks.searches <= 3


def test_a_burnt_in_timecode_is_not_read_at_every_tick():
    networks = Counting()

    def draw(ms):
        return picture((f"10:00:{ms // 1000:02}:{ms % 1000 // 40:02}", 240, 20, 22))

    play(networks.tracker(), draw, 12, 200)

    assert 1 <= networks.readings <= 3


def test_tesseract_votes_beside_the_first_reader(monkeypatch):
    if not shutil.which("tesseract"):
        unavailable("Tesseract is not installed")
    monkeypatch.setenv("WHOWHERE_TESSERACT", "eng")
    service = OcrService(Profile.CLASSIC)

    found = play(service.watch(), lambda ms: CAPTIONED, 1)

    assert "tesseract" in service.tag
    assert [text.text for text in found.texts] == ["Hélène Marchetti", "Chief Economist"]


def test_a_language_that_tesseract_lacks_is_refused(monkeypatch):
    monkeypatch.setenv("WHOWHERE_TESSERACT", "klingon")

    with pytest.raises(UnavailableError, match="WHOWHERE_TESSERACT"):
        OcrService(Profile.CLASSIC)
