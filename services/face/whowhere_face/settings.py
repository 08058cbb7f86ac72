"""The face stage's settings."""

from whowhere_core.settings import EnvironmentSettings
from whowhere_face.keyframes import Sampling


class FaceSettings(EnvironmentSettings):
    keyframes: Sampling = "auto"
    """Which frames of a shot are kept for places. `auto` keeps more as the view changes."""
