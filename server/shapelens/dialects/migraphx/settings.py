"""What a fix may change in an instruction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from shapelens.dialects.migraphx.catalog import OPERATORS, value_of
from shapelens.dialects.migraphx.marks import part
from shapelens.dialects.migraphx.notation import elements, integer, integers, pairs, spell_list
from shapelens.dialects.migraphx.sizes import dynamic, is_dynamic, low, show_size, sizes_of
from shapelens.dialects.migraphx.tensors import override
from shapelens.dialects.migraphx.write import set_attributes, set_shape
from shapelens.graph.model import Node, Role
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.settings import (
    DimsKind,
    DimsSetting,
    NumberKind,
    NumberSetting,
    PadSetting,
    Setting,
    WindowSetting,
)
from shapelens.graph.site import Site, inputs_of, is_shared
from shapelens.shapes.dims import differ, product
from shapelens.shapes.lists import fitted
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.window import Window

TRANSPOSED = ("convolution_backwards", "deconvolution")
CONVOLUTIONS = ("convolution", "quant_convolution", *TRANSPOSED)

_DIMS: dict[str, tuple[DimsKind, str]] = {
    "reshape": ("reshape", "dims"),
    "reshape_lazy": ("reshape", "dims"),
    "transpose": ("order", "permutation"),
    "broadcast": ("size", "out_lens"),
    "multibroadcast": ("size", "out_lens"),
    "resize": ("size", "sizes"),
}
_NUMBERS: dict[str, NumberKind] = {"hidden_size": "width", "group": "group", "axis": "axis"}


def settings(site: Site) -> Iterator[Setting]:
    node = site.node
    if node.op not in OPERATORS or node.data.broken:
        return
    if node.op in CONVOLUTIONS or node.op == "pooling":
        yield from _window(site)
    elif node.op == "pad":
        yield from _pad(site)
    else:
        yield from _dims(site)
    for name, kind in _NUMBERS.items():
        if name in OPERATORS[node.op].defaults and (value := integer(value_of(node, name))) is not None:
            yield NumberSetting(kind, value, partial(_write_number, node, name))


def _write_number(node: Node, name: str, value: int) -> Rewrite | None:
    return set_attributes(node, {name: str(value)})


def _dims(site: Site) -> Iterator[DimsSetting]:
    node = site.node
    if node.role in (Role.INPUT, Role.CONSTANT) and node.data.printed.shape:
        kind: DimsKind = "input" if node.role is Role.INPUT else "constant"
        yield DimsSetting(kind, node.data.printed.shape, partial(_write_declared, site))
    elif node.op in _DIMS and (dims := integers(value_of(node, _DIMS[node.op][1]))):
        yield DimsSetting(_DIMS[node.op][0], dims, partial(_write_list, node, _DIMS[node.op][1]))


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


def _pad(site: Site) -> Iterator[PadSetting]:
    node, pads = site.node, integers(value_of(site.node, "pads")) or ()
    rank = site.inputs[0].rank if site.inputs and site.inputs[0] else None
    if rank:
        half = len(pads) // 2
        begins, ends = ((side + (0,) * rank)[:rank] for side in (pads[:half], pads[half:]))
        yield PadSetting(tuple(zip(begins, ends, strict=True)), lambda new: _write_list(node, "pads", _flat(new)))


def _flat(pads: Sequence[tuple[int, int]]) -> tuple[int, ...]:
    return tuple([pair[side] for side in (0, 1) for pair in pads])


def _window(site: Site) -> Iterator[WindowSetting]:
    node, pooling = site.node, site.node.op == "pooling"
    x, w = inputs_of(site, 2)
    count = (x.rank or 0) - 2
    if count < 1 or (value_of(node, "dyn_global") in ("1", "true") if pooling else w.rank != x.rank):
        return

    def numbers(name: str) -> tuple[int, ...]:
        return fitted(integers(value_of(node, name)) or (), count, 1)

    padding = integers(value_of(node, "padding")) or ()
    automatic = value_of(node, "padding_mode") != "0" and (is_dynamic(x) or is_dynamic(w)) and node.op not in TRANSPOSED
    window = Window(
        numbers("lengths") if pooling else (w.shape or ())[2:],
        numbers("stride"),
        numbers("dilations" if pooling else "dilation"),
        pairs(padding if len(padding) == 2 * count else fitted(padding, count, 0), count),
        "same" if automatic else "explicit",
        "ceil" if value_of(node, "ceil_mode") in ("1", "true") else "floor",
        transposed=node.op in TRANSPOSED,
    )
    yield WindowSetting(window, 0, tuple(range(2, count + 2)), partial(_write_window, site, window), not pooling)


def _write_window(site: Site, old: Window, new: Window) -> Rewrite | None:
    """For static shapes only explicit pads count, and only pooling can round up."""
    node, count, pooling = site.node, len(old.stride), site.node.op == "pooling"
    padding = _padding(node, new.pads or ((0, 0),) * count)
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


def _padding(node: Node, pads: Sequence[tuple[int, int]]) -> tuple[int, ...] | None:
    """In the short form if the text has it and it will do. A transposed convolution has no other."""
    flat, even = _flat(pads), all(begin == end for begin, end in pads)
    if min(flat) < 0 or (node.op in TRANSPOSED and not even):
        return None
    short = node.op in TRANSPOSED or len(integers(value_of(node, "padding")) or ()) <= len(pads)
    return flat[: len(pads)] if even and short else flat


def _with_kernel(site: Site, rewrite: Rewrite | None, old: Window, new: Window) -> Rewrite | None:
    """A convolution's kernel is in the lens of its weights, wherever those are written."""
    if new.kernel == old.kernel:
        return rewrite
    producer, weights = site.producer(1), site.inputs[1]
    setting = next(_dims(producer), None) if producer and not producer.node.data.broken else None
    if setting is None or weights is None or setting.dims != weights.shape or setting.kind == "order":
        return None
    kernel = None if producer and is_shared(producer) else setting.write((*setting.dims[:2], *new.kernel))
    if kernel is None:
        return None
    if rewrite is None:
        return Rewrite(kernel.edits, f"weights {kernel.words}")
    return Rewrite([*kernel.edits, *rewrite.edits], f"{rewrite.words}, weights {kernel.words}")
