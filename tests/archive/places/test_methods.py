"""Every method, from drawn rooms through the real service to a search."""

import pytest

from tests.location.filming import film
from tests.support import require
from whowhere.demo.cast import COLLINS, HOPPER
from whowhere.demo.rooms import CAFE, LIBRARY, STUDIO
from whowhere.demo.scenes import Scene
from whowhere_core.evidence.document import Evidence, Stage
from whowhere_core.models.catalogue import DINOV2
from whowhere_core.pictures import read_picture
from whowhere_core.settings import Profile
from whowhere_location.service import LocationService

SCENES = [
    Scene(2, [person], room, view=view)
    for room in (CAFE, LIBRARY, STUDIO)
    for person, view in ((COLLINS, 1), (HOPPER, 3))
]


@pytest.mark.parametrize(
    "choices",
    [
        {"METHOD": "regions"},
        {"METHOD": "textures"},
        {"METHOD": "words", "THREADS": "sift", "EXAMPLE_FUSION": "mean", "CONTEXT": "thread_mean"},
        {"METHOD": "global", "MASKING": "false", "CONTEXT": "none"},
        {"METHOD": "words+global", "EXAMPLE_FUSION": "max", "CONTEXT": "thread_max"},
    ],
    ids=lambda choices: choices["METHOD"],
)
def test_new_views_of_a_room_rank_first(
    scout, add_video, surveyor, room_pictures, monkeypatch, choices
):
    if choices["METHOD"] not in ("textures", "words"):
        require(DINOV2)
    for name, value in choices.items():
        monkeypatch.setenv(f"WHOWHERE_PLACE_{name}", value)
    service = LocationService(Profile.STANDARD)
    surveyor.describe_place = lambda picture: service.describe(read_picture(picture), [])

    def teach(room):
        files = [("files", ("room.jpg", picture)) for picture in room_pictures[room.name][:2]]
        scout.ask("POST", f"/locations/{room.name}/examples", files=files)

    faces, pictures = film(SCENES)
    teach(CAFE)
    add_video(Evidence.gather({Stage.FACE: faces, Stage.LOCATION: service.locate(faces, pictures)}))
    teach(LIBRARY)

    for room, shots in ((CAFE, [0, 1]), (LIBRARY, [2, 3])):
        best = scout.get("/search", location=room.name, min_score=0, limit=2)["results"]
        assert sorted(hit["shot"] for hit in best) == shots
        if choices["METHOD"] in ("regions", "textures"):
            assert scout.shots(room.name) == shots
