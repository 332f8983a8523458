"""The edits that each form must be able to make."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias

from shapelens.dialects.onnx.converter import FormConverter
from shapelens.graph.model import Node, Record
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit

Value: TypeAlias = int | str | tuple[int, ...] | tuple[float, ...]


def kind_of(value: Value) -> str:
    if isinstance(value, tuple):
        return "floats" if any(isinstance(each, float) for each in value) else "ints"
    return "string" if isinstance(value, str) else "int"


def constant_list(node: Node, dims: Sequence[int], values: Sequence[float] | None) -> dict[str, Value]:
    """The change that gives these values to a Constant that is written as a list, if it is."""
    name = next(iter(node.attrs), "")
    if values is None or name not in ("value_ints", "value_floats") or len(dims) != 1:
        return {}
    return {name: tuple(map(int if name == "value_ints" else float, values))}


class FormWriter(FormConverter, Protocol):
    """Made from the text of the item's block. It changes only what differs, and gives None for what it cannot say."""

    def set_attributes(self, node: Node, changes: Mapping[str, Value | None]) -> Sequence[Edit] | None:
        """Changes or adds attributes of an operator, and removes those whose value is None."""

    def set_constant(self, node: Node, dims: Sequence[int], values: Sequence[float] | None) -> Sequence[Edit] | None:
        """Rewrites an initializer or the value of a Constant. With no `values`, its payload stays as it is."""

    def set_type(self, item: Node | Record, tensor: Tensor) -> Sequence[Edit] | None:
        """Makes a graph input or a record state this element type and shape. What is unknown stays as written."""

    def words(self, name: str, value: Value) -> str:
        """An attribute as the form spells it, for the title of a fix."""
