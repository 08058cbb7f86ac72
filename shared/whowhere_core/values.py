"""Field types that the documents share."""

from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, WithJsonSchema

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]
Probability = Annotated[float, Field(ge=0, le=1)]


class Record(BaseModel):
    """An immutable part of a document."""

    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        serialize_by_alias=True,
        validate_by_name=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


class Box(NamedTuple):
    """Fractions of the picture as displayed."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def shared_area(self, other: Self) -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(0.0, width) * max(0.0, height)

    def iou(self, other: Self) -> float:
        shared = self.shared_area(other)
        return shared and shared / (self.area + other.area - shared)

    def clipped(self) -> "Box":
        """The part inside the picture, to a ten-thousandth."""
        return Box(*(round(min(1.0, max(0.0, float(edge))), 4) for edge in self))


WHOLE = Box(0, 0, 1, 1)


def _parse_vector(numbers: ArrayLike) -> Floats:
    try:
        vector = np.asarray(numbers, np.float32)
    except TypeError as error:
        raise ValueError("need a list of numbers") from error
    if vector.ndim != 1 or not np.isfinite(vector).all():
        raise ValueError("need a flat list of finite numbers")
    return vector


Vector = Annotated[
    Floats,
    PlainValidator(_parse_vector),
    PlainSerializer(lambda vector: vector.astype(float).round(4).tolist()),
    WithJsonSchema({"type": "array", "items": {"type": "number"}}),
]


def unit(vectors: Floats) -> Floats:
    """Each vector along the last axis scaled to length 1. A zero vector stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
