"""Stands in until the index of places is there."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.identification import ShotLocation
from whowhere_core.values import Floats


def _module(name: str) -> Any:
    return import_module(f"whowhere_core.places.{name}")


def place_index(context: ArchiveContext) -> Any:
    return context.shared(_module("index").PlaceIndex)


def all_weights(context: ArchiveContext) -> Mapping[str, Floats]:
    return place_index(context).all_weights() if find_spec("whowhere_core.places") else {}


def locations_of(session: Session, video_id: str) -> list[list[ShotLocation]]:
    return (
        _module("index").locations_of(session, video_id)
        if find_spec("whowhere_core.places")
        else []
    )


def find_place(session: Session, name: str, collection: str | None) -> Any:
    return _module("finding").find_place(session, name, collection)


def undo_place(context: ArchiveContext, session: Session, decision: Any) -> None:
    _module("corrections").undo(context, session, decision)
