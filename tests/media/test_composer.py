"""Other tests rely on the composer's truth, so it is checked against the file itself."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from tests.media.making import listen, source_of, watch
from whowhere.demo.cast import COLLINS, HOPPER
from whowhere.demo.composer import compose
from whowhere.demo.scenes import Scene
from whowhere_core.media.probe import probe
from whowhere_core.media.sound import SAMPLE_RATE


def test_the_truth_gives_the_cuts_and_the_speech(programme):
    frames, end_ms, _ = watch(programme.path)
    change = np.abs(np.diff([frame.gray((32, 18)).astype(int) for frame in frames], axis=0))
    cuts = [frames[n + 1].time_ms for n in np.flatnonzero(np.median(change, axis=(1, 2)) > 5)]
    loud_ms = np.flatnonzero(np.abs(listen(programme.path)[1]) > 0.03) * 1000 // SAMPLE_RATE
    turns = [shot.speech for shot in programme.shots if shot.speech]
    inside = [(loud_ms >= turn.start_ms - 30) & (loud_ms < turn.end_ms + 30) for turn in turns]

    assert end_ms == programme.duration_ms == 12_000
    assert cuts == [shot.span.start_ms for shot in programme.shots[1:]]
    assert np.any(inside, axis=0).all()
    assert np.any(inside, axis=1).all()


def test_only_the_speakers_mouth_moves(programme):
    shot = programme.shots[2]
    frames = watch(programme.path)[0][shot.span.start_ms // 40 : shot.span.end_ms // 40]

    def motion(person):
        face = shot.faces[person.name]
        mouths = [f.gray((24, 12), face._replace(top=face.centre[1])) for f in frames]
        return np.abs(np.diff(np.array(mouths, float), axis=0)).mean()

    assert motion(COLLINS) > 3 * motion(HOPPER)


def test_the_same_scenes_give_the_same_bytes(tmp_path):
    scene = Scene(1, [HOPPER], speaker=HOPPER, caption=HOPPER)
    scenes = [scene, replace(scene, view=1, dissolve=True, flash=True, blurred=True)]
    options = {"size": (160, 120), "rate": Fraction(30000, 1001), "timecode": "10:00:00;00"}

    one, other = (compose(tmp_path / f"{n}.mov", scenes, **options).path for n in range(2))

    assert one.read_bytes() == other.read_bytes()
    assert probe(source_of(one)).start_timecode == "10:00:00;00"
