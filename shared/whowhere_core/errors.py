"""Failures that a user can act on. Entry points turn their kind into a status."""

from typing import ClassVar


class WhowhereError(Exception):
    """Its one argument is a sentence that is safe to show: what happened, and what to do."""

    code: ClassVar[str] = "error"


class InvalidInputError(WhowhereError):
    code = "invalid_input"


class LimitError(WhowhereError):
    code = "over_limit"


class NotFoundError(WhowhereError):
    code = "not_found"


class ConflictError(WhowhereError):
    code = "conflict"


class UnavailableError(WhowhereError):
    """Something that the work needs cannot be had now: a model, a device, a source."""

    code = "unavailable"
