"""Example pictures, as JPEG files, to teach an archive the people and the rooms."""

from whowhere.demo.cast import Person
from whowhere.demo.rooms import ROOMS, Room
from whowhere.demo.scenes import Scene, still
from whowhere_core.pictures import to_jpeg


def person_examples(person: Person) -> list[bytes]:
    return [to_jpeg(still(Scene(1, [person], room, view=4), (480, 480))) for room in ROOMS[1:]]


def room_examples(room: Room) -> list[bytes]:
    """From cameras 0, 4 and 5, so that 1 to 3 are views that the archive was never shown."""
    return [to_jpeg(room.view(view, (640, 360))) for view in (0, 4, 5)]
