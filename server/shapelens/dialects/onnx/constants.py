"""Rewrites the constant that a node reads, wherever it is written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import TypeAlias

from shapelens.dialects.onnx.converter import Literal, new_constant, stored_in
from shapelens.dialects.onnx.model import Stored, input_key
from shapelens.dialects.onnx.writer import FormWriter
from shapelens.graph.copies import fresh_name
from shapelens.graph.model import Node, Role
from shapelens.graph.site import Site, inputs_of, is_shared, way_to_origin
from shapelens.graph.uses import DimsUse
from shapelens.shapes.encoding import encoded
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


def _way(site: Site, index: int) -> list[Site]:
    return way_to_origin(site, index, _FORWARDING, _LONGEST_CHAIN)


def set_values(site: Site, index: int, word: str, values: Sequence[float], writers: Writers) -> Sequence[Edit] | None:
    """Makes a constant input the vector of these values. If others read it, the node gets one named after `word`."""
    way = _way(site, index)
    if not way or not is_constant((source := way[-1]).node) or source.outputs[0].rank != 1:
        return None
    if (value := _stored(source.node)) and value.payload and value.tensor.value is None:
        return None
    if is_shared(*way):
        return _give_constant(site, index, fresh_name(site, word), values, writer_at(site, writers))
    edits = writer_at(source, writers).set_constant(source.node, (len(values),), values)
    return _with_declaration(source, (len(values),), edits, writers)


def _give_constant(site: Site, index: int, name: str, values: Sequence[float], writer: FormWriter) -> list[Edit] | None:
    node, dtype = site.node, inputs_of(site, index + 1)[index].dtype
    data = encoded(dtype, values) if dtype else None
    if dtype is None or data is None or node.at.block.parse_errors:
        return None
    constant = new_constant(name, Literal(dtype, (len(values),), data))
    return [*writer.insert_before(node, [constant]), *writer.set_input(node, index, name)]


def set_weights(site: Site, index: int, dims: Shape, writers: Writers) -> Sequence[Edit] | None:
    """Gives an input another shape, unless others read it: a copy would untie weights that are meant to be one."""
    way = _way(site, index)
    return set_dims(way[-1], dims, writers) if way and not is_shared(*way) else None


def set_dims(source: Site, dims: Shape, writers: Writers) -> Sequence[Edit] | None:
    """Gives weights another shape, unless they are shared, or have data that may not fit it."""
    numbers = whole(dims)
    if numbers is None or is_shared(source):
        return None
    node = source.node
    if node.role is Role.INPUT:
        return writer_at(source, writers).set_type(node, Tensor(None, dims))
    for use in source.uses:
        if isinstance(use, DimsUse) and use.kind == "constant" and isinstance(use.operand, int):
            return set_values(source, use.operand, "shape", numbers, writers)
    value = _stored(node)
    if value is None or (value.payload and not value.payload.fits(value.tensor.dtype, prod(numbers))):
        return None
    return _with_declaration(source, dims, writer_at(source, writers).set_constant(node, numbers, None), writers)


def _stored(node: Node) -> Stored | None:
    return stored_in(node) if is_constant(node) else None


def _with_declaration(source: Site, dims: Shape, edits: Sequence[Edit] | None, writers: Writers) -> list[Edit] | None:
    """An initializer may also be declared as an input, which must then follow."""
    if edits is None:
        return None
    result = list(edits)
    for fact in source.declarations(input_key(source.node.label)) if source.node.role is Role.CONSTANT else ():
        if fact.value.data.shape is not None and fact.at != source.node.at:
            result += writers(source.text(fact.at.block)).set_type(fact.value, Tensor(None, dims)) or ()
    return result
