"""The edits that each form must be able to make."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias

from shapelens.graph.model import Node, Record
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit

Value: TypeAlias = int | str | tuple[int, ...] | tuple[float, ...]


class FormWriter(Protocol):
    """Made from the text of the item's block. It changes only what differs, and gives None for what it cannot say."""

    def set_attributes(self, node: Node, changes: Mapping[str, Value | None]) -> Sequence[Edit] | None:
        """Changes or adds attributes of an operator, and removes those whose value is None."""

    def set_constant(self, node: Node, dims: Sequence[int], values: Sequence[float] | None) -> Sequence[Edit] | None:
        """Rewrites an initializer or the value of a Constant. With no `values`, its payload stays as it is."""

    def set_type(self, item: Node | Record, tensor: Tensor) -> Sequence[Edit] | None:
        """Makes a graph input or a record state this element type and shape. What is unknown stays as written."""

    def words(self, name: str, value: Value) -> str:
        """An attribute as the form spells it, for the title of a fix."""
