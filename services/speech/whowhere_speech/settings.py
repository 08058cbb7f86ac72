"""How speech is analysed."""

from typing import Literal

from whowhere_core.settings import EnvironmentSettings


class SpeechSettings(EnvironmentSettings):
    voices: Literal["campplus", "gmm"] | None = None
    """What tells speakers apart. Unset, it is `campplus` in `standard` and `gmm` in `classic`."""
    speech_detector: Literal["model", "loudness"] | None = None
    """What finds speech. Unset, it is `model`, or `loudness` if `classic` cannot get the model."""
