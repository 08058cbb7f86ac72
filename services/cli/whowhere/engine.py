"""The services, put together in this process."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
from threadpoolctl import threadpool_limits

from whowhere.passes import run_passes
from whowhere_core.engine import Pictures, Progress
from whowhere_core.evidence.document import Evidence, Findings, Stage
from whowhere_core.evidence.faces import PicturedFace
from whowhere_core.evidence.places import View
from whowhere_core.identification import Identification
from whowhere_core.media.probe import probe
from whowhere_core.models.catalogue import CAMPLUS, SEGMENTATION, SFACE, YUNET
from whowhere_core.models.files import ModelUnavailableError, fetch
from whowhere_core.pictures import read_picture
from whowhere_core.settings import Profile, Settings
from whowhere_core.video import Source

if TYPE_CHECKING:
    from whowhere_face.service import FaceService
    from whowhere_location.service import LocationService
    from whowhere_ocr.service import OcrService
    from whowhere_speech.service import SpeechService

STANDARD_MODELS = (YUNET, SFACE, CAMPLUS, SEGMENTATION)

# The stages run side by side already, on arrays too small to share out.
cv2.setNumThreads(0)
threadpool_limits(1, "blas")


def choose_profile(requested: Profile | None = None) -> tuple[Profile, str | None]:
    """The profile to use, and what to tell the user if it is not the one they would expect."""
    if chosen := requested or Settings().profile:
        return chosen, None
    try:
        for model in STANDARD_MODELS:
            fetch(model)
    except ModelUnavailableError as error:
        return Profile.CLASSIC, (
            f"Using the classic profile, which is less accurate. {error} "
            "`whowhere models` lists all that the standard profile needs."
        )
    return Profile.STANDARD, None


class Engine:
    """Each service is imported and loaded on first use, so a worker needs only its own."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile

    @cached_property
    def face(self) -> "FaceService":
        from whowhere_face.service import FaceService

        return FaceService(self.profile)

    @cached_property
    def ocr(self) -> "OcrService":
        from whowhere_ocr.service import OcrService

        return OcrService(self.profile)

    @cached_property
    def speech(self) -> "SpeechService":
        from whowhere_speech.service import SpeechService

        return SpeechService(self.profile)

    @cached_property
    def location(self) -> "LocationService":
        from whowhere_location.service import LocationService

        return LocationService(self.profile)

    def analyse(
        self,
        source: Source,
        stages: Collection[Stage],
        pictures: Pictures | None,
        progress: Progress,
    ) -> dict[Stage, Findings | Exception]:
        video = probe(source)
        watchers = {
            Stage.FACE: lambda: self.face.watch(pictures),
            Stage.OCR: lambda: self.ocr.watch(),
        }
        outcomes = run_passes(
            source,
            video,
            {stage: watchers[stage] for stage in watchers if stage in stages},
            (lambda sound: self.speech.listen(sound)) if Stage.SPEECH in stages else None,
            progress,
        )
        return {
            stage: self._tagged(stage, outcome) if isinstance(outcome, Findings) else outcome
            for stage, outcome in outcomes.items()
        }

    def locate(self, faces: Findings, pictures: Pictures) -> Findings:
        return self._tagged(Stage.LOCATION, self.location.locate(faces, pictures))

    def model_tag(self, stage: Stage) -> str:
        tag: str = getattr(self, stage).tag
        return tag

    def model_tags(self) -> dict[Stage, str]:
        return {stage: self.model_tag(stage) for stage in Stage if stage != Stage.CLUSTERING}

    def find_faces(self, picture: bytes) -> list[PicturedFace]:
        return self.face.find_faces(read_picture(picture))

    def describe_place(self, picture: bytes) -> View:
        picture_bgr = read_picture(picture)
        faces = [face.box for face in self.face.find_faces(picture_bgr)]
        return self.location.describe(picture_bgr, faces)

    def resolve(self, evidence: Evidence) -> Identification:
        from whowhere_clustering.resolve import resolve

        return resolve(evidence)

    def _tagged(self, stage: Stage, findings: Findings) -> Findings:
        tags = {stage: self.model_tag(stage)}
        return findings.model_copy(update={"profile": self.profile, "models": tags})
