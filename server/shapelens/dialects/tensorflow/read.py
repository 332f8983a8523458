"""From blocks to nodes and facts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.attributes import Message, entries, shape_of
from shapelens.dialects.tensorflow.facts import OPENCV, OPENCV_OPERATORS, callers_key, function_key
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Item, Node, Record, Role
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.proto.decode import INVALID
from shapelens.syntax.tree import At

RECORDS = "_output_shapes"

_ROLES = {"Placeholder": Role.INPUT, "PlaceholderV2": Role.INPUT, "Const": Role.CONSTANT}
_FEEDBACK = ("NextIteration", "RefNextIteration")

is_name = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_./>-]*").fullmatch


def split_port(reference: str) -> tuple[str, int]:
    name, colon, port = reference.rpartition(":")
    if colon and name and port.isascii() and port.isdigit() and len(port) < 10:
        return name, int(port)
    return reference, 0


def read_node(at: At, message: Message) -> Node:
    """A node whose inputs are split as in the main graph."""
    name, op = message.get("name", ""), message.get("op", "")
    inputs, ports, controls = [], [], []
    for reference in message.get("input", ()):
        if reference[:1] == "^":
            controls.append(reference[1:])
        else:
            source, port = split_port(reference) if ":" in reference else (reference, 0)
            inputs.append(source)
            ports.append(port)
    attrs = entries(message)
    signature = (op, *[child for child in at.field.children if child.name == "attr"])
    node = Node(at, op, name, inputs, (name,), attrs, signature, _ROLES.get(op, Role.OPERATOR), ports, tuple(controls))
    node.feedback = op in _FEEDBACK
    if RECORDS in attrs:
        node.records = [
            Record(at, f"{name}:{port}" if port else name, Tensor(None, shape_of(shape)))
            for port, shape in enumerate(attrs[RECORDS].get("list", {}).get("shape", ()))
        ]
    if callees := _callees(node):
        node.calls = tuple(map(function_key, callees))
    return node


def _callees(node: Node) -> list[str]:
    names = [node.op] if opdefs.lookup(node.op) is None else []
    for value in node.attrs.values():
        if "func" in value:
            names.append(value["func"].get("name", ""))
        elif "list" in value and "func" in value["list"]:
            names += [func.get("name", "") for func in value["list"]["func"]]
    return names


def call_facts(node: Node, caller: str) -> list[Fact]:
    return [Fact(node.at, callers_key(name), caller) for name in _callees(node)]


def main_node(at: At, message: Message) -> Sequence[Item]:
    node = read_node(at, message)
    items: list[Item] = [node]
    if node.calls:
        items += call_facts(node, "")
        if node.op in OPENCV_OPERATORS:
            items.append(Fact(at, OPENCV, OPENCV_OPERATORS[node.op]))
    if not at.block.parse_errors and (node.controls or not (node.op and is_name(node.name) and all(node.inputs))):
        items += _faults(node, message)
    return items


def _faults(node: Node, message: Message) -> Iterator[Diagnostic]:
    at, label = node.at, node.name or None
    for field in ("name", "op"):
        if not message.get(field) and field not in message.get(INVALID, ()):
            yield Diagnostic("invalid-graph", "error", f"A node needs its '{field}'", at.name_place, label)
    written = at.get("name")
    if written and node.name and not is_name(node.name):
        if node.name[0] == "_" and is_name("a" + node.name):
            text = "A name that starts with '_' is TensorFlow's own: it writes such nodes, but does not import them"
            yield Diagnostic("invalid-graph", "warning", text, written.value_place, label)
        else:
            text = "A node's name needs a letter, a digit or '.' first, and then only these and _ - / >"
            yield Diagnostic("invalid-graph", "error", text, written.value_place, label)
    waits = False
    for reference, written in zip(message.get("input", ()), at.all("input"), strict=False):
        if reference in ("", "^"):
            yield Diagnostic("invalid-input", "error", "An input needs a node's name", written.place, label)
        elif waits and reference[0] != "^":
            text = f"Control inputs must come last, but '{reference}' follows one"
            yield Diagnostic("invalid-input", "error", text, written.place, label)
            return
        waits = waits or reference[:1] == "^"
