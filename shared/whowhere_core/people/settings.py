"""Whether people are linked across videos."""

from whowhere_core.errors import ConflictError
from whowhere_core.settings import EnvironmentSettings


class PeopleSettings(EnvironmentSettings):
    link_people: bool = True
    """Off, nobody is linked across videos, and the index holds no face or voice vectors."""


class LinkingOffError(ConflictError):
    code = "linking_off"


def require_linking() -> None:
    if not PeopleSettings().link_people:
        raise LinkingOffError(
            "Faces are not matched in this archive, because WHOWHERE_LINK_PEOPLE is off."
        )
