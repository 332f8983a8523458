"""Rewrites the constant that a node reads, wherever it is written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from shapelens.dialects.onnx.model import Stored, input_key
from shapelens.dialects.onnx.writer import FormWriter
from shapelens.graph.model import Node, Role
from shapelens.graph.settings import Site, origin_of
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.tree import Edit

Writers: TypeAlias = Callable[[str], FormWriter]

_FORWARDING = ("Identity", "Cast", "DequantizeLinear")
_LONGEST_CHAIN = 4


def writer_at(site: Site, writers: Writers) -> FormWriter:
    return writers(site.text(site.node.at.block))


def is_constant(node: Node) -> bool:
    return node.role is Role.CONSTANT or (node.role is Role.OPERATOR and node.data.full_name == "Constant")


def origin(site: Site, index: int) -> Site | None:
    """The producer of an input, past operators that only hand it on."""
    return origin_of(site, index, _FORWARDING, _LONGEST_CHAIN)


def set_values(source: Site | None, values: Sequence[float], writers: Writers) -> Sequence[Edit] | None:
    """Makes a constant the vector of these values."""
    if source is None or not is_constant(source.node) or source.outputs[0].rank != 1:
        return None
    edits = writer_at(source, writers).set_constant(source.node, (len(values),), values)
    return _with_declaration(source, (len(values),), edits, writers)


def set_dims(source: Site | None, dims: Shape, writers: Writers) -> Sequence[Edit] | None:
    """Gives weights another shape, unless their elements are written out."""
    numbers = whole(dims)
    if source is None or numbers is None:
        return None
    node = source.node
    if node.role is Role.INPUT:
        return writer_at(source, writers).set_type(node, Tensor(None, dims))
    if node.op == "ConstantOfShape":
        return set_values(origin(source, 0), numbers, writers)
    value = node.data[0] if node.role is Role.CONSTANT else node.attrs.get("value") if is_constant(node) else None
    if not isinstance(value, Stored) or value.held not in (None, Tensor(None, dims).size):
        return None
    return _with_declaration(source, dims, writer_at(source, writers).set_constant(node, numbers, None), writers)


def _with_declaration(source: Site, dims: Shape, edits: Sequence[Edit] | None, writers: Writers) -> list[Edit] | None:
    """An initializer may also be declared as an input, which must then follow."""
    if edits is None:
        return None
    result = list(edits)
    for fact in source.declarations(input_key(source.node.label)) if source.node.role is Role.CONSTANT else ():
        if fact.value.data.shape is not None and fact.at != source.node.at:
            result += writers(source.text(fact.at.block)).set_type(fact.value, Tensor(None, dims)) or ()
    return result
