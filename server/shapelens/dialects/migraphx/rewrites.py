"""Gives a use of an instruction another value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.dialects.migraphx.catalog import value_of
from shapelens.dialects.migraphx.marks import part
from shapelens.dialects.migraphx.notation import elements, integers, spell_list
from shapelens.dialects.migraphx.sizes import dynamic, is_dynamic, low, show_size, sizes_of
from shapelens.dialects.migraphx.tensors import override
from shapelens.dialects.migraphx.write import set_attributes, set_shape
from shapelens.graph.model import Node, Role
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site, is_shared
from shapelens.graph.uses import Adjustable, DimsUse, NumberUse, PadUse, WindowUse
from shapelens.shapes.dims import differ, product
from shapelens.shapes.lists import fitted
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.window import Window


def write(site: Site, use: Adjustable, value: Any) -> Rewrite | None:
    match use:
        case WindowUse():
            return _write_window(site, use, value)
        case PadUse(operand=str(name)):
            return _write_list(site.node, name, _flat(value))
        case DimsUse(operand=None):
            return _write_declared(site, value)
        case DimsUse(operand=str(name)):
            return _write_list(site.node, name, value)
        case NumberUse(operand=str(name)):
            return set_attributes(site.node, {name: str(value)})
    return None


def _write_list(node: Node, name: str, dims: Shape) -> Rewrite | None:
    return set_attributes(node, {name: spell_list(dims)}) if all(isinstance(dim, int) for dim in dims) else None


def _write_declared(site: Site, dims: Shape) -> Rewrite | None:
    node = site.node
    if node.role is Role.CONSTANT and is_shared(site):
        return None
    old: Tensor = node.data.printed
    sizes = [sizes_of(old)[i] if dim is None and len(dims) == old.rank else dim for i, dim in enumerate(dims)]
    values = part(node.at, "values")
    if values and elements(values.field.raw or "") != ["..."] and differ(product(dims), old.size):
        return None  # the values are listed, and would no longer fit
    new = dynamic(old.dtype, sizes) if is_dynamic(old) else override(old, tuple(map(low, sizes)), None)
    edits = set_shape(node.at, new, site.text(node.at.block))
    return Rewrite(edits, spell_list(tuple(map(show_size, sizes)))) if edits and new != old else None


def _flat(pads: Sequence[tuple[int, int]]) -> tuple[int, ...]:
    return tuple([pair[side] for side in (0, 1) for pair in pads])


def _write_window(site: Site, use: WindowUse, new: Window) -> Rewrite | None:
    """For static shapes only explicit pads count, and only pooling can round up."""
    node, old, count, pooling = site.node, use.window, len(use.axes), use.filter is None
    padding = _padding(node, new.pads or ((0, 0),) * count, old.transposed)
    unsayable = new.padding != old.padding or new.drop_last or any(new.output_padding) or padding is None
    if unsayable or new.rounding not in (("floor", "ceil") if pooling else ("floor",)):
        return None
    values = {"padding": spell_list(padding or ()), "stride": spell_list(fitted(new.stride, count, 1))}
    dilation = fitted(new.dilation, count, 1)
    if not pooling:
        return _with_kernel(site, set_attributes(node, values | {"dilation": spell_list(dilation)}), old, new)
    if not all(isinstance(length, int) for length in new.kernel):
        return None
    values["lengths"] = spell_list(new.kernel)
    if "dilations" in node.attrs or dilation != old.dilation:
        values["dilations"] = spell_list(dilation)
    if new.rounding != old.rounding:
        values["ceil_mode"] = "1" if new.rounding == "ceil" else "0"
    return set_attributes(node, values)


def _padding(node: Node, pads: Sequence[tuple[int, int]], transposed: bool) -> tuple[int, ...] | None:
    """In the short form if the text has it and it will do. A transposed convolution has no other."""
    flat, even = _flat(pads), all(begin == end for begin, end in pads)
    if min(flat) < 0 or (transposed and not even):
        return None
    short = transposed or len(integers(value_of(node, "padding")) or ()) <= len(pads)
    return flat[: len(pads)] if even and short else flat


def _with_kernel(site: Site, rewrite: Rewrite | None, old: Window, new: Window) -> Rewrite | None:
    """A convolution's kernel is in the lens of its weights, wherever those are written."""
    if new.kernel == old.kernel:
        return rewrite
    producer, weights = site.producer(1), site.inputs[1]
    if producer is None or weights is None or is_shared(producer):
        return None
    use = next((use for use in producer.uses if isinstance(use, DimsUse) and use.kind != "order"), None)
    kernel = write(producer, use, (*use.dims[:2], *new.kernel)) if use and use.dims == weights.shape else None
    if kernel is None:
        return None
    if rewrite is None:
        return Rewrite(kernel.edits, f"weights {kernel.words}")
    return Rewrite([*kernel.edits, *rewrite.edits], f"{rewrite.words}, weights {kernel.words}")
