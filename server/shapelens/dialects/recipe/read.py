"""From the fields of a recipe to nodes, records and facts.

Every operand is a record. One with a filler, or a variable, is a constant node as well. A graph's `input` line is an
input node that takes its tensor from the record.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.dialects.recipe.operands import FILLERS, Stated, declared, filled, open_dims
from shapelens.dialects.recipe.schema import SCHEMA
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Graph, Item, Node, Record, Role
from shapelens.shapes.tensor import MAX_RANK
from shapelens.syntax.proto.decode import decode_message
from shapelens.syntax.proto.literals import is_string, string_place, to_text
from shapelens.syntax.spelling import closest
from shapelens.syntax.tree import At

GRAPHS = "graph"  # the key of the facts that hold the subgraphs, in order

_NO_OPTIONS: Mapping[str, Any] = {}


def read_field(at: At, value: Any) -> list[Item]:
    """The items of one field of a graph, given its decoded value."""
    name = at.field.name
    if name in ("input", "output"):
        return [_terminal(one) for one in at.values() if is_string(one.field.raw or "")]
    if name == "version" and isinstance(value, int) and value > 1:
        message = f"The recipe format has only version 1, but this says {value}"
        return [Diagnostic("invalid-value", "error", message, at.value_place, replacement="1")]
    if name not in _READERS or value is None:
        return []
    if at.field.is_list:
        return [item for one, part in zip(at.values(), value, strict=True) for item in _READERS[name](one, part)]
    return _READERS[name](at, value)


def _terminal(at: At) -> Node:
    name = to_text(at.field.raw or "")
    if at.field.name == "input":
        return Node(at, "Input", name, (), (name,), _NO_OPTIONS, role=Role.INPUT)
    return Node(at, "Output", name, (name,), (), _NO_OPTIONS, role=Role.OUTPUT)


def _operand(at: At, operand: Mapping[str, Any]) -> list[Item]:
    name, tensor = operand.get("name"), declared(operand)
    if not name:
        return [Diagnostic("missing-attribute", "warning", "This operand has no name", at.name_place)]
    # Authors write `shape { }` for "not stated" too, and luci skips such nodes (CircleShapeInferenceRule.cpp).
    items: list[Item] = [Record(at, name, tensor, "warning" if tensor.extra is Stated.SCALAR else "error")]
    if "filler" in operand:
        value = filled(tensor, operand["filler"])
        items.append(Node(at, "Constant", name, (), (name,), _NO_OPTIONS, value, Role.CONSTANT, data=value))
        if operand["filler"].get("tag") not in FILLERS:
            items.append(_bad_filler(at, name, operand["filler"].get("tag", "")))
    elif operand.get("is_variable"):
        items.append(Node(at, "Variable", name, (), (name,), _NO_OPTIONS, role=Role.CONSTANT, data=tensor))
    if tensor.shape is None or "shape_signature" in operand:
        items += _shape_faults(at, operand)
    return items


def _bad_filler(at: At, name: str, tag: str) -> Diagnostic:
    written = at.get("filler", "tag")
    place = string_place(written) if written else (at.get("filler") or at).name_place
    message = f'A filler needs the tag "explicit", "constant" or "gaussian", but that of \'{name}\' is "{tag}"'
    return Diagnostic("invalid-value", "error", message, place, name, replacement=closest(tag, FILLERS))


def _shape_faults(at: At, operand: Mapping[str, Any]) -> Iterator[Diagnostic]:
    name, dims, signature = operand["name"], operand.get("shape", {}).get("dim", ()), open_dims(operand)
    if len(dims) > MAX_RANK:
        message = f"'{name}' has rank {len(dims)}, but the limit is {MAX_RANK}"
        yield Diagnostic("limit-exceeded", "error", message, (at.get("shape") or at).name_place, name)
    elif signature and (
        len(signature) != len(dims) or any(sign not in (-1, dim) for sign, dim in zip(signature, dims, strict=True))
    ):
        message = f"The shape_signature of '{name}' should repeat its shape, with -1 for each open dim"
        yield Diagnostic("invalid-value", "warning", message, (at.get("shape_signature") or at).name_place, name)


def _operation(at: At, operation: Mapping[str, Any]) -> list[Item]:
    custom = operation.get("custom_code")
    op = custom or operation.get("type", "")
    outputs = operation.get("output", ())
    wanted = OPERATORS[op].options if op in OPERATORS else None
    written = next((field for field in at.field.children if field.name == wanted), None) if wanted else None
    node = Node(
        at,
        op,
        "",
        operation.get("input", ()),
        outputs,
        operation.get(wanted, _NO_OPTIONS) if wanted else _NO_OPTIONS,
        signature=(op, custom, written, operation.get("version"), len(outputs)),
        calls=(GRAPHS,) if op in ("If", "While") else (),
        data=operation,
    )
    if "" in outputs:
        node.signature = None
    return [node, *_misplaced_options(node, wanted)] if wanted and written is None else [node]


def _misplaced_options(node: Node, wanted: str) -> Iterator[Diagnostic]:
    for child in node.at.children():
        if child.field.name.endswith("_options") and node.data.get(child.field.name):
            message = f"{node.op} reads {wanted}, so {child.field.name} has no effect"
            yield Diagnostic("unknown-attribute", "warning", message, child.name_place, node.label, replacement=wanted)
            return


def _graph(at: At, graph: Mapping[str, Any]) -> list[Item]:
    items: list[Item] = []
    for child in at.children():
        if child.field.name in ("input", "output"):
            items += read_field(child, None)
        elif child.field.name in ("operand", "operation"):
            kind = SCHEMA.message("Graph").inner(child.field.name)
            for one in child.values():
                if one.field.raw is None:
                    items += _READERS[child.field.name](one, decode_message(one.field, kind)[0])
    members = [item for item in items if isinstance(item, Node | Record)]
    parameters = [item for item in members if isinstance(item, Node) and item.role is Role.INPUT]
    fact = Fact(at, GRAPHS, Graph(at, graph.get("name") or "graph", members, parameters))
    return [fact, *(item for item in items if isinstance(item, Diagnostic))]


def _signature(at: At, signature: Mapping[str, Any]) -> list[Item]:
    return [Fact(at, "signature_def", signature)]


_READERS = {"operand": _operand, "operation": _operation, "graph": _graph, "signature_def": _signature}
