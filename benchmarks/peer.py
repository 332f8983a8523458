"""What a user has today: protobuf's text parser, then onnx's shape inference. As a program, it reads one file."""

from __future__ import annotations

import sys
from pathlib import Path
from time import perf_counter

import onnx
from google.protobuf import text_format


def seconds(text: str) -> float:
    start = perf_counter()
    model = onnx.shape_inference.infer_shapes(text_format.Parse(text, onnx.ModelProto()))
    elapsed = perf_counter() - start
    if not model.graph.value_info:
        raise RuntimeError("the peer inferred nothing")
    return elapsed


if __name__ == "__main__":
    seconds(Path(sys.argv[1]).read_text())
