"""Edits to protobuf text that mend a conversion."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from shapelens.dialects.onnx.converter import Edits, Literal, NewNode, Typed
from shapelens.dialects.onnx.model import Reference
from shapelens.dialects.onnx.protobuf.marks import attributes_of
from shapelens.dialects.onnx.protobuf.values import DATA_FIELDS, VALUE_FIELDS
from shapelens.dialects.onnx.types import NUMBER_BY_DTYPE
from shapelens.graph.copies import duplicate
from shapelens.graph.model import Node, Role
from shapelens.graph.proto_marks import strings
from shapelens.shapes.encoding import decoded, from_listed, listed
from shapelens.syntax.proto.literals import quote, quote_bytes, to_bytes, to_int
from shapelens.syntax.proto.writer import Description, Writer
from shapelens.syntax.tree import At, Edit


class ProtobufConverter:
    """Implements converter.FormConverter."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._writer = Writer(text)

    def elements(self, node: Node, dtype: str) -> Sequence[float] | None:
        at = _tensor(node)
        if at is None or dtype not in DATA_FIELDS or at.get("external_data"):
            return None
        if raw := at.get("raw_data"):
            return decoded(dtype, to_bytes(raw.field.raw or ""))
        return from_listed(dtype, [value.field.raw or "" for value in at.all(DATA_FIELDS[dtype])], to_int)

    def set_elements(self, node: Node, old: str, new: str, data: bytes) -> Edits:
        at, writer = _tensor(node), self._writer
        assert at
        edits = writer.set_scalar(at, "data_type", str(NUMBER_BY_DTYPE[new]))
        if raw := at.get("raw_data"):
            return edits + writer.replace_value(raw, quote_bytes(data))
        for index, child in enumerate(child for child in at.children() if child.field.name == DATA_FIELDS[old]):
            edits += writer.remove(child) if index else [Edit(child.place, f"{DATA_FIELDS[new]}: {_list(new, data)}")]
        return edits

    def put_attributes(self, node: Node, attributes: Mapping[str, Typed], replacing: str = "") -> Edits:
        contents = _attributes(attributes)
        if old := attributes_of(node.at).get(replacing):
            return self._writer.replace_message(old, contents[0])
        return self._writer.insert(node.at, {"attribute": contents})

    def set_input(self, node: Node, index: int, name: str) -> Edits:
        return self._writer.replace_value(strings(node.at, "input")[index], quote(name))

    def set_inputs(self, node: Node, kept: int, names: Sequence[str]) -> Edits:
        texts = [at.field.raw or "" for at in node.at.all("input")[:kept]]
        return self._writer.set_values(node.at, "input", [*texts, *map(quote, names)])

    def insert_before(self, node: Node, nodes: Sequence[NewNode]) -> Edits:
        # A new node is laid out as it would be in the place of this one.
        copies = [duplicate(node.at, self._text, self._writer.replace_message(node.at, _node(new))) for new in nodes]
        return [Edit(copies[0].place, "".join(copy.text for copy in copies))]


def _tensor(node: Node) -> At | None:
    if node.role is Role.CONSTANT:
        return node.at
    attribute = attributes_of(node.at).get("value")
    return attribute and attribute.get("t")


def _list(dtype: str, data: bytes) -> str:
    return f"[{', '.join(listed(dtype, data))}]"


def _node(node: NewNode) -> Description:
    names = {"input": [quote(name) for name in node.inputs], "output": quote(node.output)}
    return {**names, "op_type": quote(node.op), "attribute": _attributes(node.attributes)}


def _attributes(attributes: Mapping[str, Typed]) -> list[Description]:
    return [{"name": quote(name), **_value(*each), "type": each.kind.upper()} for name, each in attributes.items()]


def _value(kind: str, value: object) -> Description:
    if isinstance(value, Literal):
        dtype, dims, data = value
        head = {"dims": [str(dim) for dim in dims], "data_type": str(NUMBER_BY_DTYPE[dtype])}
        return {"t": {**head, DATA_FIELDS[dtype]: listed(dtype, data)}}
    if isinstance(value, Reference):
        return {"ref_attr_name": quote(value.name)}
    return {VALUE_FIELDS[kind]: [str(each) for each in value] if isinstance(value, tuple) else str(value)}
