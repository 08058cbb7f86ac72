"""One shot: what happens in it, and how it looks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from whowhere.demo import material
from whowhere.demo.cast import Person, Portrait
from whowhere.demo.figures import ABOVE, BELOW, HALF_WIDTH, figure, paste
from whowhere.demo.rooms import STUDIO, Room
from whowhere_core.media.frame import Size
from whowhere_core.values import Box, Pixels

_SWAY = 0.012
"""In face heights."""


@dataclass(frozen=True, slots=True)
class Strap:
    """Two lines in the lower third: a name and a role, or else a headline or a place."""

    title: str
    subtitle: str = ""


@dataclass(frozen=True, slots=True)
class Scene:
    seconds: float
    people: Sequence[Person] = ()
    """From left to right."""
    room: Room | None = STUDIO
    """None is a cutaway to a photograph."""
    view: int = 0
    """Which camera, or which photograph."""
    speaker: Person | None = None
    """One who is not among `people` is a voice-over."""
    caption: Person | Strap | None = None
    face_height: float | None = None
    """As a share of the picture's. By default, the more people, the smaller."""
    blurred: bool = False
    """Hides the upper half of each face."""
    dissolve: bool = False
    """From the scene before, in place of a cut."""
    flash: bool = False
    """A photographer's, halfway through."""

    @property
    def strap(self) -> Strap | None:
        caption = self.caption
        return Strap(caption.name, caption.role) if isinstance(caption, Person) else caption


class Staging:
    """A scene set up for one picture size."""

    def __init__(self, scene: Scene, size: Size) -> None:
        self._scene = scene
        self._size = width, height = size
        count = len(scene.people)
        share = scene.face_height or min(0.33, width / height / (count * 2.8 + 0.4))
        self._face_px = max(4, round(share * height))
        self._desk_y = round(max(0.74, 0.19 + (BELOW + 0.5) * share) * height)
        face_y = self._desk_y - BELOW * self._face_px + 3
        offset = (0, 0.07, -0.07)[scene.view % 3] if count == 1 else 0
        self._middles = [(((n + 0.5) / count + offset) * width, face_y) for n in range(count)]
        self._background = _background(scene, size)
        self._strap = _strap(scene.strap, size) if scene.strap else None

    @property
    def faces(self) -> dict[str, Box]:
        (width, height), half_px = self._size, self._face_px / 2
        boxes = {}
        for person, (x, y) in zip(self._scene.people, self._middles, strict=True):
            *_, across, down = _portrait(person).face_xywh
            side = half_px * across / down
            edges = np.array([x - side, y - half_px, x + side, y + half_px])
            boxes[person.name] = Box(*edges / (width, height, width, height)).clipped()
        return boxes

    def picture(self, time_s: float = 0, opening: int = 0, *, captioned: bool = False) -> Pixels:
        """BGR. `opening` is that of the speaker's mouth."""
        scene, face_px, picture = self._scene, self._face_px, self._background.copy()
        for person, (x, y) in zip(scene.people, self._middles, strict=True):
            own_opening = opening if person == scene.speaker else 0
            layer = figure(_portrait(person), face_px, own_opening, scene.blurred)
            sway = _SWAY * math.sin(time_s * 1.3 + x)
            paste(picture, layer, x + (sway - HALF_WIDTH) * face_px, y - ABOVE * face_px)
        if scene.people and scene.room:
            desk = picture[self._desk_y :]
            light = np.linspace(1.3, 0.7, len(desk))[:, None, None]
            desk[:] = (light * scene.room.desk_bgr).astype(np.uint8)
        if captioned and self._strap is not None:
            paste(picture, self._strap, round(0.06 * self._size[0]), round(0.76 * self._size[1]))
        return picture


def still(scene: Scene, size: Size = (640, 360)) -> Pixels:
    """One picture of the scene, in BGR, with its caption."""
    return Staging(scene, size).picture(captioned=True)


def _portrait(person: Person) -> Portrait:
    if person.portrait is None:
        raise ValueError(f"{person.name} has only a voice")
    return person.portrait


def _background(scene: Scene, size: Size) -> Pixels:
    if scene.room:
        return scene.room.view(scene.view, size)
    photographs = (material.ROCKET, material.GRASS, material.GRAVEL)
    photograph = ImageOps.fit(material.sample(photographs[scene.view % len(photographs)]), size)
    return cast(Pixels, cv2.cvtColor(np.asarray(photograph), cv2.COLOR_RGB2BGR))


def _strap(strap: Strap, size: Size) -> Pixels:
    unit = min(size[1], size[0] * 0.7) / 100
    large, small = material.font(6 * unit, bold=True), material.font(4.2 * unit)
    width = max(large.getlength(strap.title), small.getlength(strap.subtitle)) + 8 * unit
    image = Image.new(
        "RGBA", (round(width), round((16 if strap.subtitle else 9.5) * unit)), "white"
    )
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 9.5 * unit, width, 17 * unit), "#14284b")
    draw.rectangle((0, 0, 1.2 * unit, 17 * unit), "#e2452f")
    draw.text((4 * unit, 4.9 * unit), strap.title, "#14284b", large, "lm")
    draw.text((4 * unit, 12.7 * unit), strap.subtitle, "white", small, "lm")
    return cast(Pixels, cv2.cvtColor(np.asarray(image), cv2.COLOR_RGBA2BGRA))
