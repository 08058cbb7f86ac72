"""What the face stage finds."""

from whowhere_core.time import Span
from whowhere_core.values import Box, Probability, Record, Vector


class Shot(Span):
    look: Vector | None = None
    """A coarse picture, nearly equal for two shots from one camera position."""


class Keyframe(Record):
    """A stored picture of a shot. A long shot has several."""

    time_ms: int
    picture: str
    """Its key among the video's pictures."""
    faces: list[Box]


class Sighting(Record):
    time_ms: int
    box: Box


class Mouth(Record):
    """How the lips moved, between each two consecutive times."""

    times_ms: Vector
    """Counted from the start of the track."""
    opening: Vector
    """From -1 as the mouth shuts to 1 as it opens."""
    activity: Vector
    """How much the lips move: about 0.5 in speech, under 0.1 at rest."""


class FaceTrack(Span):
    """One face within one shot."""

    id: str
    box: Box | None = None
    """Where the face is at the middle of the track."""
    path: list[Sighting] = []
    embedding: Vector | None = None
    """Unit length. Under the `classic` profile there is none."""
    cluster: str | None = None
    """Another tool's label for the person, in place of an embedding."""
    quality: Probability = 1
    """How far the embedding can be trusted. Under 0.5 the face is blurred, hidden or tiny."""
    clothing: Vector | None = None
    """Unit length: the dot product of two is the Bhattacharyya coefficient of their colours."""
    silhouette: Vector | None = None
    """Under `classic`, for head and then chest: each colour's mass, mean y and x, and variances."""
    mouth: Mouth | None = None
    portrait: str | None = None
    """The key of its best picture among the video's pictures."""


class PicturedFace(Record):
    """A face in a still picture."""

    box: Box
    embedding: Vector | None
    quality: Probability
    clothing: Vector | None = None
    model: str = ""
    """The face stage's tag. The part before its first `/` names the space of the embedding."""


class Talking(Record):
    face_track: str
    speech_turn: str
    probability: Probability
