"""The speech models, repaired and, for a CPU, given 8-bit weights in their costly layers."""

from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from whowhere_core.values import Floats

_RUNTIME_DOMAIN = "com.microsoft"
_LARGEST_WEIGHT = 63
"""Not 127: on processors without VNNI, a pair of products must fit in 16 bits."""
_FEWEST_CHANNELS = 256


def rewritten(source: Path, *, quantise: bool) -> bytes:
    model = onnx.load(source)
    _repair(model.graph)
    if quantise:
        _Quantiser(model.graph).apply()
        model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))
    return bytes(model.SerializeToString())


def _repair(graph: onnx.GraphProto) -> None:
    """Exports of CAM++ can differ from its makers' network in two ways."""
    if graph.node[-1].op_type == "Relu":  # It zeroes half of each vector: all voices look alike.
        graph.node[-1].op_type = "Identity"
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.name == "count_include_pad":  # PyTorch averages only the frames there are.
                attribute.i = 0


class _Quantiser:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self._weights = {tensor.name: tensor for tensor in graph.initializer}

    def apply(self) -> None:
        nodes = [new for node in self._graph.node for new in self._replacement(node)]
        del self._graph.node[:]
        self._graph.node.extend(nodes)

    def _replacement(self, node: NodeProto) -> list[NodeProto]:
        if node.op_type not in ("LSTM", "Conv") or node.input[1] not in self._weights:
            return [node]
        if node.op_type == "LSTM":
            node.input.extend([""] * (8 - len(node.input)))
            for name in node.input[1:3]:
                node.input.extend(self._store(name, self._values(name).swapaxes(1, 2)))
            node.op_type, node.domain = "DynamicQuantizeLSTM", _RUNTIME_DOMAIN
            return [node]
        _, channels, *kernel = self._weights[node.input[1]].dims
        if kernel != [1] or channels < _FEWEST_CHANNELS:
            return [node]
        # A convolution one frame wide is a matrix product, once channels come last.
        (source, name, *bias), [result] = node.input, node.output
        inputs = [f"{result}/in", name, *self._store(name, self._values(name)[..., 0].T), *bias]
        return [
            helper.make_node("Transpose", [source], inputs[:1], perm=[0, 2, 1]),
            helper.make_node(
                "DynamicQuantizeMatMul", inputs, [f"{result}/out"], domain=_RUNTIME_DOMAIN
            ),
            helper.make_node("Transpose", [f"{result}/out"], [result], perm=[0, 2, 1]),
        ]

    def _values(self, name: str) -> Floats:
        return numpy_helper.to_array(self._weights[name])

    def _store(self, name: str, matrices: Floats) -> list[str]:
        """Replace a weight, with a scale for each column. Names its scales and zero points."""
        scales = np.maximum(np.abs(matrices).max(axis=-2), 1e-12) / _LARGEST_WEIGHT
        rounded = np.rint(matrices / scales[..., None, :]).astype(np.int8)
        self._weights[name].CopyFrom(numpy_helper.from_array(rounded, name))
        extras = {f"{name}/scale": scales, f"{name}/zero": np.zeros_like(scales, np.int8)}
        self._graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in extras.items())
        return list(extras)
