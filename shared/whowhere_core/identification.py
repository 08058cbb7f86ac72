"""The result for one video: who is seen and heard, when, and why they have their name."""

from typing import Literal

from pydantic import Field

from whowhere_core.evidence.document import Stage
from whowhere_core.settings import Profile
from whowhere_core.time import Span
from whowhere_core.values import Box, Probability, Record
from whowhere_core.video import VideoInfo

LinkedBy = Literal["caption", "face", "voice", "example", "archive", "user"]


class NameEvidence(Span):
    kind: Literal["caption", "mention"]
    text: str
    box: Box | None = None


class Appearance(Span):
    """One face track inside one shot."""

    timecode_in: str | None = None
    timecode_out: str | None = None
    """Exclusive."""
    box: Box | None
    """Where the face is at the middle."""
    speaking: Probability | None
    """That this face is the one talking. Null without sound."""
    confidence: Probability
    """That this is the person whose name it has."""
    linked_by: LinkedBy | None
    """Why it has that name. Null for someone unnamed."""
    track: str | None = None
    """The face track in the evidence. Null where a repeated shot stands in for a missed face."""


class Person(Record):
    id: str
    name: str | None
    role: str | None = None
    confidence: Probability | None = None
    """That the name is right."""
    evidence: list[NameEvidence] = []
    appearances: list[Appearance] = []
    speech: list[Span] = []
    voices: list[str] = []
    """Their speaker labels in the evidence."""
    person_id: str | None = None
    """Their permanent id in an archive."""
    authority_id: str | None = None
    """Their id in the user's name list."""
    confirmed: bool | None = None
    """In an archive: whether a person has vouched for the name."""


class ShotSpeaker(Record):
    person: str
    confidence: Probability


class ShotLocation(Record):
    id: str
    name: str | None
    confidence: Probability


class IdentifiedShot(Span):
    speakers: list[ShotSpeaker] = []
    """Who is both seen and speaking, likeliest first."""
    locations: list[ShotLocation] | None = None
    """Only in an archive."""


class Identification(Record):
    schema_: Literal["whowhere.identification/1"] = Field(
        "whowhere.identification/1", alias="schema"
    )
    video: VideoInfo
    profile: Profile | None
    missing_stages: list[Stage] = []
    people: list[Person]
    shots: list[IdentifiedShot]
    warnings: list[str] = []
    revision: int | None = None
    """Only in an archive. It grows whenever this document changes."""
