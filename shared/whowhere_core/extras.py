"""Importing code that needs an optional package."""

from importlib import import_module
from types import ModuleType

from whowhere_core.errors import UnavailableError


class ExtraMissingError(UnavailableError):
    code = "extra_missing"


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ExtraMissingError(
            f"This needs {error.name}, which comes with the `{extra}` extra: "
            f"run `pip install '.[{extra}]'` in whowhere's folder."
        ) from error
