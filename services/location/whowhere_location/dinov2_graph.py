"""DINOv2 as an ONNX graph, built from its published weights.

The graph takes a list of patches and not a picture, so that those on people are never computed.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from whowhere_core.values import Floats

_WIDTH, _HEADS, _LAYERS = 384, 6, 12
_PATCH_VALUES = 3 * 14 * 14


class _Graph:
    def __init__(self, weights: dict[str, Floats], *, integer: bool) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights = weights
        self._integer = integer

    def apply(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def linear(self, x: str, weight: Floats, bias: Floats, *, exact: bool = False) -> str:
        weight = np.ascontiguousarray(weight.T)
        if exact or not self._integer:
            return self.apply("Add", self.apply("MatMul", x, weight), bias)
        # Seven bits, because processors without VNNI overflow on products of two full bytes.
        scale = np.abs(weight).max(axis=0) / 63 + 1e-12
        steps = np.round(weight / scale).astype(np.int8)
        zero = np.zeros(len(scale), np.int8)
        return self.apply(
            "DynamicQuantizeMatMul", x, steps, scale, zero, bias, domain="com.microsoft"
        )

    def parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def normalise(self, x: str, name: str) -> str:
        return self.apply("LayerNormalization", x, *self.parameters(name), epsilon=1e-6)

    def residual(self, x: str, branch: str, name: str, gain_name: str) -> str:
        weight, bias = self.parameters(name)
        gain = self._weights[f"{gain_name}.lambda1"]
        return self.apply("Add", x, self.linear(branch, weight * gain[:, None], bias * gain))

    def block(self, x: str, padding: str, name: str) -> str:
        normal = self.normalise(x, f"{name}.norm1")
        query, key, value = (
            self.linear(normal, *self.parameters(f"{name}.attention.attention.{part}"))
            for part in ("query", "key", "value")
        )
        heard = self.apply(
            "MultiHeadAttention", query, key, value, "", padding,
            domain="com.microsoft", num_heads=_HEADS,
        )  # fmt: skip
        x = self.residual(x, heard, f"{name}.attention.output.dense", f"{name}.layer_scale1")
        hidden = self.linear(
            self.normalise(x, f"{name}.norm2"), *self.parameters(f"{name}.mlp.fc1")
        )
        hidden = self.apply("Gelu", hidden)
        return self.residual(x, hidden, f"{name}.mlp.fc2", f"{name}.layer_scale2")


def build_graph(weights_file: Path, *, integer: bool) -> bytes:
    """With `integer` the layers multiply bytes, which a CPU does twice as fast as floats.

    The graph adds `positions` to the projected `patches`, and ignores what is past `lengths`.
    """
    graph = _Graph(load_file(weights_file), integer=integer)
    weight, bias = graph.parameters("embeddings.patch_embeddings.projection")
    x = graph.linear("patches", weight.reshape(_WIDTH, -1), bias, exact=True)
    x = graph.apply("Add", x, "positions")
    for layer in range(_LAYERS):
        x = graph.block(x, "lengths", f"encoder.layer.{layer}")
    tokens = graph.normalise(x, "layernorm")
    declare = helper.make_tensor_value_info
    inputs = [
        declare("patches", TensorProto.FLOAT, ["batch", "tokens", _PATCH_VALUES]),
        declare("positions", TensorProto.FLOAT, ["batch", "tokens", _WIDTH]),
        declare("lengths", TensorProto.INT32, ["batch"]),
    ]
    outputs = [declare(tokens, TensorProto.FLOAT, ["batch", "tokens", _WIDTH])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=10,
    )
    serialised: bytes = model.SerializeToString()
    return serialised
