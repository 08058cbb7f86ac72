"""Who is on screen, when, and where: `identify(path)` for one video, `Archive(dir)` for many."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from whowhere.archive import Archive
    from whowhere.identifying import identify
    from whowhere_core.errors import WhowhereError
    from whowhere_core.identification import Identification

__all__ = ["Archive", "Identification", "WhowhereError", "identify"]

_HOMES = {
    "Archive": "whowhere.archive",
    "Identification": "whowhere_core.identification",
    "WhowhereError": "whowhere_core.errors",
    "identify": "whowhere.identifying",
}


def __getattr__(name: str) -> object:
    """Imported on first use, so that the command line starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'whowhere' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
