"""Evidence for made-up people, whose faces are random vectors that behave like SFace's."""

import zlib
from dataclasses import dataclass
from itertools import count

import numpy as np

from whowhere_clustering.resolve import resolve
from whowhere_core.evidence.document import Evidence, Stage
from whowhere_core.evidence.faces import FaceTrack, Keyframe, PicturedFace, Shot, Sighting, Talking
from whowhere_core.evidence.speech import SpeechTurn
from whowhere_core.evidence.text import Caption, ScreenText
from whowhere_core.pictures import to_jpeg
from whowhere_core.values import Box, unit

SHOT_MS = 5000
TAG = "made/1"
BOXES = {1: [Box(0.4, 0.2, 0.6, 0.5)], 2: [Box(0.1, 0.2, 0.3, 0.5), Box(0.7, 0.2, 0.9, 0.5)]}
NAME_BOX, ROLE_BOX = Box(0.1, 0.8, 0.6, 0.85), Box(0.1, 0.86, 0.5, 0.9)


def direction(label):
    return unit(np.random.default_rng(zlib.crc32(label.encode())).normal(size=128).astype("f4"))


def near(vector, cosine, label):
    other = direction(label)
    return cosine * vector + (1 - cosine**2) ** 0.5 * unit(other - (other @ vector) * vector)


@dataclass
class Face:
    who: str
    caption: str | None = None
    role: str | None = None
    quality: float = 0.95
    likeness: float = 0.97
    """The cosine with the person's true face."""
    look: str | None = None
    """Faces with one look are off in the same direction."""
    speaks: bool = False
    seen: bool = True


class Studio:
    """Makes footage and photographs, and stands in for the models."""

    def __init__(self):
        self.tag, self.classic = TAG, False
        self._photographs, self._serial = {}, count()

    def _vectors(self, face):
        look = face.look or f"take {next(self._serial)}"
        embedding = near(direction(self.tag[:4] + face.who), face.likeness, look)
        return {
            "embedding": None if self.classic else embedding,
            "clothing": direction(f"{face.who}'s coat"),
        }

    def footage(self, *shots):
        """A shot is a Face, a line of text, or a list of them. Returns evidence and pictures."""
        found = {name: [] for name in Evidence.model_fields if name.endswith(("tracks", "turns"))}
        found |= {name: [] for name in ("shots", "keyframes", "talking", "captions", "texts")}
        pictures = {}
        for number, content in enumerate(shots):
            content = content if isinstance(content, list) else [content]
            span = {"start_ms": number * SHOT_MS, "end_ms": (number + 1) * SHOT_MS}
            faces = [face for face in content if isinstance(face, Face)]
            boxes = BOXES.get(sum(face.seen for face in faces), [])
            picture = np.zeros((90, 160, 3), "u1")
            found["shots"].append(Shot(**span))
            found["texts"] += [
                ScreenText(**span, text=line, box=Box(0.1, 0.05, 0.9, 0.1))
                for line in content
                if isinstance(line, str)
            ]
            for face, box in zip(faces, [*boxes, None], strict=False):
                self._add(found, face, box, span, pictures)
            for box in [*boxes, NAME_BOX]:
                left, top, right, bottom = (np.array(box) * [160, 90, 160, 90]).astype(int)
                picture[top:bottom, left:right] = 255
            pictures[key := f"keyframe-{number}.jpg"] = to_jpeg(picture)
            middle_ms = span["start_ms"] + SHOT_MS // 2
            found["keyframes"].append(Keyframe(time_ms=middle_ms, picture=key, faces=boxes))
        profile = "classic" if self.classic else "standard"
        models = {Stage.FACE: self.tag, Stage.SPEECH: TAG}
        return Evidence(**found, profile=profile, models=models), pictures

    def _add(self, found, face, box, span, pictures):
        serial = str(next(self._serial))
        if face.seen:
            pictures[key := f"face-{serial}.jpg"] = to_jpeg(np.zeros((8, 8, 3), "u1"))
            path = [Sighting(time_ms=span["start_ms"], box=box)]
            described = {"box": box, "path": path, "quality": face.quality, "portrait": key}
            found["face_tracks"].append(
                FaceTrack(id=serial, **span, **described, **self._vectors(face))
            )
        if face.speaks:
            voice = direction(f"{face.who}'s voice")
            turn = SpeechTurn(id=serial, **span, speaker=f"s{voice[0]:.4f}", embedding=voice)
            found["speech_turns"].append(turn)
            if face.seen:
                talking = Talking(face_track=serial, speech_turn=serial, probability=0.99)
                found["talking"].append(talking)
        if face.caption:
            shown = {"start_ms": span["start_ms"] + 500, "end_ms": span["end_ms"] - 500}
            caption = {"name": face.caption, "role": face.role, "voice_only": not face.seen}
            found["captions"].append(Caption(**shown, **caption, text=face.caption, box=NAME_BOX))
            found["texts"].append(ScreenText(**shown, text=face.caption, box=NAME_BOX))
            if face.role:
                found["texts"].append(ScreenText(**shown, text=face.role, box=ROLE_BOX))

    def photograph(self, *faces):
        size = 64 + next(self._serial)
        picture = to_jpeg(np.full((size, size, 3), 200, "u1"))
        self._photographs[picture] = faces
        return picture

    def find_faces(self, picture):
        # A stored example is a crop, and is taken to be of whoever was photographed last.
        faces = self._photographs.get(picture, [*self._photographs.values()][-1])
        return [
            PicturedFace(box=box, quality=face.quality, model=self.tag, **self._vectors(face))
            for face, box in zip(faces, BOXES.get(len(faces), []), strict=True)
        ]

    def model_tags(self):
        return {Stage.FACE: self.tag}

    def resolve(self, evidence):
        return resolve(evidence)


def at(video_id, shot, side=None, **more):
    """The moment in the middle of a shot. `side` picks one of two faces."""
    box = {} if side is None else {"box": BOXES[2][side]}
    return {"video_id": video_id, "time_ms": shot * SHOT_MS + SHOT_MS // 2, **box, **more}
