"""Types, tensors and attributes, from their fields."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from shapelens.dialects.onnx.model import Attribute, Reference, Stored, listed_elements, stored
from shapelens.dialects.onnx.payload import UNCOUNTED, Payload, external
from shapelens.dialects.onnx.types import DTYPE_BY_NAME, declared_dim, map_of, optional_of, sequence_of
from shapelens.shapes.dims import Dim
from shapelens.shapes.dtypes import BITS, integer_range, round_float
from shapelens.shapes.tensor import UNKNOWN, Element, Tensor
from shapelens.syntax.onnx.tokens import unquote
from shapelens.syntax.tree import Field

_REMARK = re.compile(r'("(?:[^"\\]++|\\[\s\S])*+")|(?:#|//)[^\r\n]*+')
_KINDS = {"type": "type_proto", "reference": "", "unreadable": ""}
_LEAST, _MOST = integer_range("int64")


def part(field: Field | None, name: str) -> Field | None:
    return next((child for child in field.children if child.name == name), None) if field else None


def text_of(field: Field | None, name: str) -> str:
    child = part(field, name)
    return unquote(child.raw) if child else ""


def read_type(field: Field | None) -> Tensor:
    if field is None:
        return UNKNOWN
    if field.decoded is None:
        field.decoded = _type(field)
    tensor: Tensor = field.decoded
    return tensor


def _type(field: Field) -> Tensor:
    word, dims = text_of(field, "element"), part(field, "dims")
    inner = read_type(part(field, "type"))
    match word:
        case "seq":
            return sequence_of(inner)
        case "optional":
            return optional_of(inner)
        case "map":
            return map_of(DTYPE_BY_NAME.get(text_of(field, "key")), inner)
        case "sparse_tensor" | "opaque":
            return inner
    # `float` is a scalar, and `float[]` has an unknown rank.
    return Tensor(DTYPE_BY_NAME.get(word), tuple(map(_dim, dims.children)) or None if dims else ())


def _dim(field: Field) -> Dim:
    if field.name == "int":
        return declared_dim(int(field.raw or ""))
    return declared_dim(unquote(field.raw)) if field.name == "symbol" else None


def read_tensor(field: Field) -> Stored:
    """An initializer, or the value of an attribute."""
    declared, elements = part(field, "type"), part(field, "elements")
    tensor, dims = read_type(declared), part(declared, "dims")
    sizes = [int(dim.raw or "") for dim in dims.children if dim.name == "int"] if dims else []
    if len(sizes) != tensor.rank:
        return Stored(tensor, UNCOUNTED)
    if pairs := part(field, "pairs"):
        entries = ([unquote(each.raw) for each in pair.children] for pair in pairs.children)
        where = {pair[0]: pair[1] for pair in entries if len(pair) == 2}
        return stored(tensor.dtype, sizes, external(where), lambda: None)
    dtype, raw = tensor.dtype, (elements.raw or "").strip("{}") if elements else ""
    if '"' in raw or "#" in raw or "/" in raw:
        raw = _REMARK.sub(lambda match: "0" if match[1] else "", raw)
    # Narrow elements are packed, and a complex one is two numbers.
    one_each = dtype is not None and BITS.get(dtype, 8) >= 8 and not dtype.startswith(("complex", "float6_"))
    payload = (Payload(raw.count(",") + 1) if one_each else UNCOUNTED) if raw.strip() else None
    return stored(dtype, sizes, payload, lambda: _elements(dtype, raw))


def _elements(dtype: str | None, raw: str) -> Iterable[Element] | None:
    if dtype == "string":
        return None
    read = float if dtype in ("float32", "float64") else int
    return listed_elements(dtype, [read(entry) for entry in raw.replace("\ufeff", "").split(",")])


def value_of(attribute: Field) -> Field | None:
    last = attribute.children[-1]
    return None if last.name in ("name", "kind") else last


def read_attribute(attribute: Field) -> Attribute:
    """A graph is left as its field, for the reader that knows where it is written."""
    stated, value = text_of(attribute, "kind"), value_of(attribute)
    if value is None or value.name == "unreadable":
        return Attribute(stated, None, "needs a value")
    if value.name == "reference":
        return Attribute(stated, Reference(text_of(value, "name")))
    if not value.is_list:
        return _single(value, stated)
    if not value.children:
        fault = "" if stated.endswith("s") else "is an empty list, so it needs a type such as ': ints'"
        return Attribute(stated, (), fault)
    # With no type, the first element gives it.
    kind = stated.removesuffix("s") or _kind(value.children[0])
    elements = [_single(element, kind) for element in value.children]
    fault = next((element.fault for element in elements if element.fault), "")
    kept = () if kind == "graph" else tuple([element.value for element in elements])  # no operator has a list of graphs
    return Attribute(kind + "s", kept, fault)


def _kind(value: Field) -> str:
    return _KINDS.get(value.name, value.name)


def _single(field: Field, stated: str) -> Attribute:
    kind = "float" if (field.name, stated) == ("int", "float") else _kind(field)
    value = _value(field, kind)
    if not kind or stated not in ("", kind):
        return Attribute(stated, None, f"has type {stated.upper()}, but holds a value of type {kind.upper()}")
    return Attribute(kind, value, "does not fit in 64 bits" if kind == "int" and not _LEAST <= value <= _MOST else "")


def _value(field: Field, kind: str) -> Any:
    match kind:
        case "int":
            return int(field.raw or "")
        case "float":
            return round_float("float32", float(field.raw or ""))
        case "string":
            return unquote(field.raw)
        case "tensor":
            return read_tensor(field)
        case "type_proto":
            return read_type(field)
    return field
