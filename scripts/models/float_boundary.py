"""Gives an int8 TFLite model a float32 input and output, since LiteRT.js has no int8 tensors.

Usage: float_boundary.py SOURCE TARGET
"""

import os
import sys
from pathlib import Path

import flatbuffers  # type: ignore[import-untyped]
from ai_edge_litert import schema_py_generated as schema  # type: ignore[import-untyped]


def add_float_tensor(graph: schema.SubGraphT, like: int, name: str) -> int:
    shape = graph.tensors[like].shape
    graph.tensors.append(schema.TensorT(shape=shape, type=schema.TensorType.FLOAT32, name=name))
    return len(graph.tensors) - 1


def make_operator(model: schema.ModelT, code: int, source: int, target: int) -> schema.OperatorT:
    model.operatorCodes.append(
        schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code, version=2)
    )
    index = len(model.operatorCodes) - 1
    return schema.OperatorT(opcodeIndex=index, inputs=[source], outputs=[target])


def main(source: str, target: str) -> None:
    model = schema.ModelT.InitFromPackedBuf(Path(source).read_bytes())
    (graph,) = model.subgraphs
    (first,), (last,) = graph.inputs, graph.outputs
    graph.inputs = [add_float_tensor(graph, first, "image")]
    graph.outputs = [add_float_tensor(graph, last, "scores")]
    graph.operators = [
        make_operator(model, schema.BuiltinOperator.QUANTIZE, graph.inputs[0], first),
        *graph.operators,
        make_operator(model, schema.BuiltinOperator.DEQUANTIZE, last, graph.outputs[0]),
    ]
    model.signatureDefs = None

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    # Renamed when whole, so that an interrupted run leaves nothing that looks finished.
    unfinished = Path(target).with_suffix(f".{os.getpid()}.tflite")
    unfinished.write_bytes(builder.Output())
    unfinished.replace(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
