"""The face stage, with its models loaded."""

from whowhere_core.engine import Pictures
from whowhere_core.evidence.faces import PicturedFace
from whowhere_core.media.frame import Frame, FrameConsumer
from whowhere_core.settings import Profile
from whowhere_core.values import Pixels
from whowhere_face.clothing import describe_clothing
from whowhere_face.describing import TrackDescriber
from whowhere_face.detection import Detection
from whowhere_face.keyframes import KeyframeChooser
from whowhere_face.portrait import Portrait
from whowhere_face.settings import FaceSettings
from whowhere_face.sface import SFace
from whowhere_face.shots import ShotDetector
from whowhere_face.tracking import Tracker
from whowhere_face.watching import COARSE_SIDE, FINE_SIDE, FacePass
from whowhere_face.yunet import YuNet


class FaceService:
    def __init__(self, profile: Profile) -> None:
        self._settings = FaceSettings()
        self._detector, self._embedder = YuNet(), SFace()
        self.tag = f"yunet+sface/1/{self._settings.keyframes}"

    def watch(self, pictures: Pictures | None) -> FrameConsumer:
        """Keyframes and portraits are made only if there is somewhere to put them."""
        return FacePass(
            ShotDetector(),
            self._detector,
            Tracker(),
            TrackDescriber(self._embedder, None, pictures),
            None if pictures is None else KeyframeChooser(pictures, self._settings.keyframes),
        )

    def find_faces(self, picture_bgr: Pixels) -> list[PicturedFace]:
        """The largest first."""
        frame = Frame.of_picture(picture_bgr)
        faces: list[Detection] = []
        # A close portrait is too large for the detector at the fine size, and a group too small.
        sizes = {frame.fitted(side): side for side in (2 * FINE_SIDE, FINE_SIDE, COARSE_SIDE)}
        found = [face for side in sizes.values() for face in self._detector.detect(frame, side)]
        for face in sorted(found, key=lambda face: -face.score):
            if face.score > 0.7 and all(
                face.box.shared_area(f.box) < 0.5 * min(face.box.area, f.box.area) for f in faces
            ):
                faces.append(face)
        faces.sort(key=lambda face: -face.box.area)
        portraits = [Portrait.cut(frame, face) for face in faces]
        vectors = (
            self._embedder.embed(portraits) if self._embedder and faces else [None] * len(faces)
        )
        return [
            PicturedFace(
                box=face.box.clipped(),
                embedding=vector,
                quality=portrait.quality,
                clothing=describe_clothing([portrait]),
                model=self.tag,
            )
            for face, portrait, vector in zip(faces, portraits, vectors, strict=True)
        ]
