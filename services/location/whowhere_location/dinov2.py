"""DINOv2's tokens for the parts of a picture that show the place."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from safetensors import safe_open

from whowhere_core.models.catalogue import DINOV2
from whowhere_core.models.files import fetch, prepared
from whowhere_core.models.session import Session
from whowhere_core.places.descriptors import pack_frames
from whowhere_core.values import Floats, unit
from whowhere_location.backdrop import PATCH, Backdrop

_MEAN_RGB = np.array([0.485, 0.456, 0.406], np.float32) * 255
_SPREAD_RGB = np.array([0.229, 0.224, 0.225], np.float32) * 255
_TRAINED_GRID = 37
_GPU_BATCH = 32


def _open(weights_file: Path, *, integer: bool) -> Session:
    def build(source: Path) -> bytes:
        from whowhere_location.dinov2_graph import build_graph  # onnx is slow to import.

        return build_graph(source, integer=integer)

    return Session(prepared(weights_file, f"dinov2-{'int8' if integer else 'float'}-1", build))


class Dinov2:
    def __init__(self, *, integer: bool = True) -> None:
        weights_file = fetch(DINOV2)
        self._session = _open(weights_file, integer=integer)
        if integer and self._session.on_gpu:  # CUDA would hand every integer layer to the CPU.
            self._session = _open(weights_file, integer=False)
        with safe_open(weights_file, "np") as weights:
            positions = weights.get_tensor("embeddings.position_embeddings")[0]
            class_token = weights.get_tensor("embeddings.cls_token")[0, 0]
            bias = weights.get_tensor("embeddings.patch_embeddings.projection.bias")
        # The class token enters as a blank patch, which the projection turns into its bias.
        self._class_position = class_token + positions[0] - bias
        self._positions = positions[1:].reshape(_TRAINED_GRID, _TRAINED_GRID, -1)

    def tokens(self, backdrops: Sequence[Backdrop]) -> Iterator[Floats]:
        """For each, unit vectors: the class token, then one for each kept patch."""
        # A CPU gains nothing from a batch, and would pay for the padding.
        size = _GPU_BATCH if self._session.on_gpu else 1
        for first in range(0, len(backdrops), size):
            yield from self.batch_tokens(backdrops[first : first + size])

    def batch_tokens(self, backdrops: Sequence[Backdrop]) -> list[Floats]:
        lengths = np.array([1 + backdrop.kept.sum() for backdrop in backdrops], np.int32)
        shape = (len(backdrops), int(lengths.max()))
        patches = np.zeros((*shape, 3 * PATCH * PATCH), np.float32)
        positions = np.zeros((*shape, len(self._class_position)), np.float32)
        positions[:, 0] = self._class_position
        for row, (backdrop, length) in enumerate(zip(backdrops, lengths, strict=True)):
            rgb = (backdrop.patches(backdrop.fitted_bgr)[..., ::-1] - _MEAN_RGB) / _SPREAD_RGB
            patches[row, 1:length] = rgb.transpose(0, 3, 1, 2).reshape(length - 1, -1)
            fitted = cv2.resize(self._positions, backdrop.grid, interpolation=cv2.INTER_CUBIC)
            positions[row, 1:length] = fitted.reshape(len(backdrop.kept), -1)[backdrop.kept]
        tokens = self._session.run(patches, positions, lengths)[0]
        return [unit(row[:length]) for row, length in zip(tokens, lengths, strict=True)]

    def patch_vectors(self, backdrops: Sequence[Backdrop]) -> Iterator[Floats]:
        return (tokens[1:] for tokens in self.tokens(backdrops))


class GlobalDescriber:
    """The paper's second method: one vector a frame, here DINOv2's class token."""

    def __init__(self, model: Dinov2) -> None:
        self._model = model

    def describe_shots(self, shots: Sequence[Sequence[Backdrop]]) -> list[bytes]:
        tokens = self._model.tokens([frame for frames in shots for frame in frames])
        return [pack_frames(np.stack([next(tokens)[0] for _ in frames])) for frames in shots]

    def describe_example(self, example: Backdrop) -> bytes:
        return self.describe_shots([[example]])[0]
