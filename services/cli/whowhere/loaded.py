"""One engine for each profile in a process, so that models are loaded once."""

from functools import cache
from typing import TYPE_CHECKING

from whowhere_core.settings import Profile

if TYPE_CHECKING:
    from whowhere.engine import Engine


@cache
def engine_for(profile: Profile) -> "Engine":
    from whowhere.engine import Engine  # Slow to import, and a search needs none.

    return Engine(profile)
