"""What a fix may change in a recipe. Much of it is written in the operand of an input, and not in the operation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.dialects.recipe.operation import option
from shapelens.dialects.recipe.ops.windows import AXES, DILATED, DILATIONS, FILTER, POOLS, STRIDES, window_of
from shapelens.dialects.recipe.write import INT32, elements_fit, in_copy, refill, restate, set_options
from shapelens.graph.copies import fresh_name
from shapelens.graph.model import Record, Role
from shapelens.graph.rewrite import Rewrite, combined, rewrite_of
from shapelens.graph.settings import (
    DimsKind,
    DimsSetting,
    NumberKind,
    NumberSetting,
    PadSetting,
    Setting,
    WindowSetting,
)
from shapelens.graph.site import Site, is_shared
from shapelens.shapes.dims import product
from shapelens.shapes.lists import filled_from, paired
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.shapes.values import ints
from shapelens.shapes.window import Window

# The input that holds each operator's dims or axis.
_DIMS: dict[str, tuple[DimsKind, int]] = {
    "BroadcastTo": ("size", 1),
    "Fill": ("size", 0),
    "Reshape": ("reshape", 1),
    "ResizeBilinear": ("size", 1),
    "ResizeNearestNeighbor": ("size", 1),
    "Transpose": ("order", 1),
    "TransposeConv": ("size", 0),
}
_AXIS = {"ArgMax": 1, "ArgMin": 1, "ExpandDims": 1, "Split": 0, "SplitV": 2}
_NUMBERS: dict[str, NumberKind] = {"axis": "axis", "block_size": "scale"}
# The axis of the weights that counts the outputs.
_WIDTHS = {"Conv2D": 0, "DepthwiseConv2D": 3, "FullyConnected": 0}


def settings(site: Site) -> Iterator[Setting]:
    node = site.node
    if node.role in (Role.INPUT, Role.CONSTANT):
        record = site.record(0)
        if record and record.tensor.shape is not None:
            kind: DimsKind = "input" if node.role is Role.INPUT else "constant"
            yield DimsSetting(
                kind, record.tensor.shape, partial(_write_shape if kind == "input" else _write_weights, site)
            )
    elif node.role is Role.OPERATOR and node.op in OPERATORS:
        yield from _window(site)
        yield from _dims(site)
        yield from _numbers(site)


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


def _write_constant(site: Site, index: int, elements: Shape) -> Rewrite | None:
    record, old = _source(site, index), _held(site, index) or ()
    new = _whole(elements, old)
    edits = refill(record.at, old, new, site.text(record.at.block)) if record and new is not None else None
    name, source = site.node.inputs[index], site.producer(index)
    if record and edits and source and is_shared(source):
        name = fresh_name(site, "shape" if site.node.op in _DIMS else "axis" if site.node.op in _AXIS else "paddings")
        edits = in_copy(site, index, record.at, edits, name)
    return rewrite_of(edits, f"'{name}' to {show_shape(elements)}")


def _whole(dims: Shape, old: Sequence[int]) -> list[int] | None:
    """The dims as numbers to write, with the old one for each that is unknown."""
    numbers = [dim for dim in filled_from(old, dims) if isinstance(dim, int) and dim in INT32]
    return numbers if len(numbers) == len(dims) else None


def _window(site: Site) -> Iterator[Setting]:
    op = site.node.op
    if op in (*POOLS, *DILATED, "TransposeConv"):
        transposed = op == "TransposeConv"
        window = window_of(site.node, site.inputs[1] if len(site.inputs) > 1 else None)._replace(transposed=transposed)
        write = partial(_write_window, site, window)
        yield WindowSetting(window, 2 if transposed else 0, AXES, write, learned=op not in POOLS)


def _write_window(site: Site, old: Window, new: Window) -> Rewrite | None:
    padding = "valid" if new.padding == "explicit" and not any(map(any, new.pads)) else new.padding
    if padding not in ("same", "valid") or new.rounding != old.rounding or any(new.output_padding):
        return None
    values: dict[str, str | Sequence[str]] = {} if padding == old.padding else {"padding": padding.upper()}
    pooled = site.node.op in POOLS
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


def _dims(site: Site) -> Iterator[Setting]:
    node = site.node
    if node.op in ("Pad", "PadV2", "MirrorPad") and (amounts := _held(site, 1)) and len(amounts) % 2 == 0:
        yield PadSetting(paired(amounts), partial(_write_pads, site))
    if node.op not in _DIMS:
        return
    kind, index = _DIMS[node.op]
    source = site.inputs[index] if index < len(site.inputs) else None
    if source is not None and source.rank in (1, None):
        if (held := _held(site, index)) is not None:
            write = partial(_write_target, site) if kind == "reshape" else partial(_write_constant, site, index)
            yield DimsSetting(kind, held, write)
    elif kind == "reshape" and "new_shape" in node.attrs:
        yield DimsSetting(kind, tuple(node.attrs["new_shape"]), partial(_write_new_shape, site))


def _write_pads(site: Site, pads: tuple[tuple[int, int], ...]) -> Rewrite | None:
    amounts = tuple(amount for pair in pads for amount in pair)
    return _write_constant(site, 1, amounts) if len(amounts) == len(_held(site, 1) or ()) else None


def _write_new_shape(site: Site, dims: Shape) -> Rewrite | None:
    numbers = _whole(dims, site.node.attrs["new_shape"])
    return None if numbers is None else _write_options(site, {"new_shape": list(map(str, numbers))})


def _write_target(site: Site, dims: Shape) -> Rewrite | None:
    """A Reshape's constant, and `new_shape` too where that repeats it."""
    rewrite = _write_constant(site, 1, dims)
    repeated = "new_shape" in site.node.attrs and tuple(site.node.attrs["new_shape"]) == _held(site, 1)
    copy = _write_new_shape(site, dims) if repeated else None
    return rewrite._replace(edits=[*rewrite.edits, *copy.edits]) if rewrite and copy else rewrite


def _numbers(site: Site) -> Iterator[Setting]:
    node = site.node
    for name, kind in _NUMBERS.items():
        if name in OPERATORS[node.op].fields:
            yield NumberSetting(kind, option(node, name), partial(_write_number, site, name))
    if node.op in _AXIS and (axes := _held(site, _AXIS[node.op])) and len(axes) == 1:
        yield NumberSetting("axis", axes[0], lambda axis: _write_constant(site, _AXIS[node.op], (axis,)))
    weights = _source(site, 1) if node.op in _WIDTHS else None
    if weights and isinstance(width := weights.tensor.dim(_WIDTHS[node.op]), int):
        yield NumberSetting("width", width, partial(_write_width, site, weights))


def _write_number(site: Site, name: str, number: int) -> Rewrite | None:
    return _write_options(site, {name: str(number)}) if number in INT32 else None


def _write_width(site: Site, weights: Record, width: int) -> Rewrite | None:
    """The number of outputs, in the weights and in the bias."""
    shape = tuple(width if axis == _WIDTHS[site.node.op] else None for axis in range(weights.tensor.rank or 0))
    parts, bias = [_write_weights(site.producer(1), shape)], _source(site, 2)
    if bias and bias.tensor.shape != (width,):
        parts.append(_write_weights(site.producer(2), (width,)))
    rewrite = combined(parts)
    return rewrite and Rewrite(rewrite.edits, f"{width} outputs in '{weights.name}'")
