"""Drawn rooms. Each is one wide wall, of which the cameras see overlapping parts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import cast

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from whowhere.demo import material
from whowhere_core.media.frame import Size
from whowhere_core.values import Pixels

_WIDTH, _HEIGHT = 2400, 900
# Where each camera points along the wall, how much of its height it sees, and from what side.
_CAMERAS = (
    (0.5, 0.98, 0.0),
    (0.3, 0.78, 0.05),
    (0.7, 0.78, -0.05),
    (0.44, 0.64, -0.03),
    (0.6, 0.88, 0.04),
    (0.38, 0.9, -0.04),
)
VIEWS = len(_CAMERAS)


@dataclass(frozen=True, slots=True)
class Room:
    name: str
    desk_bgr: tuple[int, int, int] = field(repr=False)
    furnish: Callable[[Image.Image, Random], None] = field(repr=False)

    def view(self, number: int, size: Size) -> Pixels:
        """What one of the cameras sees of the empty room, in BGR."""
        along, share, slant = _CAMERAS[number % VIEWS]
        half_height = share * _HEIGHT / 2
        half_width = min(half_height * size[0] / size[1], _WIDTH * min(along, 1 - along))
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
        seen = corners * (half_width, half_height) * (1 + corners[:, :1] * (0, slant))
        seen += (along * _WIDTH, _HEIGHT / 2)
        matrix = cv2.getPerspectiveTransform(
            seen.astype(np.float32), ((corners + 1) / 2 * size).astype(np.float32)
        )
        view = cv2.warpPerspective(_wall(self), matrix, size, borderMode=cv2.BORDER_REPLICATE)
        return cast(Pixels, view)


@cache
def _wall(room: Room) -> Pixels:
    wall = Image.new("RGB", (_WIDTH, _HEIGHT))
    room.furnish(wall, Random(room.name))
    down, across = np.ogrid[-1:1:30j, -1:1:80j]
    light = (255 - 50 * across**2 - 45 * down**2).astype(np.uint8)
    light_bgr = cv2.cvtColor(cv2.resize(light, wall.size), cv2.COLOR_GRAY2BGR)
    wall_bgr = cv2.cvtColor(np.asarray(wall), cv2.COLOR_RGB2BGR)
    # A little out of focus, as a background is.
    return cast(
        Pixels, cv2.GaussianBlur(cv2.multiply(wall_bgr, light_bgr, scale=1 / 255), (7, 7), 0)
    )


def _hang(wall: Image.Image, file: str, box: tuple[int, int, int, int], frame: str) -> None:
    left, top, right, bottom = box
    ImageDraw.Draw(wall).rectangle((left - 14, top - 14, right + 14, bottom + 14), frame)
    wall.paste(ImageOps.fit(material.sample(file), (right - left, bottom - top)), (left, top))


def _studio(wall: Image.Image, random: Random) -> None:
    draw = ImageDraw.Draw(wall)
    for x in range(0, _WIDTH, 60):
        draw.rectangle((x, 0, x + 56, _HEIGHT), f"hsl(218,62%,{random.randint(20, 34)}%)")
    for y in (70, 690, 730):
        draw.rectangle((0, y, _WIDTH, y + 10), "#63d2ff")
    _hang(wall, material.GALAXIES, (880, 150, 1520, 600), "#8fb4d9")
    for x in (316, 1636):
        draw.rectangle((x, 176, x + 448, 574), "#0a1730", "#8fb4d9", 14)
    for x in range(360, 720, 46):
        draw.rectangle((x, random.randint(230, 470), x + 30, 530), "#3fa7e0")
    for half_width in (150, 104, 42):
        draw.ellipse((1860 - half_width, 225, 1860 + half_width, 525), None, "#63d2ff", 6)
    for y, half_width in ((300, 128), (375, 148), (450, 128)):
        draw.line((1860 - half_width, y, 1860 + half_width, y), "#63d2ff", 6)
    for x in (210, 800, 1575, 2160):
        draw.rounded_rectangle((x, 110, x + 22, 660), 11, "#d8f3ff")


def _cafe(wall: Image.Image, random: Random) -> None:
    draw = ImageDraw.Draw(wall)
    draw.rectangle((0, 0, _WIDTH, _HEIGHT), "#d9c4a8")
    for y in range(0, _HEIGHT, 40):
        for x in range(-(y % 80) * 5 // 4, _WIDTH, 100):
            colour = f"hsl({random.randint(8, 20)},52%,{random.randint(34, 48)}%)"
            draw.rectangle((x, y, x + 94, y + 34), colour)
    _hang(wall, material.COFFEE, (560, 250, 940, 520), "#f4ead8")
    draw.rectangle((1800, 250, 2120, 640), "#fbe9c0", "#1f4a3c", 20)
    draw.line((1960, 250, 1960, 640), "#1f4a3c", 14)
    draw.line((1800, 400, 2120, 400), "#1f4a3c", 14)
    for y in (380, 580):
        draw.rectangle((1060, y, 1700, y + 20), "#3d2616")
        for x in range(1080, 1660, 54):
            top = y - random.randint(70, 110)
            colour = f"hsl({random.choice([35, 48, 110, 165])},60%,{random.randint(25, 65)}%)"
            draw.rounded_rectangle((x, top, x + 36, y), 10, colour)
            draw.rectangle((x + 12, top - 34, x + 24, top), colour)
            draw.rectangle((x, y - 50, x + 36, y - 22), "#f4ead8")
    for x in range(200, _WIDTH, 400):
        draw.line((x, 0, x, 120), "#1c1410", 6)
        draw.ellipse((x - 24, 160, x + 24, 208), "#fff2b8")
        draw.pieslice((x - 76, 110, x + 76, 256), 180, 360, "#1f4a3c")


def _library(wall: Image.Image, random: Random) -> None:
    draw = ImageDraw.Draw(wall)
    draw.rectangle((0, 0, _WIDTH, _HEIGHT), "#20170f")
    for y in range(130, _HEIGHT + 130, 140):
        x = 0
        while x < _WIDTH:
            width, top = random.randint(14, 34), y - random.randint(80, 118)
            colour = f"hsl({random.choice([0, 40, 95, 150, 200])},35%,{random.randint(22, 55)}%)"
            draw.rectangle((x, top, x + width, y), colour)
            draw.rectangle((x + 3, top + 16, x + width - 3, top + 22), "#d8c690")
            x += width + 3
        draw.rectangle((0, y, _WIDTH, y + 16), "#8a6238")
    for x in range(0, _WIDTH, 400):
        draw.rectangle((x - 16, 0, x + 16, _HEIGHT), "#75512d")
    draw.rectangle((1216, 0, 1584, _HEIGHT), "#a9b89a")
    draw.rounded_rectangle(
        (1270, 120, 1530, 640), 130, "#dff0fb", corners=(True, True, False, False)
    )
    for y in (250, 380, 510):
        draw.line((1270, y, 1530, y), "#5d6b52", 8)
    draw.line((1400, 120, 1400, 640), "#5d6b52", 8)


STUDIO = Room("Studio", (92, 52, 24), _studio)
CAFE = Room("Café", (44, 78, 122), _cafe)
LIBRARY = Room("Library", (48, 70, 38), _library)

ROOMS = (STUDIO, CAFE, LIBRARY)
