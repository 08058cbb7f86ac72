"""The programme that `whowhere demo` shows."""

from whowhere.demo.cast import COLLINS, EINSTEIN, HOPPER, NARRATOR
from whowhere.demo.rooms import CAFE, STUDIO
from whowhere.demo.scenes import Scene, Strap

TITLE = "Science magazine (composed, with synthetic voices)"
SIZE = 960, 540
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
