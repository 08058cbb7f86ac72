import os

import pytest
from hypothesis import HealthCheck, settings

from whowhere.demo.cast import CAST, COLLINS, EINSTEIN, HOPPER, NARRATOR
from whowhere.demo.composer import compose
from whowhere.demo.examples import person_examples, room_examples
from whowhere.demo.rooms import CAFE, ROOMS, STUDIO
from whowhere.demo.scenes import Scene

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=50,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

# A developer's own settings must not reach the tests.
for name in list(os.environ):
    if name.upper().startswith("WHOWHERE_") and name not in (
        "WHOWHERE_MODELS_DIR",
        "WHOWHERE_CACHE_DIR",
    ):
        del os.environ[name]

# Without credentials, an S3 client would otherwise ask the network for a cloud machine's own.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(scope="session")
def programme(tmp_path_factory):
    """Twelve seconds. Collins and Hopper are captioned; Einstein never is, and never speaks."""
    scenes = [
        Scene(3.2, [COLLINS], STUDIO, view=1, speaker=COLLINS, caption=COLLINS),
        Scene(3.2, [HOPPER], CAFE, view=1, speaker=HOPPER, caption=HOPPER),
        Scene(2.4, [COLLINS, HOPPER], CAFE, view=0, speaker=COLLINS),
        Scene(1.6, room=None, speaker=NARRATOR),
        Scene(1.6, [EINSTEIN], STUDIO, view=2),
    ]
    return compose(tmp_path_factory.mktemp("programme") / "programme.mp4", scenes)


@pytest.fixture(scope="session")
def people_pictures():
    """JPEG files' bytes, by name."""
    return {person.name: person_examples(person) for person in CAST}


@pytest.fixture(scope="session")
def room_pictures():
    """JPEG files' bytes, by name."""
    return {room.name: room_examples(room) for room in ROOMS}
