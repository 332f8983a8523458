"""Gives a use another value. Much is written in the operand of an input, and not in the operation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.dialects.recipe.ops.windows import DILATIONS, FILTER, STRIDES
from shapelens.dialects.recipe.write import INT32, elements_fit, in_copy, refill, restate, set_options
from shapelens.graph.copies import fresh_name
from shapelens.graph.model import Record, Role
from shapelens.graph.rewrite import Rewrite, combined, rewrite_of
from shapelens.graph.site import Site, is_shared
from shapelens.graph.uses import Adjustable, DimsUse, NumberUse, PadUse, WindowUse
from shapelens.shapes.dims import product
from shapelens.shapes.lists import filled_from
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.shapes.values import ints
from shapelens.shapes.window import Window


def write(site: Site, use: Adjustable, value: Any) -> Rewrite | None:
    match use:
        case WindowUse():
            return _write_window(site, use, value)
        case PadUse(pads, int(index)) if len(value) == len(pads):
            return _write_constant(site, index, tuple(amount for pair in value for amount in pair), "paddings")
        case DimsUse(kind, _, None):
            return _write_shape(site, value) if kind == "input" else _write_weights(site, value)
        case DimsUse(_, _, str()):
            return _write_new_shape(site, value)
        case DimsUse(_, _, int(index)):
            return _write_dims(site, index, value)
        case NumberUse(_, _, str(name)) if value in INT32:
            return _write_options(site, {name: str(value)})
        case NumberUse(kind, _, int(index)):
            return _write_width(site, index, value) if kind == "width" else _write_constant(site, index, (value,), kind)
    return None


def _source(site: Site, index: int) -> Record | None:
    """The operand of an input that no operation computes."""
    producer = site.producer(index)
    return producer.record(0) if producer and producer.node.role in (Role.INPUT, Role.CONSTANT) else None


def _held(site: Site, index: int) -> tuple[int, ...] | None:
    """The elements of an input that is a constant."""
    return ints(site.inputs[index]) if _source(site, index) else None


def _write_shape(source: Site, shape: Shape) -> Rewrite | None:
    record = source.record(0)
    edits = restate(record.at, shape, source.text(record.at.block)) if record else None
    return rewrite_of(edits, f"shape {show_shape(shape)}")


def _write_weights(source: Site | None, shape: Shape) -> Rewrite | None:
    """Not of those that others read too, nor of those whose elements would no longer fit."""
    record = source.record(0) if source else None
    if source is None or record is None or is_shared(source):
        return None
    new = filled_from(record.tensor.shape or (), shape)
    fits = elements_fit(record.at, record.tensor.size, product(new), source.text(record.at.block))
    return _write_shape(source, shape) if fits else None


def _write_options(site: Site, values: dict[str, str | Sequence[str]]) -> Rewrite:
    words = (f"{name}: {v if isinstance(v, str) else '[' + ', '.join(v) + ']'}" for name, v in values.items())
    return Rewrite(set_options(site.node, values, site.text(site.node.at.block)), ", ".join(words))


def _write_constant(site: Site, index: int, elements: Shape, stem: str) -> Rewrite | None:
    """A shared constant is changed in a copy, named after `stem`."""
    record, old = _source(site, index), _held(site, index)
    if record is None or old is None:
        return None
    new = _whole(elements, old)
    edits = refill(record.at, old, new, site.text(record.at.block)) if new is not None else None
    name, source = site.node.inputs[index], site.producer(index)
    if edits and source and is_shared(source):
        name = fresh_name(site, stem)
        edits = in_copy(site, index, record.at, edits, name)
    return rewrite_of(edits, f"'{name}' to {show_shape(elements)}")


def _whole(dims: Shape, old: Sequence[int]) -> list[int] | None:
    """The dims as numbers to write, with the old one for each that is unknown."""
    numbers = [dim for dim in filled_from(old, dims) if isinstance(dim, int) and dim in INT32]
    return numbers if len(numbers) == len(dims) else None


def _write_window(site: Site, use: WindowUse, new: Window) -> Rewrite | None:
    old, pooled = use.window, not use.learned
    padding = "valid" if new.padding == "explicit" and not any(map(any, new.pads)) else new.padding
    if padding not in ("same", "valid") or new.rounding != old.rounding or any(new.output_padding):
        return None
    values: dict[str, str | Sequence[str]] = {} if padding == old.padding else {"padding": padding.upper()}
    groups = [(STRIDES, old.stride, new.stride or (1, 1)), (DILATIONS, old.dilation, new.dilation or (1, 1))]
    for names, before, after in [*groups, *[(FILTER, old.kernel, new.kernel)] * pooled]:
        for name, was, number in zip(names, before, after, strict=False):
            if number == was:
                continue
            if name not in OPERATORS[site.node.op].fields or not isinstance(number, int) or number not in INT32:
                return None
            values[name] = str(number)
    options = _write_options(site, values)
    if pooled or new.kernel == old.kernel:
        return options
    weights = _source(site, 1)
    is_filter = weights and weights.tensor.rank == 4
    kernel = _write_weights(site.producer(1), (None, *new.kernel, None)) if is_filter else None
    if weights is None or kernel is None:
        return None
    words = f"a {'x'.join(map(str, new.kernel))} kernel in '{weights.name}'"
    return Rewrite([*options.edits, *kernel.edits], ", ".join(filter(None, (options.words, words))))


def _write_new_shape(site: Site, dims: Shape) -> Rewrite | None:
    numbers = _whole(dims, site.node.attrs["new_shape"])
    return None if numbers is None else _write_options(site, {"new_shape": list(map(str, numbers))})


def _write_dims(site: Site, index: int, dims: Shape) -> Rewrite | None:
    """A constant, and a Reshape's `new_shape` too where that repeats it."""
    rewrite = _write_constant(site, index, dims, "shape")
    repeated = "new_shape" in site.node.attrs and tuple(site.node.attrs["new_shape"]) == _held(site, index)
    copy = _write_new_shape(site, dims) if repeated else None
    return rewrite._replace(edits=[*rewrite.edits, *copy.edits]) if rewrite and copy else rewrite


def _write_width(site: Site, index: int, width: int) -> Rewrite | None:
    """The number of outputs, in the weights and in the bias that follows them. A depthwise filter has it last."""
    weights, bias = _source(site, index), _source(site, index + 1)
    if weights is None:
        return None
    outputs = 3 if "depth_multiplier" in OPERATORS[site.node.op].fields else 0
    shape = tuple(width if axis == outputs else None for axis in range(weights.tensor.rank or 0))
    parts = [_write_weights(site.producer(index), shape)]
    if bias and bias.tensor.shape != (width,):
        parts.append(_write_weights(site.producer(index + 1), (width,)))
    rewrite = combined(parts)
    return rewrite and Rewrite(rewrite.edits, f"{width} outputs in '{weights.name}'")
