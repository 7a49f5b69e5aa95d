"""Evaluates the tests' NumPy expressions: a JSON list of requests in, a list of arrays out."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

sys.path.append(str(Path(__file__).parents[1] / "support"))
from reference_server import Encoded, decode, encode


def is_float(dtype: str) -> bool:
    return "float" in dtype


def evaluate(expression: str, inputs: list[Encoded], dtype: str) -> Encoded:
    """The inputs are `a`, `b` and `c`. Floats are computed as float64, and rounded once."""
    arrays: list[NDArray[Any]] = [
        decode(value).astype(np.float64)
        if is_float(value["dtype"]) or (is_float(dtype) and "complex" not in value["dtype"])
        else decode(value)
        for value in inputs
    ]
    names = {**vars(np), "erf": np.vectorize(math.erf, otypes=[float])}
    result = eval(expression, names | dict(zip("abc", arrays, strict=False)))
    return encode(np.asarray(result).astype(dtype))


if __name__ == "__main__":
    np.seterr(all="ignore")
    json.dump([evaluate(**request) for request in json.load(sys.stdin)], sys.stdout)
