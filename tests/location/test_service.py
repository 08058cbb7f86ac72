import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from tests.location.filming import SIZE, film
from whowhere.demo.cast import COLLINS, HOPPER
from whowhere.demo.rooms import CAFE, STUDIO
from whowhere.demo.scenes import Scene
from whowhere_core.evidence.document import Findings
from whowhere_core.evidence.faces import Shot
from whowhere_core.evidence.places import Method
from whowhere_core.places.descriptors import pool_regions
from whowhere_core.places.settings import PlaceSettings
from whowhere_core.settings import Profile
from whowhere_core.values import WHOLE, Box
from whowhere_location.service import LocationService

DIALOGUE = [
    Scene(1, [COLLINS], CAFE, view=1),
    Scene(1, [HOPPER], STUDIO, view=2),
    Scene(1, [HOPPER], CAFE, view=1),
    Scene(1, [COLLINS], CAFE, view=2),
]


def service(method="textures", **settings):
    return LocationService(Profile.CLASSIC, PlaceSettings(place_method=method, **settings))


def likeness(*views):
    one, other = pool_regions([view.descriptors[Method.TEXTURES] for view in views])
    return one @ other


def test_a_camera_position_is_described_once_whoever_sits_there():
    found = service().locate(*film(DIALOGUE))

    times = [[glimpse.time_ms for glimpse in view.glimpses] for view in found.views]
    assert times == [[500, 2500], [1500], [3500]]
    assert Findings.model_validate_json(found.model_dump_json()) == found


def test_sift_threads_join_shots_that_keep_their_own_views():
    views = service(place_threads="sift").locate(*film(DIALOGUE[:3])).views

    assert [view.thread for view in views] == [0, 1, 0]


def test_all_of_a_shots_keyframes_make_one_view_and_a_lost_one_is_passed_over():
    faces, pictures = film(DIALOGUE)
    del pictures["1"]
    whole = faces.model_copy(update={"shots": [Shot(start_ms=0, end_ms=4000)]})
    (view,) = service().locate(whole, pictures).views

    assert [glimpse.time_ms for glimpse in view.glimpses] == [500, 2500, 3500]
    assert len(view.descriptors[Method.TEXTURES]) < 4000
    assert service().locate(whole, {}).views == []


def test_what_a_person_wears_is_no_part_of_the_place():
    face = Box(0.42, 0.15, 0.58, 0.45)
    red, green = CAFE.view(1, SIZE).copy(), CAFE.view(1, SIZE).copy()
    red[170:, 140:340], green[170:, 140:340] = (0, 0, 220), (0, 220, 0)

    masked, whole = (
        likeness(*(it.describe(picture, [face]) for picture in (red, green)))
        for it in (service(), service(place_masking=False))
    )
    assert masked > 0.99 > whole


def test_black_bars_are_no_part_of_the_place():
    picture = CAFE.view(1, SIZE)
    boxed = cv2.copyMakeBorder(picture, 45, 45, 0, 0, cv2.BORDER_CONSTANT)

    assert service().describe(boxed, []) == service().describe(picture, [])


def test_a_close_up_is_less_clear_than_a_wide_shot_and_a_blank_not_at_all():
    scenes = [Scene(1, [HOPPER], CAFE, view, face_height=it) for view, it in ((0, 0.1), (1, 0.45))]
    wide, close = (view.clarity for view in service().locate(*film(scenes)).views)

    assert (
        wide > 0.7 > 0.4 > close > service().describe(np.zeros((90, 160, 3), "u1"), []).clarity == 0
    )


@pytest.mark.parametrize("method", ["textures", "words"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (900, 5), (1920, 1080)])
def test_a_picture_of_any_shape_is_described_even_if_a_face_fills_it(method, shape):
    picture = np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8)

    for faces in ([], [WHOLE]):
        assert list(service(method).describe(picture, faces).descriptors) == [method]


def test_with_no_model_to_be_had_it_uses_textures(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": tmp_path, "WHOWHERE_CACHE_DIR": tmp_path}
    code = "from whowhere_location.service import *; print(LocationService('classic').tag)"
    environment = os.environ | offline | {"WHOWHERE_MODELS_DIR": tmp_path}

    tag = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert tag.startswith("textures/")
