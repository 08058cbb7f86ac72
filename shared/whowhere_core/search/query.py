"""What a search asks, and what it answers."""

from datetime import date
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from whowhere_core.archive.videos import Label
from whowhere_core.paging import Page, Paging
from whowhere_core.values import Box, Probability, Record

LIKELY = 0.5


class Query(Paging):
    """A shot must meet every term."""

    # A misspelt filter would otherwise widen the search without a word.
    model_config = ConfigDict(extra="forbid")

    person: Annotated[list[Label], Field(max_length=10)] = []
    """A name or an id. Several must be in the shot together."""
    location: Label | None = None
    """A place's name or id."""
    text: Label | None = None
    """Words on screen, in any order."""
    speaking: bool = False
    """The people must be seen to speak."""
    video: Annotated[list[Label], Field(max_length=100)] = []
    """Only in these videos, by id or external id."""
    collection: Label | None = None
    aired_from: date | None = None
    aired_to: date | None = None
    """Inclusive."""
    min_score: Probability | None = None
    """By default 0.5. With 0, every shot is ranked."""
    faces: Literal["faceE", "faceA"] = "faceE"
    """`faceA` compares with a person's example pictures alone, not with all that they match."""
    fusion: Literal["probability", "rank"] = "probability"
    """`rank` orders person with place by a linear combination of their ranks."""
    alpha: Probability = 0.5
    """The weight of the person's rank in that."""


class PersonScore(Record):
    id: str
    name: str | None
    score: Probability
    named: bool
    """False where the face is only suggested to be theirs."""
    time_ms: int | None = None
    box: Box | None = None
    """With the time, the face that matched."""


class Parts(Record):
    """The score is the product of these."""

    people: list[PersonScore] = []
    location: Probability | None = None
    """With the credits' weight in it."""
    picture: Probability | None = None
    credits: Probability | None = None
    """Under 1 before the opening and after the closing credits."""


class Hit(Record):
    video_id: str
    external_id: str | None
    title: str | None
    filename: str | None
    aired_on: date | None
    collection: str | None
    shot: int
    """Its number in the video's identification, from 0."""
    start_ms: int
    end_ms: int
    timecode_in: str | None
    timecode_out: str | None
    """Exclusive."""
    score: Probability
    parts: Parts
    text: list[str]
    """The lines on screen that hold a word searched for."""
    thumbnail_url: str | None


class Results(Page[Hit]):
    warnings: list[str] = []
