import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whowhere.demo.rooms import CAFE, LIBRARY, STUDIO
from whowhere_core.media.frame import Frame
from whowhere_face.flow import displaced_frame_difference
from whowhere_face.shots import ShotDetector, pixel_difference

SIZE = (192, 108)
both_measures = pytest.mark.parametrize("measure", [pixel_difference, displaced_frame_difference])


@pytest.fixture(scope="module")
def views():
    return [room.view(0, SIZE) for room in (STUDIO, CAFE, LIBRARY)]


def boundaries(pictures, measure=pixel_difference):
    """As frame numbers."""
    detector = ShotDetector(measure)
    found = [ms for n, p in enumerate(pictures) for ms in detector.see(Frame.of_picture(p, 40 * n))]
    return [ms // 40 for ms in found + detector.finish()]


@given(st.lists(st.integers(8, 40), min_size=1, max_size=5))
def test_cuts_are_found_to_the_frame(views, lengths):
    pictures = [views[n % 3] for n, length in enumerate(lengths) for _ in range(length)]

    assert boundaries(pictures) == list(np.cumsum(lengths[:-1]))


@both_measures
@pytest.mark.parametrize("glare", [[120], [120, 120], [140, 70, 30]])
def test_a_flash_is_no_cut(views, glare, measure):
    flash = [cv2.add(views[0], (level,) * 3) for level in glare]

    assert boundaries([views[0]] * 20 + flash + [views[0]] * 20 + [views[1]] * 10, measure) == [
        40 + len(glare)
    ]


@pytest.mark.parametrize("length", [10, 25, 45])
def test_a_dissolve_is_one_boundary_near_its_middle(views, length):
    mix = [cv2.addWeighted(views[0], 1 - a, views[1], a, 0) for a in np.linspace(0, 1, length)]

    (found,) = boundaries([views[0]] * 30 + mix + [views[1]] * 60)

    assert abs(found - (30 + length / 2)) <= 4


def test_a_wipe_is_one_boundary(views):
    wipe = [np.hstack([views[1][:, :edge], views[0][:, edge:]]) for edge in range(0, 192, 12)]

    (found,) = boundaries([views[0]] * 30 + wipe + [views[1]] * 60)

    assert 33 <= found <= 43


@both_measures
def test_a_pan_that_starts_and_stops_is_no_cut(measure):
    wide = CAFE.view(0, (480, 270))
    lefts = np.cumsum([0] * 15 + [1, 2, 3] + [4] * 50 + [2, 1] + [0] * 15)

    assert boundaries([wide[80:188, left : left + 192] for left in lefts], measure) == []


def test_a_caption_that_pops_on_is_no_cut(views):
    captioned = views[0].copy()
    captioned[80:100] = 255

    assert boundaries([views[0]] * 20 + [captioned] * 20) == []
