"""Finding the face that a user means in the pictures that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import dist

import cv2

from whowhere_core.engine import QuickWork
from whowhere_core.errors import InvalidInputError, LimitError
from whowhere_core.evidence.faces import PicturedFace
from whowhere_core.people.dividing import CLEAR
from whowhere_core.people.likeness import Kind, average, model_name
from whowhere_core.pictures import read_picture, to_jpeg
from whowhere_core.values import Box, Floats

MOST_PICTURES = 50
WEAK_MATCHING = (
    "The classic profile recognises no faces. These pictures are compared by the colours of the "
    "clothes alone, which is weak evidence: the matches are suggestions, and name nobody."
)
_SHARED = 0.3
"""The least cosine between one picture's face and the others'. The user vouches for the rest."""
_STANDS_OUT = 1.5
_CROP_SIDE = 480


class NoFaceError(InvalidInputError):
    code = "no_face"


class PoorFaceError(NoFaceError):
    code = "poor_face"


class WhichFaceError(InvalidInputError):
    code = "which_face"


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    filename: str
    picture: bytes
    face: PicturedFace
    model: str
    vector: Floats

    @property
    def prominence(self) -> float:
        return self.face.box.area * (1 - dist(self.face.box.centre, (0.5, 0.5))) ** 2

    def crop(self) -> tuple[bytes, Box]:
        """The head and chest as JPEG, and where the face is in that."""
        pixels, box = read_picture(self.picture), self.face.box
        wide, high = 0.6 * box.width, 0.5 * box.height
        cut = Box(
            box.left - wide, box.top - high, box.right + wide, box.bottom + 2 * high
        ).clipped()
        height, width = pixels.shape[:2]
        rows = slice(int(cut.top * height), int(cut.bottom * height) + 1)
        crop = pixels[rows, int(cut.left * width) : int(cut.right * width) + 1]
        scale = min(1, _CROP_SIDE / max(crop.shape))
        small = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        left, top = (box.left - cut.left) / cut.width, (box.top - cut.top) / cut.height
        inside = Box(left, top, left + box.width / cut.width, top + box.height / cut.height)
        return to_jpeg(small.astype("u1")), inside.clipped()


def faces_in(quick: QuickWork, filename: str, picture: bytes) -> list[Candidate]:
    """Those clear enough to stand for a name. A picture with none is refused."""
    read_picture(picture, filename)  # For the error that names it.
    found, usable = quick.find_faces(picture), []
    for face in found:
        kind: Kind = "clothing" if face.embedding is None else "face"
        vector = face.clothing if face.embedding is None else face.embedding
        if vector is not None and (face.quality >= CLEAR or kind == "clothing"):
            usable.append(
                Candidate(filename, picture, face, model_name(kind, face.model, vector), vector)
            )
    if usable:
        return usable
    if not found:
        raise NoFaceError(f"No face was found in {filename}.")
    if found[0].embedding is None:
        raise PoorFaceError(
            f"{filename} shows no clothes, which are all that the classic profile has."
        )
    raise PoorFaceError(f"The face in {filename} is too small, blurred or hidden to be recognised.")


def common_face(
    quick: QuickWork, pictures: Sequence[tuple[str, bytes]]
) -> tuple[list[Candidate], list[str]]:
    """The one face that the pictures share, in each that has it, and warnings."""
    if not pictures:
        raise InvalidInputError("Give at least one picture.")
    if len(pictures) > MOST_PICTURES:
        raise LimitError(f"Give at most {MOST_PICTURES} pictures at a time.")
    found, refusals = [], []
    for filename, picture in pictures:
        try:
            found.append(faces_in(quick, filename, picture))
        except NoFaceError as refusal:
            refusals.append(refusal)
    if found and found[0][0].face.embedding is None:
        # Cascades miss many a plain face, which is no fault in the picture.
        notes = [WEAK_MATCHING, *(f"{refusal} It was left out." for refusal in refusals)]
        return [max(faces, key=lambda face: face.prominence) for faces in found], notes
    if refusals:
        raise refusals[0]

    def following(seed: Candidate) -> list[Candidate]:
        vector = seed.vector
        for _ in range(2):
            closest = [max(faces, key=lambda face: float(face.vector @ vector)) for faces in found]
            chosen = [face for face in closest if face.vector @ vector >= _SHARED]
            vector = average([face.vector for face in chosen])
        return chosen

    def prominence(faces: list[Candidate]) -> float:
        return sum(face.prominence for face in faces)

    options = [following(face) for faces in found for face in faces]
    best = max(options, key=lambda faces: (len(faces), prominence(faces)))
    names = ", ".join(filename for filename, _ in pictures)
    if 2 * len(best) <= len(found):
        raise WhichFaceError(f"There is no face that most of these pictures share: {names}.")
    for other in options:
        is_rival = len(other) == len(best) and not {*other} & {*best}
        if is_rival and prominence(other) * _STANDS_OUT > prominence(best):
            raise WhichFaceError(
                f"Several faces stand out in {names}. Crop to one, or add another picture of them."
            )
    left_out = [faces[0].filename for faces in found if not {*faces} & {*best}]
    return best, [f"{name} was left out: its face is not the others'." for name in left_out]
