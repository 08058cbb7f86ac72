"""The OCR stage's settings."""

from whowhere_core.settings import EnvironmentSettings


class OcrSettings(EnvironmentSettings):
    tesseract: str | None = None
    """Languages, such as `eng+fra`, in which Tesseract also reads each line and votes on it."""
