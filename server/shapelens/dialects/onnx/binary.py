"""A .onnx model as protobuf text, without its weights. External data is never opened."""

from __future__ import annotations

from math import prod
from typing import Any

import onnx
from google.protobuf import text_format
from google.protobuf.message import DecodeError

from shapelens.dialects.onnx.model import MAX_FLOATS
from shapelens.dialects.onnx.protobuf.schema import SCHEMA
from shapelens.dialects.onnx.protobuf.values import DATA_FIELDS
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER
from shapelens.shapes.dtypes import is_integer
from shapelens.shapes.tensor import MAX_ELEMENTS, MAX_RANK

MAX_STRING_BYTES = 4096  # a longer attribute is a vocabulary or a compiled engine
_PAYLOADS = ("raw_data", *dict.fromkeys(DATA_FIELDS.values()))
_NOTES = ("doc_string", "metadata_props")  # exporters put a stack trace in each node's


def dump(data: bytes) -> str:
    """Raises ValueError if the data is no whole model."""
    try:
        model = onnx.ModelProto.FromString(data)
    except DecodeError as error:
        raise ValueError(f"this file of {len(data):,} bytes is truncated, damaged or no ONNX model") from error
    if not model.HasField("graph"):
        raise ValueError(f"this file of {len(data):,} bytes has no graph, so it is truncated or no ONNX model")
    _strip(model)
    return text_format.MessageToString(model, as_utf8=True, use_short_repeated_primitives=True)


def _strip(model: onnx.ModelProto) -> None:
    """Also drops the fields that a newer onnx package knows, which would be errors in text."""
    waiting: list[tuple[Any, Any]] = [(model, SCHEMA.message("ModelProto"))]
    while waiting:
        message, schema = waiting.pop()
        if isinstance(message, onnx.TensorProto) and _is_weight(message):
            for name in _PAYLOADS:
                message.ClearField(name)
        elif isinstance(message, onnx.AttributeProto) and len(message.s) > MAX_STRING_BYTES:
            message.s = b"..."
        for field, value in message.ListFields():
            known = schema.fields.get(field.name)
            if known is None or field.name in _NOTES:
                message.ClearField(field.name)
            elif known.message:
                waiting += [(inner, known.message) for inner in (value if known.repeated else [value])]


def _is_weight(tensor: onnx.TensorProto) -> bool:
    """Elements stay where they may decide a shape, and where they are few and their number is wrong."""
    dtype = DTYPE_BY_NUMBER.get(tensor.data_type) or ""
    size = prod(tensor.dims[:MAX_RANK])
    held = len(tensor.raw_data) or max(len(getattr(tensor, name)) for name in _PAYLOADS)
    if held > 8 * MAX_ELEMENTS:
        return True
    is_miscounted = dtype in DATA_FIELDS and len(getattr(tensor, DATA_FIELDS[dtype])) not in (0, size)
    return size > (MAX_ELEMENTS if is_integer(dtype) or dtype == "bool" else MAX_FLOATS) and not is_miscounted
