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
# One run of a model: the signature to call, if not the first, and the feeds.
Step = tuple[str | None, Arrays]


class Encoded(TypedDict):
    dtype: str
    shape: list[int]
    # Base64, or the strings themselves.
    data: str | list[str]


def decode(value: Encoded) -> NDArray[Any]:
    data = value["data"]
    if isinstance(data, list):
        return np.array([text.encode() for text in data]).reshape(value["shape"])
    return np.frombuffer(base64.b64decode(data), value["dtype"]).reshape(value["shape"]).copy()


def encode(array: NDArray[Any]) -> Encoded:
    shape = list(array.shape)
    if array.dtype.kind in "OS":
        return {"dtype": "string", "shape": shape, "data": [text.decode() for text in array.flat]}
    data = base64.b64encode(array.tobytes()).decode()
    return {"dtype": array.dtype.name, "shape": shape, "data": data}


def read(interpreter: Interpreter, entry: dict[str, Any]) -> NDArray[Any]:
    # LiteRT refuses to hand out a tensor that has no bytes.
    if 0 in entry["shape"]:
        return np.empty(entry["shape"], entry["dtype"])
    return np.asarray(interpreter.get_tensor(entry["index"]))


def invoke(interpreter: Interpreter, signature: str | None, feeds: Arrays) -> Arrays:
    if signatures := list(interpreter.get_signature_list()):
        return dict(interpreter.get_signature_runner(signature or signatures[0])(**feeds))

    inputs = {entry["index"]: feeds[entry["name"]] for entry in interpreter.get_input_details()}
    for index, array in inputs.items():
        interpreter.resize_tensor_input(index, np.array(array.shape, np.int32))
    interpreter.allocate_tensors()
    for index, array in inputs.items():
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return {entry["name"]: read(interpreter, entry) for entry in interpreter.get_output_details()}


def run_litert(kernels: OpResolverType, model: bytes, steps: list[Step]) -> list[Arrays]:
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=kernels)
    return [invoke(interpreter, *step) for step in steps]


def run_onnx(model: bytes, steps: list[Step]) -> list[Arrays]:
    # Imported here because it takes a second, which the TFLite tests need not pay.
    from onnx.reference import ReferenceEvaluator

    evaluator = ReferenceEvaluator(model)
    runs = (map(np.asarray, evaluator.run(None, feeds)) for _, feeds in steps)
    return [dict(zip(evaluator.output_names, results, strict=True)) for results in runs]


ENGINES: dict[str, Callable[[bytes, list[Step]], list[Arrays]]] = {
    "litert": partial(run_litert, OpResolverType.AUTO),
    "litert-reference": partial(run_litert, OpResolverType.BUILTIN_REF),
    "onnx-reference": run_onnx,
}


def answer(line: str) -> dict[str, object]:
    request = json.loads(line)
    try:
        steps = [
            (step.get("signature"), {name: decode(value) for name, value in step["feeds"].items()})
            for step in request["steps"]
        ]
        runs = ENGINES[request["engine"]](base64.b64decode(request["model"]), steps)
    except Exception:  # Whatever an engine raises belongs to the test that asked.
        return {"error": traceback.format_exc()}
    return {"runs": [{name: encode(array) for name, array in run.items()} for run in runs]}


if __name__ == "__main__":
    for request_line in sys.stdin:
        print(json.dumps(answer(request_line)), flush=True)
