"""What the OCR stage finds."""

from whowhere_core.time import Span
from whowhere_core.values import Box, Probability


class Caption(Span):
    """A person's name on screen, set as a caption."""

    name: str
    """The name alone: no title, party or role."""
    role: str | None = None
    text: str | None = None
    """The name's line as it was read."""
    box: Box | None = None
    confidence: Probability = 1
    """That this is a name caption, and not a place, headline or credit, from the text alone."""
    voice_only: bool = False
    """It says "Voice of" or "On the phone", so it names no face."""


class ScreenText(Span):
    """Any line of text that stood still long enough to be read."""

    text: str
    box: Box
