"""Makes the smaller forms in which float32 ONNX models are published.

Usage: convert.py FORM SOURCE TARGET   where FORM is a key of CONVERTERS.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from quantize import split_gemms, to_dynamic_int8

BLOCK_SIZE = 32


def to_four_bits(model: onnx.ModelProto) -> None:
    """Each MatMul by a constant becomes a MatMulNBits with symmetric blocks."""
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in constants:
            continue
        original = constants[node.input[1]]
        weights = numpy_helper.to_array(original)
        depth, columns = weights.shape
        blocks = weights.T.reshape(columns, -1, BLOCK_SIZE)
        scales = np.abs(blocks).max(axis=-1, keepdims=True) / 7
        steps = (np.rint(blocks / scales) + 8).astype(np.uint8)
        packed = steps[..., ::2] | steps[..., 1::2] << 4
        original.CopyFrom(numpy_helper.from_array(packed, original.name))
        graph.initializer.append(numpy_helper.from_array(scales.ravel(), f"{original.name}_scales"))
        node.input.append(f"{original.name}_scales")
        node.op_type, node.domain = "MatMulNBits", "com.microsoft"
        attributes = {"K": depth, "N": columns, "bits": 4, "block_size": BLOCK_SIZE}
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def to_float16(model: onnx.ModelProto) -> None:
    """Every float becomes float16, and the outputs are cast back. Inputs must be integers."""
    graph = model.graph
    attributes = [attribute for node in graph.node for attribute in node.attribute]
    for tensor in [*graph.initializer, *(attribute.t for attribute in attributes)]:
        if tensor.data_type == TensorProto.FLOAT:
            largest = np.finfo(np.float16).max
            values = numpy_helper.to_array(tensor).clip(-largest, largest).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    for attribute in attributes:
        if attribute.name == "to" and attribute.i == TensorProto.FLOAT:
            attribute.i = TensorProto.FLOAT16
    del graph.value_info[:]
    narrow = {output.name: f"{output.name}_float16" for output in graph.output}
    for node in graph.node:
        node.input[:] = [narrow.get(name, name) for name in node.input]
        node.output[:] = [narrow.get(name, name) for name in node.output]
    for name, source in narrow.items():
        graph.node.append(helper.make_node("Cast", [source], [name], to=TensorProto.FLOAT))


CONVERTERS: dict[str, Callable[[onnx.ModelProto], None]] = {
    "4-bit": to_four_bits,
    "float16": to_float16,
    "int8": to_dynamic_int8,
}


def main(form: str, source: str, target: str) -> None:
    model = onnx.load(source)
    split_gemms(model)
    CONVERTERS[form](model)
    # Renamed when whole, so that an interrupted run leaves nothing that looks finished.
    unfinished = Path(target).with_suffix(f".{os.getpid()}.onnx")
    onnx.save(model, unfinished)
    unfinished.replace(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
