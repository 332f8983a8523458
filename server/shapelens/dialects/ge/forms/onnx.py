"""`ge_onnx`: ONNX's fields, with each part of each desc as an attribute such as `output_desc_shape:0`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from shapelens.dialects.ge import dtypes
from shapelens.dialects.ge.descs import UNKNOWN_RANK, Desc, shape_from
from shapelens.dialects.ge.forms.form import DescChange, End, Form, Value, each
from shapelens.dialects.ge.nodes import PARENT_INDEX, Constant, Written, build_node, mention, split_edge, subgraph
from shapelens.dialects.ge.schema import ONNX
from shapelens.graph.model import Fact, Item, Node, Record
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.proto.decode import INVALID, decode_message
from shapelens.syntax.proto.literals import quote, quote_bytes
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import At, Edit

Attributes = Mapping[str, Any]

_MOST_PORTS = 1024  # of a node whose descs are left out
_ELEMENT_WORDS = "float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32 uint64"
_ELEMENT_TYPES = dict(enumerate(_ELEMENT_WORDS.split(), 1))
_ZEROS = {"INT": 0, "FLOAT": 0.0, "STRING": "", "INTS": (), "FLOATS": (), "STRINGS": ()}
_FIELDS = {"INT": "i", "STRING": "s", "INTS": "ints"}


def _value(attribute: Mapping[str, Any] | Constant | None) -> Any:
    """The printer leaves out a zero, so a type alone stands for one."""
    if attribute is None or isinstance(attribute, Constant):
        return attribute
    if INVALID in attribute:
        return None
    if "s" in attribute:
        return attribute["s"].text
    if "ints" in attribute or "floats" in attribute:
        return tuple(attribute.get("ints") or attribute.get("floats", ()))
    if "strings" in attribute:
        return tuple([string.text for string in attribute["strings"]])
    return attribute.get("i", attribute.get("f", _ZEROS.get(attribute.get("type", ""))))


def _text(attributes: Attributes, name: str) -> str:
    attribute = attributes.get(name)
    return attribute["s"].text if attribute and "s" in attribute else ""


def _dims(attributes: Attributes, name: str) -> tuple[int, ...]:
    attribute = attributes.get(name)
    return () if not attribute else UNKNOWN_RANK if INVALID in attribute else tuple(attribute.get("ints", ()))


def _desc(attributes: Attributes, prefix: str, suffix: str) -> Desc:
    index = _value(attributes.get(f"{prefix}attr_{PARENT_INDEX}{suffix}"))
    return Desc(
        dtypes.BY_NAME.get(_text(attributes, f"{prefix}dtype{suffix}")),
        _dims(attributes, f"{prefix}shape{suffix}"),
        _text(attributes, f"{prefix}layout{suffix}"),
        dtypes.BY_NAME.get(_text(attributes, f"{prefix}origin_dtype{suffix}")),
        _dims(attributes, f"{prefix}origin_shape{suffix}"),
        _text(attributes, f"{prefix}origin_layout{suffix}"),
        parent_index=index if isinstance(index, int) else None,
    )


def _json_desc(text: str) -> Desc:
    """On a side with 20 ports or more, each desc is one JSON object (ge_ir_utils.cc)."""
    import json

    try:
        parts = json.loads(text)
        index = re.fullmatch(r"i: (\d{1,9})\s*", parts.get(PARENT_INDEX, ""))
        return Desc(
            dtypes.BY_NAME.get(parts.get("dtype")),
            tuple(map(int, parts.get("shape") or ())),
            str(parts.get("layout", "")),
            dtypes.BY_NAME.get(parts.get("origin_dtype")),
            tuple(map(int, parts.get("origin_shape") or ())),
            str(parts.get("origin_layout", "")),
            parent_index=int(index[1]) if index else None,
        )
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return Desc(dims=UNKNOWN_RANK)


def _descs(attributes: Attributes, end: End) -> list[Desc]:
    descs: list[Desc] = []
    prefix = f"{end}_desc_"
    count = _value(attributes.get(f"{prefix}nums"))
    for port in range(len(attributes)):
        if f"{prefix}{port}" in attributes:
            descs.append(_json_desc(_text(attributes, f"{prefix}{port}")))
        elif f"{prefix}dtype:{port}" in attributes or f"{prefix}shape:{port}" in attributes:
            descs.append(_desc(attributes, prefix, f":{port}"))
        elif isinstance(count, int) and port < count:
            descs.append(Desc(dims=UNKNOWN_RANK))
        else:
            break
    return descs


def _read_node(at: At, node: Mapping[str, Any]) -> Node:
    attributes: dict[str, Any] = {attribute.get("name", ""): attribute for attribute in node.get("attribute", ())}
    if "value_desc_dtype" in attributes:
        data = attributes.get("value_data", {}).get("s")
        attributes["value"] = Constant(_desc(attributes, "value_desc_", ""), data)
    op = node.get("op_type", "").removeprefix(OnnxForm.op_prefix)
    outputs = _descs(attributes, "output")
    if not outputs and op != "Data":
        ports = max((split_edge(edge)[1] + 1 for edge in node.get("output", ())), default=0)
        outputs = [Desc()] * min(ports, _MOST_PORTS)
    inputs, edges = _descs(attributes, "input"), node.get("input", ())
    return build_node(Written(at, op, node.get("name", ""), edges, attributes, _value, inputs, outputs, lossy=True))


def _read_value(at: At, value: Mapping[str, Any]) -> Record:
    """A graph's input is the only shape that a dump without attributes keeps."""
    name, tensor = value.get("name", ""), value.get("type", {}).get("tensor_type", {})
    if at.field.name == "output":
        return mention(at, name)
    dims = [dim.get("dim_value", -1) for dim in tensor.get("shape", {}).get("dim", ())]
    return Record(at, name, Tensor(_ELEMENT_TYPES.get(tensor.get("elem_type")), shape_from(dims) if dims else None))


