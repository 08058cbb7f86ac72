"""The face stage, with its models loaded."""

from whowhere_core.engine import Pictures
from whowhere_core.evidence.faces import PicturedFace
from whowhere_core.extras import import_extra
from whowhere_core.media.frame import Frame, FrameConsumer
from whowhere_core.settings import Profile
from whowhere_core.values import Pixels
from whowhere_face.cascades import Cascades
from whowhere_face.clothing import describe_clothing
from whowhere_face.describing import Embedder, TrackDescriber
from whowhere_face.detection import Detector, strongest
from whowhere_face.flow import displaced_frame_difference, flow_entropy
from whowhere_face.keyframes import KeyframeChooser
from whowhere_face.portrait import Portrait
from whowhere_face.settings import FaceSettings
from whowhere_face.sface import SFace
from whowhere_face.shots import ShotDetector, pixel_difference
from whowhere_face.tracking import Tracker
from whowhere_face.watching import COARSE_SIDE, FINE_SIDE, FacePass
from whowhere_face.yunet import YuNet


class FaceService:
    def __init__(self, profile: Profile) -> None:
        self._settings = settings = FaceSettings()
        chain: str = "cascades" if profile == Profile.CLASSIC else settings.face_chain
        self._detector: Detector
        self._embedder: Embedder | None = None
        self._tracker: type[Tracker] = Tracker
        if chain == "yunet":
            chain, self._detector, self._embedder = "yunet+sface", YuNet(), SFace()
        elif chain == "dlib":
            dlib_chain = import_extra("whowhere_face.dlib_chain", "dlib")
            self._detector, self._embedder = dlib_chain.Hog(), dlib_chain.ResNet()
            self._tracker = dlib_chain.CorrelationTracker
        else:
            self._detector = Cascades()
        self.tag = f"{chain}/1/{settings.shot_measure}/{settings.lip_measure}/{settings.keyframes}"

    def watch(self, pictures: Pictures | None) -> FrameConsumer:
        """Keyframes and portraits are made only if there is somewhere to put them."""
        settings = self._settings
        return FacePass(
            ShotDetector(
                pixel_difference
                if settings.shot_measure == "pixels"
                else displaced_frame_difference
            ),
            self._detector,
            self._tracker(flow_entropy if settings.lip_measure == "flow_entropy" else None),
            TrackDescriber(self._embedder, pictures),
            None if pictures is None else KeyframeChooser(pictures, settings.keyframes),
        )

    def find_faces(self, picture_bgr: Pixels) -> list[PicturedFace]:
        """The largest first."""
        frame = Frame.of_picture(picture_bgr)
        # A close portrait is too large for the detector at the fine size, and a group too small.
        sizes = {frame.fitted(side): side for side in (2 * FINE_SIDE, FINE_SIDE, COARSE_SIDE)}
        found = [face for side in sizes.values() for face in self._detector.detect(frame, side)]
        faces = sorted(strongest(f for f in found if f.score > 0.7), key=lambda f: -f.box.area)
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
