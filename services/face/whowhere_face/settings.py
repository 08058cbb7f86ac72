"""The face stage's settings."""

from typing import Literal

from whowhere_core.settings import EnvironmentSettings
from whowhere_face.keyframes import Sampling


class FaceSettings(EnvironmentSettings):
    face_chain: Literal["yunet", "dlib"] = "yunet"
    """What finds, follows and embeds faces under the `standard` profile. `dlib` is an extra."""
    shot_measure: Literal["pixels", "displaced_frames"] = "pixels"
    """What a cut is told by: the plain difference of frames, or what optical flow leaves of it."""
    lip_measure: Literal["opening", "flow_entropy"] = "opening"
    """How much lips move: the speed at which they part, or the entropy of their flow."""
    keyframes: Sampling = "auto"
    """Which frames of a shot are kept for places. `auto` keeps more as the view changes."""
