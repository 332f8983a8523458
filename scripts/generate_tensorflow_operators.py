"""Writes the table of TensorFlow's operators from an installed TensorFlow.

    PYTHONPATH=server python scripts/generate_tensorflow_operators.py

The format is described in shapelens/dialects/tensorflow/opdefs.py, which reads it.
"""

import inspect
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.core.framework import op_def_pb2, types_pb2
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.framework import test_ops

from shapelens.dialects.tensorflow.attributes import field_of
from shapelens.dialects.tensorflow.dtypes import DTYPES

TABLE = Path(__file__).parent.parent / "server/shapelens/dialects/tensorflow/operators.txt"


def dtype(number: int) -> str | None:
    return DTYPES.get(types_pb2.DataType.Name(number))


def plain(kind: str, value: Any) -> Any:
    if kind == "type":
        return dtype(value)
    if kind == "shape":
        return None if value.unknown_rank else [None if dim.size < 0 else dim.size for dim in value.dim]
    if kind == "string":
        return value.decode("utf-8", "replace")
    if kind == "float":
        return float(f"{value:.7g}")
    if kind == "func":
        return value.name
    return None if kind == "tensor" else value


def default(attr: Any) -> Any:
    kind = attr.type.removeprefix("list(").removesuffix(")")
    field = field_of(kind)
    if kind == attr.type:
        return plain(kind, getattr(attr.default_value, field))
    return [plain(kind, value) for value in getattr(attr.default_value.list, field)]


def argument(arg: Any) -> str:
    kind = arg.type_attr or arg.type_list_attr or dtype(arg.type)
    return f"{arg.name}:{'&' * arg.is_ref}{arg.number_attr + '*' if arg.number_attr else ''}{kind}"


def attribute(attr: Any, choices: dict[tuple[str, ...], int]) -> list[Any]:
    allowed = attr.allowed_values.list
    words = (*filter(None, map(dtype, allowed.type)), *(word.decode() for word in allowed.s))
    row = [attr.name, attr.type, choices.setdefault(words, len(choices)), attr.minimum if attr.has_minimum else None]
    return [*row, default(attr)] if attr.HasField("default_value") else row


def main() -> None:
    registered = op_def_pb2.OpList.FromString(pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList()))
    choices: dict[tuple[str, ...], int] = {(): 0}
    rows: dict[str, Sequence[Any]] = {}
    for op in sorted(registered.op, key=lambda op: op.name):
        if not inspect.isfunction(getattr(test_ops, op.name, None)) and op.name.isidentifier() and op.name != "None":
            sides = [" ".join(map(argument, args)) for args in (op.input_arg, op.output_arg)]
            rows[op.name] = [*sides, [attribute(attr, choices) for attr in op.attr], op.deprecation.version]
    rows.update({f"#{number}": words for words, number in choices.items()})
    lines = [f"{key}\t{json.dumps(row, separators=(',', ':'))}\n" for key, row in rows.items()]
    heading = f"# Generated from TensorFlow {tf.__version__} by scripts/{Path(__file__).name}\n"
    TABLE.write_text(heading + "".join(lines), encoding="ascii")


if __name__ == "__main__":
    main()
