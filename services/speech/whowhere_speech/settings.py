"""How speech is analysed."""

from typing import Literal

from whowhere_core.settings import EnvironmentSettings


class SpeechSettings(EnvironmentSettings):
    voices: Literal["campplus", "gmm", "pyannote"] | None = None
    """What tells speakers apart. Unset, it is `campplus` in `standard` and `gmm` in `classic`."""
    speech_detector: Literal["model", "loudness"] | None = None
    """What finds speech. Unset, it is `model`, or `loudness` if `classic` cannot get the model."""
    pyannote_pipeline: str = "pyannote/speaker-diarization-community-1"
    """The pipeline that `WHOWHERE_VOICES=pyannote` runs: its name on the hub, or a local folder."""
