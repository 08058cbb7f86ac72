"""Rewriting a published ONNX graph so that it runs quickly."""

from copy import copy
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper


def load_with_float_weights(path: Path) -> onnx.ModelProto:
    """Block-quantised weights are expanded once here, and not on every call."""
    model = onnx.load(path)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if not node.input or any(name not in weights for name in node.input):
            nodes.append(node)
        elif node.op_type == "DequantizeLinear":
            values, scale, zero = (weights[name].astype(np.float32) for name in node.input)
            block = {attribute.name: attribute.i for attribute in node.attribute}
            which = np.arange(values.shape[block["axis"]]) // block["block_size"]
            scale, zero = scale.take(which, block["axis"]), zero.take(which, block["axis"])
            weights[node.output[0]] = (values - zero) * scale
        elif node.op_type == "Reshape":
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    model.graph.CopyFrom(
        onnx.helper.make_graph(
            nodes,
            graph.name,
            [tensor for tensor in graph.input if tensor.name in used - weights.keys()],
            graph.output,
            [
                numpy_helper.from_array(value, name)
                for name, value in weights.items()
                if name in used
            ],
        )
    )
    return model


def prelu_as_convolutions(model: onnx.ModelProto) -> None:
    """PRelu(x) = a·x + (1 - a)·Relu(x), with each product as a 1 by 1 depthwise convolution.

    ONNX Runtime keeps convolutions in a blocked layout, and would leave it at every PRelu.
    """
    graph, make = model.graph, onnx.helper.make_node
    weights = {tensor.name: tensor for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type != "PRelu":
            nodes.append(copy(node))
            continue
        (x, slope_name), (y,) = node.input, node.output
        slope = numpy_helper.to_array(weights[slope_name]).reshape(-1, 1, 1, 1)
        nodes.append(make("Relu", [x], [f"{y}/relu"]))
        for part, source, factor in (("all", x, slope), ("positive", f"{y}/relu", 1 - slope)):
            graph.initializer.append(numpy_helper.from_array(factor, f"{y}/{part}/factor"))
            nodes.append(
                make("Conv", [source, f"{y}/{part}/factor"], [f"{y}/{part}"], group=len(slope))
            )
        nodes.append(make("Add", [f"{y}/all", f"{y}/positive"], [y]))
    del graph.node[:]
    graph.node.extend(nodes)


def free_sizes(tensors: list[onnx.ValueInfoProto], *axes: int) -> None:
    """Let these axes take any length."""
    for tensor in tensors:
        for axis in axes:
            tensor.type.tensor_type.shape.dim[axis].dim_param = f"{tensor.name}_{axis}"
