"""The programme that `whowhere demo` shows."""

from pathlib import Path

from whowhere.demo.cast import COLLINS, EINSTEIN, HOPPER, NARRATOR
from whowhere.demo.composer import compose
from whowhere.demo.rooms import CAFE, STUDIO
from whowhere.demo.scenes import Scene, Strap

TITLE = "Science magazine (demo)"
ROOMS = STUDIO, CAFE
SEARCHED = HOPPER, CAFE

# Each person is captioned once, and has to be recognised in the other shots.
SCENES = (
    Scene(5, [COLLINS], STUDIO, view=1, speaker=COLLINS, caption=COLLINS),
    Scene(3, room=None, speaker=NARRATOR, caption=Strap("All voices are synthetic")),
    Scene(5, [HOPPER], STUDIO, view=2, speaker=HOPPER, caption=HOPPER),
    Scene(4, [COLLINS, HOPPER], STUDIO, view=0, speaker=COLLINS),
    Scene(5, [EINSTEIN], CAFE, view=2, speaker=EINSTEIN, caption=EINSTEIN, dissolve=True),
    Scene(4, [HOPPER], CAFE, view=1, speaker=HOPPER),
    Scene(4, [EINSTEIN, HOPPER], CAFE, view=0, speaker=EINSTEIN),
    Scene(3, [COLLINS], CAFE, view=3, speaker=COLLINS),
    Scene(4, [HOPPER], CAFE, view=5, speaker=HOPPER),
    Scene(4, [COLLINS], STUDIO, view=1, speaker=COLLINS),
)


def film(folder: Path) -> Path:
    """The programme's file in `folder`, composed if it is not there yet."""
    path = folder / "science-magazine.mp4"
    if not path.exists():
        unfinished = path.with_stem("unfinished")
        compose(unfinished, SCENES, size=(960, 540), timecode="10:00:00:00")
        unfinished.replace(path)
    return path
