"""The pictures and fonts that the `demo` extra's packages ship. docs/demo.md credits them."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageFont

from whowhere_core.errors import UnavailableError

COFFEE = "skimage/data/coffee.png"
GALAXIES = "skimage/data/hubble_deep_field.jpg"
GRASS = "skimage/data/grass.png"
GRAVEL = "skimage/data/gravel.png"
ROCKET = "skimage/data/rocket.jpg"


def packaged(path: str) -> Path:
    """A file, from its package's name onwards. The package itself is not imported."""
    package, _, inside = path.partition("/")
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise UnavailableError(
            f"The demo needs the package {package}. Install whowhere with its `demo` extra."
        )
    return Path(spec.origin).parent / inside


@cache
def sample(path: str) -> Image.Image:
    with Image.open(packaged(path)) as image:
        return image.convert("RGB")


def font(size: float, *, bold: bool = False) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold" if bold else "DejaVuSans"
    return ImageFont.truetype(packaged(f"matplotlib/mpl-data/fonts/ttf/{name}.ttf"), max(1, size))
