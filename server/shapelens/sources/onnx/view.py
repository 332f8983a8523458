"""A model as the dumps show it: without weights, notes and unknown fields."""

from __future__ import annotations

from math import prod
from typing import Any

from shapelens.dialects.onnx.model import MAX_FLOATS
from shapelens.dialects.onnx.payload import Payload
from shapelens.dialects.onnx.protobuf.schema import SCHEMA
from shapelens.dialects.onnx.protobuf.values import DATA_FIELDS, data_field
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER
from shapelens.shapes.dtypes import is_integer
from shapelens.shapes.tensor import MAX_ELEMENTS, MAX_RANK
from shapelens.sources.proto.wire import UNKNOWN, Message, Skipped
from shapelens.syntax.proto.schema import MessageType

MODEL = SCHEMA.message("ModelProto")
MAX_STRING_BYTES = 4096  # a longer attribute is a vocabulary or a compiled engine
CUT = b"..."
LISTS = frozenset(DATA_FIELDS.values())
PAYLOADS = {**dict.fromkeys(("raw_data", *LISTS - {"string_data"}), 8 * MAX_ELEMENTS), "s": MAX_STRING_BYTES}
_HIDDEN = frozenset(("doc_string", "metadata_props", UNKNOWN))  # exporters put a stack trace in each node's


class Shown(dict[str, Any]):
    __slots__ = ("original",)
    original: Message


def view_of(message: Message, owner: MessageType = MODEL) -> Shown:
    shown, fields = Shown(), owner.fields
    shown.original = message
    for name, value in message.items():
        if name in _HIDDEN:
            continue
        field = fields[name]
        if inner := field.message:
            shown[name] = [view_of(each, inner) for each in value] if field.repeated else view_of(value, inner)
        else:
            shown[name] = CUT if name == "s" and isinstance(value, Skipped) else value
    if owner.name == "TensorProto":
        _drop_weights(shown)
    return shown


def _drop_weights(tensor: Message) -> None:
    """Leaves a note of what is dropped, which tells it from weights that the model lacks and keeps the dims tied."""
    raw, longest = len(tensor.get("raw_data", ())), max(len(tensor.get(name, ())) for name in LISTS)
    if not _is_weight(tensor, raw or longest) and longest <= 8 * MAX_ELEMENTS:
        return
    entries = len(tensor.get(data_field(DTYPE_BY_NUMBER.get(tensor.get("data_type", 0))), ()))
    for name in ("raw_data", *LISTS):
        tensor.pop(name, None)
    if raw or longest:
        tensor["doc_string"] = (Payload(raw, "bytes") if raw else Payload(entries)).note


def _is_weight(tensor: Message, held: int) -> bool:
    """Elements stay where they may decide a shape, and where they are few and their number is wrong."""
    dtype = DTYPE_BY_NUMBER.get(tensor.get("data_type", 0)) or ""
    size = prod(tensor.get("dims", [])[:MAX_RANK])
    if held > 8 * MAX_ELEMENTS:
        return True
    is_miscounted = dtype in DATA_FIELDS and len(tensor.get(DATA_FIELDS[dtype], ())) not in (0, size)
    return size > (MAX_ELEMENTS if is_integer(dtype) or dtype == "bool" else MAX_FLOATS) and not is_miscounted
