"""Runs models on reference engines for the tests: one JSON request a line in, one reply out."""

import base64
import json
import sys
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, TypedDict

import ml_dtypes  # noqa: F401  (teaches NumPy the name "bfloat16")
import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


class Encoded(TypedDict):
    dtype: str
    shape: list[int]
    data: str


def decode(value: Encoded) -> NDArray[Any]:
    flat = np.frombuffer(base64.b64decode(value["data"]), value["dtype"])
    return flat.reshape(value["shape"]).copy()


def encode(array: NDArray[Any]) -> Encoded:
    data = base64.b64encode(array.tobytes()).decode()
    return {"dtype": array.dtype.name, "shape": list(array.shape), "data": data}


def read(interpreter: Interpreter, entry: dict[str, Any]) -> NDArray[Any]:
    # LiteRT refuses to hand out a tensor that has no bytes.
    if 0 in entry["shape"]:
        return np.empty(entry["shape"], entry["dtype"])
    return np.asarray(interpreter.get_tensor(entry["index"]))


def run_litert(kernels: OpResolverType, model: bytes, feeds: Arrays) -> Arrays:
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=kernels)
    if signatures := list(interpreter.get_signature_list()):
        return dict(interpreter.get_signature_runner(signatures[0])(**feeds))

    inputs = {entry["index"]: feeds[entry["name"]] for entry in interpreter.get_input_details()}
    for index, array in inputs.items():
        interpreter.resize_tensor_input(index, np.array(array.shape, np.int32))
    interpreter.allocate_tensors()
    for index, array in inputs.items():
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return {entry["name"]: read(interpreter, entry) for entry in interpreter.get_output_details()}


def run_onnx(model: bytes, feeds: Arrays) -> Arrays:
    # Imported here because it takes a second, which the TFLite tests need not pay.
    from onnx.reference import ReferenceEvaluator

    evaluator = ReferenceEvaluator(model)
    results = map(np.asarray, evaluator.run(None, feeds))
    return dict(zip(evaluator.output_names, results, strict=True))


ENGINES: dict[str, Callable[[bytes, Arrays], Arrays]] = {
    "litert": partial(run_litert, OpResolverType.AUTO),
    "litert-reference": partial(run_litert, OpResolverType.BUILTIN_REF),
    "onnx-reference": run_onnx,
}


def answer(line: str) -> dict[str, object]:
    request = json.loads(line)
    try:
        feeds = {name: decode(value) for name, value in request["feeds"].items()}
        outputs = ENGINES[request["engine"]](base64.b64decode(request["model"]), feeds)
    except Exception:  # Whatever an engine raises belongs to the test that asked.
        return {"error": traceback.format_exc()}
    return {"outputs": {name: encode(array) for name, array in outputs.items()}}


if __name__ == "__main__":
    for request_line in sys.stdin:
        print(json.dumps(answer(request_line)), flush=True)
