"""The edits that each form must be able to make to mend a conversion."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from shapelens.dialects.onnx.model import Reference, Stored
from shapelens.graph.model import Node, Role
from shapelens.syntax.tree import Edit


class Literal(NamedTuple):
    """A tensor to write, with its elements as little-endian bytes."""

    dtype: str
    dims: tuple[int, ...]
    data: bytes


class Typed(NamedTuple):
    """An attribute to write."""

    kind: str
    value: int | float | tuple[int, ...] | tuple[float, ...] | Literal | Reference


class NewNode(NamedTuple):
    op: str
    inputs: tuple[str, ...]
    output: str
    attributes: Mapping[str, Typed]


def new_constant(name: str, value: Literal) -> NewNode:
    return NewNode("Constant", (), name, {"value": Typed("tensor", value)})


Edits: TypeAlias = Sequence[Edit]


def stored_in(node: Node) -> Stored | None:
    """The tensor that is written in an initializer, or as a node's `value`."""
    value = node.data[0] if node.role is Role.CONSTANT else node.attrs.get("value")
    return value if isinstance(value, Stored) else None


class FormConverter(Protocol):
    """Made from the text of the node's block, which has no syntax errors."""

    def elements(self, node: Node, dtype: str) -> Sequence[float] | None:
        """All that the node's stored tensor holds; None if they are not in the text."""

    def set_elements(self, node: Node, old: str, new: str, data: bytes) -> Edits:
        """Gives a stored tensor, whose `elements` could be read, another type."""

    def put_attributes(self, node: Node, attributes: Mapping[str, Typed], replacing: str = "") -> Edits:
        """Adds attributes, or writes them in the place of one."""

    def set_input(self, node: Node, index: int, name: str) -> Edits: ...

    def set_inputs(self, node: Node, kept: int, names: Sequence[str]) -> Edits:
        """Writes these names in place of all inputs past the first `kept`, which are at least one."""

    def insert_before(self, node: Node, nodes: Sequence[NewNode]) -> Edits: ...
