"""Settings are `WHOWHERE_*` environment variables. Each part declares its own on this base."""

from enum import StrEnum
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from whowhere_core.errors import UnavailableError


class Profile(StrEnum):
    STANDARD = "standard"
    CLASSIC = "classic"


class InvalidSettingError(UnavailableError):
    code = "invalid_setting"


class EnvironmentSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WHOWHERE_", env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            variable = f"WHOWHERE_{first['loc'][0]}".upper()
            raise InvalidSettingError(f"{variable} is not valid: {first['msg']}.") from None


class Settings(EnvironmentSettings):
    profile: Profile | None = None
    """Unset, it is `standard` where those models can be had, and `classic` elsewhere."""
    models_dir: Path | None = None
    """A folder of model files, looked in before the hub."""
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("whowhere"))
    """Where models are kept once they are prepared for inference."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where models run and video is decoded."""
    name_list: Path | None = None
    """A CSV file of known names, to which captions are snapped."""
