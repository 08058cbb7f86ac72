"""Analysers that find the same in every video, and fail or wait on request."""

from whowhere_clustering.resolve import resolve
from whowhere_core.evidence.document import Findings, Stage
from whowhere_core.evidence.faces import FaceTrack, Keyframe, Shot
from whowhere_core.evidence.text import Caption
from whowhere_core.values import Box

FACE = Box(0.4, 0.2, 0.6, 0.5)
SPAN = {"start_ms": 0, "end_ms": 2400}
FOUND = {
    Stage.FACE: {
        "shots": [Shot(**SPAN)],
        "keyframes": [Keyframe(time_ms=1000, picture="keyframe.jpg", faces=[FACE])],
        "face_tracks": [FaceTrack(**SPAN, id="1", box=FACE)],
    },
    Stage.SPEECH: {"speech_turns": []},
    Stage.OCR: {"captions": [Caption(**SPAN, name="Hélène Marchetti")]},
    Stage.LOCATION: {"views": []},
}


class FakeServices:
    def __init__(self):
        self.ran = []
        self.tags = dict.fromkeys(FOUND, "first")
        self.errors = {}
        self.meanwhile = lambda progress: None

    def with_profile(self, profile):
        self.profile = profile
        return self

    def analyse(self, source, stages, pictures, progress):
        self.meanwhile(progress)
        if Stage.FACE in stages:
            pictures["keyframe.jpg"] = b"picture"
        return {stage: self._run(stage) for stage in stages}

    def locate(self, faces, pictures):
        assert pictures[faces.keyframes[0].picture] == b"picture"
        if isinstance(outcome := self._run(Stage.LOCATION), Exception):
            raise outcome
        return outcome

    def model_tags(self):
        return self.tags | {Stage.FACE: f"{self.profile}/{self.tags[Stage.FACE]}"}

    def resolve(self, evidence):
        self.ran.append(Stage.CLUSTERING)
        if error := self.errors.get(Stage.CLUSTERING):
            raise error
        return resolve(evidence)

    def _run(self, stage):
        self.ran.append(stage)
        tags = {stage: self.model_tags()[stage]}
        return self.errors.get(stage) or Findings(**FOUND[stage], profile=self.profile, models=tags)
