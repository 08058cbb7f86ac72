"""The parameters of `GET /search`, as options of a command."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from whowhere_core.search.query import Query

Command = TypeVar("Command", bound=Callable[..., Any])

_DATE = click.DateTime(["%Y-%m-%d"])
_OPTIONS = (
    click.option("--person", multiple=True, help="A name or id. Repeat it for people together."),
    click.option("--location", help="A place's name or id."),
    click.option("--text", help="Words on screen."),
    click.option("--speaking", is_flag=True, help="Only where they are seen to speak."),
    click.option("--video", multiple=True, help="Only in this video, by id or external id."),
    click.option("--collection", help="Only in this collection."),
    click.option("--aired-from", type=_DATE),
    click.option("--aired-to", type=_DATE, help="Inclusive."),
    click.option("--min-score", type=float, help="By default 0.5. With 0, every shot is ranked."),
    click.option("--limit", type=int, help="By default 100, and at most 1000."),
    click.option("--offset", type=int),
    click.option(
        "--faces",
        type=click.Choice(["faceE", "faceA"]),
        help="faceA compares with example pictures alone.",
    ),
    click.option(
        "--fusion",
        type=click.Choice(["probability", "rank"]),
        help="How a person's score is joined with a place's.",
    ),
    click.option("--alpha", type=float, help="The person's weight in rank fusion."),
)


def search_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def query_from(options: dict[str, Any]) -> "Query":
    from pydantic import ValidationError

    from whowhere_core.search.query import Query

    try:
        return Query(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        option = f"--{fault['loc'][0]}".replace("_", "-")
        raise click.BadParameter(fault["msg"], param_hint=option) from error
