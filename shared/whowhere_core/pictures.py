"""Still pictures: users' photographs in, JPEG files out."""

import struct
from contextlib import suppress
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from whowhere_core.errors import InvalidInputError, LimitError
from whowhere_core.values import Pixels

register_heif_opener()

# Left to itself, Pillow would also hand PostScript to Ghostscript.
_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF")
_LONGEST_SIDE = 1920
_MALFORMED = (OSError, ValueError, SyntaxError, EOFError, TypeError, RuntimeError, struct.error)


class UnreadablePictureError(InvalidInputError):
    code = "unreadable_picture"


def read_picture(data: bytes, filename: str = "The picture") -> Pixels:
    """BGR, upright, on white where it was transparent, and no larger than a video frame."""
    try:
        image: Image.Image = Image.open(BytesIO(data), formats=_FORMATS)
        image.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
        image.load()
        with suppress(*_MALFORMED):  # Broken EXIF is common, and the picture is still good.
            ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I;16"):  # Pillow would clip 16 bits to 8, not scale them.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGBA")
    except Image.DecompressionBombError as error:
        raise LimitError(f"{filename} has too many pixels. Save a smaller copy.") from error
    except _MALFORMED as error:
        raise UnreadablePictureError(
            f"{filename} is not a picture that can be read. Use JPEG, PNG, HEIC or WebP."
        ) from error
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return np.ascontiguousarray(np.asarray(flat)[..., 2::-1])


def to_jpeg(picture_bgr: Pixels) -> bytes:
    return cv2.imencode(".jpg", picture_bgr, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
