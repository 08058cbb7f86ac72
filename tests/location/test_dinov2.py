import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from tests.support import require
from whowhere.demo.rooms import CAFE, STUDIO
from whowhere_core.models.catalogue import DINOV2
from whowhere_core.models.files import fetch
from whowhere_core.values import Box, unit
from whowhere_location.backdrop import Backdrop
from whowhere_location.dinov2 import Dinov2


def cubic_weights(old, new):
    """PyTorch's bicubic interpolation along one axis, as a matrix."""
    matrix = np.zeros((new, old))
    for row, at in enumerate((np.arange(new) + 0.5) * old / new - 0.5):
        for tap in range(int(np.floor(at)) - 1, int(np.floor(at)) + 3):
            d = abs(at - tap)
            near, far = (1.25 * d - 2.25) * d * d + 1, -0.75 * (((d - 5) * d + 8) * d - 4)
            matrix[row, np.clip(tap, 0, old - 1)] += near if d <= 1 else far
    return matrix


def reference(backdrop):
    """The published architecture in plain NumPy, sharing no code with the graph."""
    weights = load_file(fetch(DINOV2))

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    columns, rows = backdrop.grid
    rgb = (backdrop.fitted_bgr[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    kernel, bias = (
        weights[f"embeddings.patch_embeddings.projection.{it}"] for it in ("weight", "bias")
    )
    x = np.einsum("ryczk,okyz->rco", rgb.reshape(rows, 14, columns, 14, 3), kernel, optimize=True)
    positions = weights["embeddings.position_embeddings"][0]
    down, across = cubic_weights(37, rows), cubic_weights(37, columns)
    x += np.einsum("ra,cb,abo->rco", down, across, positions[1:].reshape(37, 37, -1), optimize=True)
    first = weights["embeddings.cls_token"][0] + positions[0]
    x = np.vstack([first, (x + bias).reshape(-1, 384)[backdrop.kept]]).astype(np.float32)
    for layer in (f"encoder.layer.{n}" for n in range(12)):
        q, k, v = (
            linear(norm(x, f"{layer}.norm1"), f"{layer}.attention.attention.{part}")
            .reshape(-1, 6, 64)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        heard = (softmax(q @ k.swapaxes(1, 2) / 8, axis=2) @ v).swapaxes(0, 1).reshape(-1, 384)
        x += (
            linear(heard, f"{layer}.attention.output.dense")
            * weights[f"{layer}.layer_scale1.lambda1"]
        )
        hidden = linear(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1")
        hidden *= (1 + erf(hidden / 2**0.5)) / 2
        x += linear(hidden, f"{layer}.mlp.fc2") * weights[f"{layer}.layer_scale2.lambda1"]
    return unit(norm(x, "layernorm"))


@pytest.fixture(scope="module")
def backdrops():
    require(DINOV2)
    face = Box(0.4, 0.1, 0.6, 0.5)
    return [Backdrop(CAFE.view(1, (480, 270)), [face]), Backdrop(STUDIO.view(0, (360, 270)), [])]


def test_the_float_graph_is_the_published_model_even_in_a_padded_batch(backdrops):
    for tokens, backdrop in zip(
        Dinov2(integer=False).batch_tokens(backdrops), backdrops, strict=True
    ):
        np.testing.assert_allclose(tokens, reference(backdrop), atol=2e-4)


def test_the_integer_graph_is_close_to_it(backdrops):
    (tokens,) = Dinov2().tokens(backdrops[:1])

    assert len(tokens) < 180
    assert (tokens * reference(backdrops[0])).sum(axis=1).mean() > 0.98
