"""Types, tensors and attributes, from decoded messages."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from shapelens.dialects.onnx.model import Attribute, Reference, Stored, listed_elements, stored
from shapelens.dialects.onnx.payload import UNCOUNTED, Payload, external, left_out
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER, declared_dim, map_of, optional_of, sequence_of
from shapelens.shapes.dtypes import unpack
from shapelens.shapes.tensor import UNKNOWN, Element, Tensor
from shapelens.syntax.proto.decode import INVALID

Message: TypeAlias = Mapping[str, Any]

# The field that holds each kind of attribute.
VALUE_FIELDS = {
    **{"float": "f", "int": "i", "string": "s", "tensor": "t", "graph": "g", "type_proto": "tp"},
    **{kind: kind for kind in ("sparse_tensor", "floats", "ints", "strings", "tensors", "graphs")},
    **{kind: kind for kind in ("sparse_tensors", "type_protos")},
}
# The field that holds each element type, one element an entry.
DATA_FIELDS = {
    **dict.fromkeys(("bool", "int8", "uint8", "int16", "uint16", "int32", "float16", "bfloat16"), "int32_data"),
    **{"float32": "float_data", "float64": "double_data", "int64": "int64_data", "string": "string_data"},
    **dict.fromkeys(("uint32", "uint64"), "uint64_data"),
}
_COMPLEX_FIELDS = {"complex64": "float_data", "complex128": "double_data"}
_PAYLOADS = frozenset(DATA_FIELDS.values())
_KINDS = {field: kind for kind, field in VALUE_FIELDS.items()}


def read_type(message: Message | None) -> Tensor:
    if not message:
        return UNKNOWN
    tensor = message.get("tensor_type", message.get("sparse_tensor_type"))
    if tensor is not None:
        dims = tensor["shape"].get("dim", ()) if "shape" in tensor else None
        shape = None if dims is None else tuple([declared_dim(d.get("dim_value", d.get("dim_param"))) for d in dims])
        return Tensor(DTYPE_BY_NUMBER.get(tensor.get("elem_type")), shape)
    if "sequence_type" in message:
        return sequence_of(read_type(message["sequence_type"].get("elem_type")))
    if "optional_type" in message:
        return optional_of(read_type(message["optional_type"].get("elem_type")))
    if "map_type" in message:
        entry = message["map_type"]
        return map_of(DTYPE_BY_NUMBER.get(entry.get("key_type")), read_type(entry.get("value_type")))
    return Tensor("opaque") if "opaque_type" in message else UNKNOWN


def read_tensor(message: Message) -> Stored:
    dtype = DTYPE_BY_NUMBER.get(message.get("data_type", 0))
    payload = _payload(message, dtype)
    if INVALID in message and "dims" in message[INVALID]:
        return Stored(Tensor(dtype), payload)
    return stored(dtype, message.get("dims", ()), payload, lambda: _elements(message, dtype))


def data_field(dtype: str | None) -> str:
    """The list that holds this type, whether or not an entry is one element."""
    return DATA_FIELDS.get(dtype or "") or _COMPLEX_FIELDS.get(dtype or "", "int32_data")


def _payload(message: Message, dtype: str | None) -> Payload | None:
    if message.get("data_location") == "EXTERNAL":
        return external({entry.get("key", ""): entry.get("value", "") for entry in message.get("external_data", ())})
    if "segment" in message or not _PAYLOADS.isdisjoint(message.get(INVALID, ())):
        return UNCOUNTED
    if (raw := message.get("raw_data")) and raw.size:
        return Payload(raw.size, "bytes")
    if any(map(message.get, _PAYLOADS)):
        return Payload(len(message.get(data_field(dtype), ())))  # 0 if they are in the field of another type
    return left_out(message["doc_string"]) if "doc_string" in message else None


def _elements(message: Message, dtype: str | None) -> Iterable[Element] | None:
    if message.get("data_location") == "EXTERNAL":
        return None
    if (raw := message.get("raw_data")) and raw.size:
        return unpack(dtype, raw.data)
    entries = message.get(DATA_FIELDS.get(dtype or "", ""))
    return listed_elements(dtype, entries) if entries else None


def read_sparse(message: Message) -> Stored:
    dtype = DTYPE_BY_NUMBER.get(message.get("values", {}).get("data_type"))
    return Stored(Tensor(dtype, tuple(message.get("dims", ()))), UNCOUNTED)


_READERS: dict[str, Callable[[Any], Any]] = {
    "string": lambda value: value.text,
    "tensor": read_tensor,
    "sparse_tensor": read_sparse,
    "type_proto": read_type,
}
_UNSET = {"int": 0, "float": 0.0, "string": ""}


def read_attribute(message: Message) -> Attribute:
    """A graph is left as its message, for the reader that knows where it is written."""
    kind = message.get("type", "UNDEFINED").lower()
    if message.get("ref_attr_name"):
        return Attribute(kind if kind in VALUE_FIELDS else "", Reference(message["ref_attr_name"]))
    written = [field for field, value in message.items() if field in _KINDS and value != []]
    if kind not in VALUE_FIELDS:
        kind = _KINDS[written[0]] if written else ""
        fault = f"needs 'type: {kind.upper()}'" if kind else "needs a type and a value"
        return Attribute(kind, _value(kind, message) if kind else None, fault)
    stray = next((field for field in written if field != VALUE_FIELDS[kind]), None)
    fault = f"has type {kind.upper()}, so its value belongs in '{VALUE_FIELDS[kind]}', not '{stray}'" if stray else ""
    value = _value(kind, message)
    return Attribute(kind, value, fault or ("needs a value" if value is None else ""))


def _value(kind: str, message: Message) -> Any:
    value, read = message.get(VALUE_FIELDS[kind]), _READERS.get(kind.removesuffix("s"))
    if kind.endswith("s"):
        return tuple(map(read, value or ()) if read else value or ())
    return _UNSET.get(kind) if value is None else read(value) if read else value
