"""The evidence document, and the part of it that one stage gives."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field

from whowhere_core.evidence.faces import FaceTrack, Keyframe, Shot, Talking
from whowhere_core.evidence.places import View
from whowhere_core.evidence.speech import Envelope, Mention, SpeechTurn
from whowhere_core.evidence.text import Caption, ScreenText
from whowhere_core.settings import Profile
from whowhere_core.values import Record
from whowhere_core.video import VideoInfo


class Stage(StrEnum):
    FACE = "face"
    SPEECH = "speech"
    OCR = "ocr"
    LOCATION = "location"
    CLUSTERING = "clustering"


class Findings(Record):
    """A missing list means "not analysed", an empty one "none found"."""

    video: VideoInfo | None = None
    profile: Profile | None = None
    models: dict[Stage, str] = {}
    """What made each stage's part. Vectors under different tags are never compared."""
    warnings: list[str] = []

    shots: list[Shot] | None = None
    keyframes: list[Keyframe] | None = None
    face_tracks: list[FaceTrack] | None = None
    speech_turns: list[SpeechTurn] | None = None
    envelope: Envelope | None = None
    talking: list[Talking] | None = None
    captions: list[Caption] | None = None
    texts: list[ScreenText] | None = None
    mentions: list[Mention] | None = None
    views: list[View] | None = None


class Evidence(Findings):
    schema_: Literal["whowhere.evidence/1"] = Field("whowhere.evidence/1", alias="schema")
    shots: list[Shot]
    missing_stages: list[Stage] = []

    @classmethod
    def gather(cls, parts: Mapping[Stage, Findings | None]) -> Self:
        """Join the stages' findings. A stage that failed is given as None."""
        fields: dict[str, Any] = {"shots": []}
        video: dict[str, Any] = {}
        found = [part for stage in Stage if (part := parts.get(stage))]
        for part in reversed(found):
            fields |= {name: value for name, value in part if value is not None}
            video |= part.video.model_dump(exclude_none=True) if part.video else {}
        fields["video"] = VideoInfo(**video)
        fields["models"] = {stage: tag for part in found for stage, tag in part.models.items()}
        fields["warnings"] = list(dict.fromkeys(line for part in found for line in part.warnings))
        return cls(**fields, missing_stages=[stage for stage in parts if parts[stage] is None])
