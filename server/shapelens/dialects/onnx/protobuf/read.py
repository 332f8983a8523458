"""From a decoded block to nodes, records and facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from shapelens.dialects.onnx import model
from shapelens.dialects.onnx.model import Attribute, Function, Operation, Opsets
from shapelens.dialects.onnx.protobuf.values import Message, read_attribute, read_sparse, read_tensor, read_type
from shapelens.graph.model import Fact, Graph, Node, Operators, Record, Role
from shapelens.shapes.tensor import UNKNOWN
from shapelens.syntax.proto.decode import INVALID, decoded_messages
from shapelens.syntax.tree import At

UNREADABLE_IR_VERSION = 1 << 16  # its own error is enough


def read_field(at: At, value: Any) -> Sequence[Node | Record | Fact]:
    """One value of a field of the model or of its main graph."""
    name = at.field.name
    if name == "ir_version":
        return (Fact(at, model.IR_VERSION, UNREADABLE_IR_VERSION if value is None else value),)
    if not isinstance(value, dict):
        return ()
    if name == "opset_import":
        return (Fact(at, model.opset_key(value.get("domain", "")), _version(value)),)
    if name == "functions":
        return (_function(at, value),)
    if name == "input":
        node = _input(at, value)
        return node, model.input_fact(node)
    return _members(at, value, None, main=True)


def _version(opset: Message) -> int:
    """Negative if it cannot be read."""
    return -1 if INVALID in opset else int(opset.get("version", 0))


def read_node(at: At, message: Message, opsets: Opsets = None) -> Node:
    get = message.get
    outputs, attributes = get("output", ()), _attributes(at, "attribute", get("attribute", ()), opsets)
    operation = Operation(get("op_type", ""), get("domain", ""), attributes, outputs, get("overload", ""), opsets)
    return model.operator_node(at, get("name", ""), get("input", ()), outputs, operation)


def _attributes(at: At, field: str, messages: Sequence[Message], opsets: Opsets) -> Iterator[tuple[str, Attribute]]:
    for index, message in enumerate(messages):
        name, attribute = message.get("name", ""), read_attribute(message)
        if isinstance(attribute.value, dict):
            place = _messages(at, field)[index].get("g") or at
            attribute = attribute._replace(value=_subgraph(place, attribute.value, name, opsets))
        elif attribute.kind == "graphs":
            attribute = attribute._replace(value=())  # no standard operator has a list of graphs
        yield name, attribute


def _messages(at: At, field: str) -> list[At]:
    """Where the decoded values of a repeated message field are written."""
    return [value for value in at.all(field) if value.field.raw is None]


def _input(at: At, message: Message) -> Node:
    return model.input_node(at, message.get("name", ""), read_type(message.get("type")))


def _members(at: At, message: Message, opsets: Opsets, *, main: bool = False) -> Sequence[Node | Record]:
    field, name = at.field.name, message.get("name", "")
    if field == "node":
        return (read_node(at, message, opsets),)
    if field == "initializer":
        return (model.constant_node(at, name, read_tensor(message), main),)
    if field == "sparse_initializer":
        return (model.constant_node(at, message.get("values", {}).get("name", ""), read_sparse(message), False),)
    if field == "input":
        return (_input(at, message),)
    if field not in ("output", "value_info"):
        return ()
    record = Record(at, name, read_type(message.get("type")))
    return (model.output_node(at, name), record) if field == "output" else (record,)


def _contents(at: At, message: Message, fields: Sequence[str], opsets: Opsets) -> list[Node | Record]:
    return [
        item
        for field in fields
        if field not in message.get(INVALID, ())
        for place, value in zip(_messages(at, field), message.get(field, ()), strict=False)
        for item in _members(place, value, opsets)
    ]


def _subgraph(at: At, message: Message, attribute: str, opsets: Opsets) -> Graph:
    before = _contents(at, message, ("input", "initializer", "sparse_initializer"), opsets)
    after = _contents(at, message, ("value_info", "output"), opsets)
    items = [*before, *_contents(at, message, ("node",), opsets), *after]
    parameters = [item for item in items if isinstance(item, Node) and item.role is Role.INPUT]
    operators = _operators(len(before), len(after), opsets)
    return Graph(at, message.get("name") or attribute, items, parameters, closure=True, operators=operators)


def _operators(before: int, after: int, opsets: Opsets) -> Operators:
    def read(_: Sequence[Node], places: Sequence[At]) -> list[Node] | None:
        messages = decoded_messages([at.field for at in places], "node")
        return None if messages is None else [read_node(*pair, opsets) for pair in zip(places, messages, strict=True)]

    return Operators(before, after, read)


def _function(at: At, message: Message) -> Fact:
    imports = message.get("opset_import", ())
    opsets = {model.canonical(entry.get("domain", "")): _version(entry) for entry in imports}
    inputs, outputs = (zip(at.all(field), message.get(field, ()), strict=False) for field in ("input", "output"))
    parameters = [model.input_node(place, name, UNKNOWN) for place, name in inputs]
    results = [model.output_node(place, name) for place, name in outputs]
    after = [*_contents(at, message, ("value_info",), opsets), *results]
    items = [*parameters, *_contents(at, message, ("node",), opsets), *after]
    defaults = _attributes(at, "attribute_proto", message.get("attribute_proto", ()), opsets)
    function = Function({**dict.fromkeys(message.get("attribute", ())), **dict(defaults)})
    name = message.get("name", "")
    key = model.function_key(message.get("domain", ""), name, message.get("overload", ""))
    # A graph that is an attribute's default is not among the items, so an edit would not move it.
    has_graph = any(default and isinstance(default.value, Graph) for default in function.attributes.values())
    operators = None if has_graph else _operators(len(parameters), len(after), opsets)
    return Fact(at, key, Graph(at, name, items, parameters, data=function, operators=operators))