def _graph_members(graph: At) -> Iterator[Node | Record]:
    for at in (*graph.all("node"), *graph.all("input"), *graph.all("output")):
        if at.field.raw is None:
            value = decode_message(at.field, ONNX.message("Graph").inner(at.field.name))[0]
            if at.field.name != "node":
                yield _read_value(at, value)
            elif value.get("op_type") != "subgraph":
                yield _read_node(at, value)


def _read_subgraph(at: At, node: Mapping[str, Any]) -> Fact:
    graphs = [graph for attribute in at.all("attribute") for graph in attribute.all("g")]
    return subgraph(at, node.get("name", ""), (member for graph in graphs for member in _graph_members(graph)))


class OnnxForm(Form):
    graph_path = ("graph",)
    node_field = "node"
    op_field = "op_type"
    op_prefix = "ge:"
    entry_field = "attribute"
    key_field = "name"

    def __init__(self) -> None:
        self.syntax = ProtoSyntax(ONNX.message("Model"), [self.graph_path], ["node", "input", "output"])

    def read(self, at: At, value: Any) -> list[Item]:
        if at.field.name == "node":
            return [
                _read_subgraph(place, node) if node.get("op_type") == "subgraph" else _read_node(place, node)
                for place, node in each(at, value)
            ]
        return [_read_value(*pair) for pair in each(at, value)] if at.field.name in ("input", "output") else []

    def entry_value(self, entry: Any) -> Any:
        return _value(entry)

    def shape_at(self, node: Node, port: int) -> At | None:
        entries = dict(self.entries(node.at))
        part = "origin_shape" if node.data.outputs[port].internal else "shape"
        return entries.get(f"output_desc_{part}:{port}") or entries.get(f"output_desc_{port}")

    def set_attribute(self, node: Node, writer: Writer, name: str, value: Value) -> list[Edit] | None:
        if isinstance(value, tuple):
            rows = any(isinstance(row, tuple) for row in value)
            return None if rows else self._set(node, writer, name, "INTS", [str(number) for number in value])
        if isinstance(value, str):
            return self._set(node, writer, name, "STRING", [quote(value)])
        return self._set(node, writer, name, "INT", [str(int(value))] if value else [])

    def set_desc(self, node: Node, writer: Writer, end: End, port: int, change: DescChange) -> list[Edit] | None:
        entries = dict(self.entries(node.at))
        if f"{end}_desc_dtype:{port}" not in entries and f"{end}_desc_shape:{port}" not in entries:
            return None
        dtype = dtypes.STRING_NAMES.get(change.dtype or "")
        desc = (node.data.inputs if end == "input" else node.data.outputs)[port : port + 1] or [Desc()]
        parts = {
            "dtype": dtype,
            "shape": change.dims,
            "layout": change.layout,
            "origin_dtype": dtype if desc[0].origin_dtype else None,
            "origin_shape": change.origin_dims,
            "origin_layout": change.layout,
        }
        edits: list[Edit] = []
        for part, value in parts.items():
            name = f"{end}_desc_{part}:{port}"
            if value is not None and (name in entries or not part.startswith("origin")):
                edits += self.set_attribute(node, writer, name, value) or ()
        return edits

    def set_constant(self, node: Node, writer: Writer, dims: tuple[int, ...], data: bytes | None) -> list[Edit] | None:
        edits = []
        if dims != node.attrs["value"].desc.dims:
            edits += self._set(node, writer, "value_desc_shape", "INTS", [str(dim) for dim in dims])
        return edits if data is None else edits + self._set(node, writer, "value_data", "STRING", [quote_bytes(data)])

    def _set(self, node: Node, writer: Writer, name: str, kind: str, texts: list[str]) -> list[Edit]:
        entry, field = self.entry(node.at, name), _FIELDS[kind]
        content = {"name": quote(name), field: texts, "type": kind}
        if entry is None:
            earlier = [at for key, at in self.entries(node.at) if key < name]
            return writer.insert(node.at, {"attribute": content}, after=earlier[-1] if earlier else None)
        if any(child.field.name not in content for child in entry.children()):
            return writer.replace_message(entry, content)
        if entry.get(field):
            return writer.set_values(entry, field, texts)
        return writer.insert(entry, {field: texts}, after=entry.get("name"))
