"""A .onnx model as protobuf text, without its weights. External data is never opened."""

from __future__ import annotations

from math import prod
from typing import Any

import onnx
from google.protobuf import text_format
from google.protobuf.message import DecodeError

from shapelens.dialects.onnx.model import MAX_FLOATS
from shapelens.dialects.onnx.payload import Payload
from shapelens.dialects.onnx.protobuf.schema import SCHEMA
from shapelens.dialects.onnx.protobuf.values import DATA_FIELDS, data_field
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER
from shapelens.shapes.dtypes import is_integer
from shapelens.shapes.tensor import MAX_ELEMENTS, MAX_RANK

MAX_STRING_BYTES = 4096  # a longer attribute is a vocabulary or a compiled engine
_LISTS = frozenset(DATA_FIELDS.values())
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
        note = _drop_weights(message) if isinstance(message, onnx.TensorProto) else None
        if isinstance(message, onnx.AttributeProto) and len(message.s) > MAX_STRING_BYTES:
            message.s = b"..."
        for field, value in message.ListFields():
            known = schema.fields.get(field.name)
            if known is None or field.name in _NOTES:
                message.ClearField(field.name)
            elif known.message:
                waiting += [(inner, known.message) for inner in (value if known.repeated else [value])]
        if note:
            message.doc_string = note


def _drop_weights(tensor: onnx.TensorProto) -> str | None:
    """Returns a note of what is dropped, which tells it from weights that the model lacks and keeps the dims tied."""
    raw, longest = len(tensor.raw_data), max(len(getattr(tensor, name)) for name in _LISTS)
    if not _is_weight(tensor, raw or longest):
        return None
    entries = len(getattr(tensor, data_field(DTYPE_BY_NUMBER.get(tensor.data_type))))
    for name in ("raw_data", *_LISTS):
        tensor.ClearField(name)
    return Payload(raw, "bytes").note if raw else Payload(entries).note if longest else None


def _is_weight(tensor: onnx.TensorProto, held: int) -> bool:
    """Elements stay where they may decide a shape, and where they are few and their number is wrong."""
    dtype = DTYPE_BY_NUMBER.get(tensor.data_type) or ""
    size = prod(tensor.dims[:MAX_RANK])
    if held > 8 * MAX_ELEMENTS:
        return True
    is_miscounted = dtype in DATA_FIELDS and len(getattr(tensor, DATA_FIELDS[dtype])) not in (0, size)
    return size > (MAX_ELEMENTS if is_integer(dtype) or dtype == "bool" else MAX_FLOATS) and not is_miscounted
