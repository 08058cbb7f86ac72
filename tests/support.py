"""For any test that needs something which a machine may lack."""

import os
from functools import cache

import pytest

from whowhere_core.models.files import ModelUnavailableError, fetch


def unavailable(reason):
    """Skips, but fails in CI, where nothing may be left untested."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def require(*models):
    for model in models:
        if reason := _why_missing(model):
            unavailable(reason)


@cache
def _why_missing(model):
    try:
        fetch(model)
    except ModelUnavailableError as error:
        return str(error)
    return None
