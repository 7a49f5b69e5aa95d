"""Quantises float32 ONNX models to the two int8 forms that ONNX Runtime's tools write."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

Array = NDArray[Any]

PLAIN_GEMM = {"alpha": 1, "beta": 1, "transA": 0, "transB": 0}


class Rewriter:
    """Takes the nodes out of a graph, for the caller to put back one by one."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph
        self.constants = {tensor.name: tensor for tensor in graph.initializer}
        self.nodes = list(graph.node)
        del graph.node[:]

    def take(self, name: str) -> Array:
        tensor = self.constants.pop(name)
        self.graph.initializer.remove(tensor)
        return numpy_helper.to_array(tensor)

    def constant(self, name: str, value: Array) -> str:
        self.graph.initializer.append(numpy_helper.from_array(value, name))
        return name

    def add(self, operator: str, inputs: list[str], output: str, **attributes: int) -> str:
        self.graph.node.append(helper.make_node(operator, inputs, [output], None, **attributes))  # type: ignore[arg-type]
        return output

    def dequantized(self, name: str, values: Array, scales: Array, dtype: type) -> None:
        """A constant with a scale for each index of its first axis."""
        steps: Array = np.rint((values.T / scales).T).astype(dtype)
        parts = {"steps": steps, "scale": scales, "zero": np.zeros(len(scales), dtype)}
        inputs = [self.constant(f"{name}_{part}", value) for part, value in parts.items()]
        self.add("DequantizeLinear", inputs, name, axis=0)


def split_gemms(model: onnx.ModelProto) -> None:
    """Each Gemm that is just a MatMul and an Add becomes those two."""
    graph = Rewriter(model.graph)
    for node in graph.nodes:
        given = {item.name: helper.get_attribute_value(item) for item in node.attribute}
        if node.op_type == "Gemm" and all(PLAIN_GEMM[name] == given[name] for name in given):
            (x, w, b), (y,) = node.input, node.output
            graph.add("Add", [graph.add("MatMul", [x, w], f"{y}_product"), b], y)
        else:
            model.graph.node.append(node)


def to_dynamic_int8(model: onnx.ModelProto) -> None:
    """Each MatMul by a constant becomes a MatMulInteger, whose input is quantised in each run."""
    graph = Rewriter(model.graph)
    quantized: dict[str, list[str]] = {}
    for node in graph.nodes:
        if node.op_type != "MatMul" or node.input[1] not in graph.constants:
            model.graph.node.append(node)
            continue
        (x, w), (y,) = node.input, node.output
        if x not in quantized:
            quantized[x] = [f"{x}_{part}" for part in ("steps", "scale", "zero")]
            model.graph.node.append(helper.make_node("DynamicQuantizeLinear", [x], quantized[x]))
        x_steps, x_scale, x_zero = quantized[x]
        weights = graph.take(w)
        scale = np.asarray(np.abs(weights).max() / 127)
        graph.constant(w, np.rint(weights / scale).astype(np.int8))
        w_zero = graph.constant(f"{w}_zero", np.zeros((), np.int8))
        sums = graph.add("MatMulInteger", [x_steps, w, x_zero, w_zero], f"{y}_sums")
        floats = graph.add("Cast", [sums], f"{y}_floats", to=TensorProto.FLOAT)
        scales = graph.add("Mul", [x_scale, graph.constant(f"{w}_scale", scale)], f"{y}_scale")
        graph.add("Mul", [floats, scales], y)


def to_static_int8(model: onnx.ModelProto, feeds: dict[str, Array]) -> None:
    """Each activation goes through uint8 over the range that `feeds` give it, and each weight
    through int8. Gemm's weights must be transposed, as PyTorch writes them."""
    seen: Any = ReferenceEvaluator(model).run(None, feeds, intermediate=True)
    graph = Rewriter(model.graph)
    scales: dict[str, Array] = {}

    def round_trip(source: str, target: str) -> None:
        low, high = min(seen[target].min(), 0), max(seen[target].max(), 0)
        scales[target] = np.asarray((high - low) / 255, np.float32)
        scale = graph.constant(f"{target}_scale", scales[target])
        zero = graph.constant(
            f"{target}_zero", np.asarray(np.rint(-low / scales[target]), np.uint8)
        )
        steps = graph.add("QuantizeLinear", [source, scale, zero], f"{target}_steps")
        graph.add("DequantizeLinear", [steps, scale, zero], target)

    rounded = {name: f"{name}_rounded" for name in feeds}
    for name, target in rounded.items():
        seen[target] = seen[name]
        round_trip(name, target)
    # A range that starts at zero does the work of a Relu.
    rectified = {node.input[0]: node.output[0] for node in graph.nodes if node.op_type == "Relu"}
    for node in graph.nodes:
        if node.op_type == "Relu":
            continue
        node.input[:] = [rounded.get(name, name) for name in node.input]
        if node.op_type in ("Conv", "Gemm"):
            x, w, b = node.input
            weights = graph.take(w)
            weight_scales = np.abs(weights).reshape(len(weights), -1).max(axis=1) / 127
            graph.dequantized(w, weights, weight_scales, np.int8)
            graph.dequantized(b, graph.take(b), weight_scales * scales[x], np.int32)
        target = rectified.get(node.output[0], node.output[0])
        node.output[0] = f"{target}_exact"
        model.graph.node.append(node)
        round_trip(node.output[0], target)
