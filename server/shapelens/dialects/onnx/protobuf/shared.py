"""The fast path for nodes. Most differ from an earlier one in their names alone, and share its operation."""

from __future__ import annotations

from collections.abc import Hashable

from shapelens.dialects.onnx.model import Operation, operator_node
from shapelens.graph.model import Node
from shapelens.syntax.tree import At, Field

_MOST_SHARED = 4096
_LARGEST_SHARED = 4096  # characters of a node
_DECISIVE = ("op_type", "domain", "overload", "attribute")

_operations: dict[Hashable, Operation] = {}


def familiar_node(at: At) -> Node | None:
    """The node, without decoding it, if its names are plain and all else has been read before."""
    inputs, outputs, name = [], [], None
    rest: list[Field] = []
    for child in at.field.children:
        field, raw = child.name, child.raw
        if field in _DECISIVE:
            rest.append(child)
        elif not raw or raw[0] != '"' or raw.find('"', 1) != len(raw) - 1 or "\\" in raw:
            return None
        elif field == "input":
            inputs.append(raw[1:-1])
        elif field == "output" and raw != '""':
            outputs.append(raw[1:-1])
        elif field == "name" and name is None:
            name = raw[1:-1]
        else:
            return None
    operation = _operations.get((len(outputs), *rest))
    return operator_node(at, name or "", inputs, outputs, operation) if operation else None


def share(node: Node) -> Node:
    """Remembers the operation of a node that has no fault, or gives the node an equal one from before."""
    if node.bodies or node.at.field.size > _LARGEST_SHARED or "" in node.outputs:
        return node
    if len(_operations) > _MOST_SHARED:
        _operations.clear()
    # The parser gives equal text one Field, so identity is enough.
    key = (len(node.outputs), *(child for child in node.at.field.children if child.name in _DECISIVE))
    return operator_node(node.at, node.name, node.inputs, node.outputs, _operations.setdefault(key, node.data))
