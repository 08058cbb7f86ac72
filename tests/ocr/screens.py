"""Lines of text and drawn frames for the OCR tests."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from whowhere.demo.material import font
from whowhere_core.evidence.text import ScreenText
from whowhere_core.media.frame import Frame

WIDTH, HEIGHT = 640, 360


def line(text, top=0.78, height=0.06, left=0.1, start_ms=0, end_ms=4000):
    box = (left, top, left + len(text) * height / 4, top + height)
    return ScreenText(start_ms=start_ms, end_ms=end_ms, text=text, box=box)


def strap(text, start_ms=0):
    """Laid out from the notation of straps.txt."""
    above, _, text = text.rpartition(" ^^ ")
    main, _, below = text.partition(" // ")
    rows = (above, 0.74, 0.04), (main, 0.78, 0.06), (below, 0.84, 0.04)
    return [line(*row, start_ms=start_ms, end_ms=start_ms + 4000) for row in rows if row[0]]


def labelled_straps():
    rows = Path(__file__).with_name("straps.txt").read_text("utf-8").splitlines()
    return [row.partition(" => ")[::2] for row in rows if not row.startswith("#")]


def picture(*texts, plate=True, seed=0):
    """A blurred room with each (text, x, y, size) on it."""
    blotches = np.random.default_rng(seed).integers(30, 170, (9, 16, 3), np.uint8)
    image = Image.fromarray(cv2.resize(blotches, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC))
    draw = ImageDraw.Draw(image)
    for text, x, y, size in texts:
        face = font(size, bold=True)
        if plate:
            draw.rectangle((x - 8, y - 2, x + face.getlength(text) + 8, y + 1.25 * size), "navy")
        draw.text((x, y), text, "white", face)
    return np.array(image)


def play(consumer, draw, seconds, frame_ms=100):
    """Show it `draw(time_ms)` at each frame, and give what it found."""
    end_ms = round(seconds * 1000)
    for time_ms in range(0, end_ms, frame_ms):
        consumer.see(Frame.of_picture(draw(time_ms), time_ms))
    return consumer.finish(end_ms)
