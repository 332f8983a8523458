"""Convolutions, pools and resizes."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from shapelens.dialects.ge.geometry import (
    checked_window,
    filter_dims,
    filter_layout,
    note_window,
    pair_of,
    spatial_axes,
    with_open_groups,
    x_layout,
)
from shapelens.dialects.ge.operation import IMAGE_LAYOUTS, Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.arguments import Undecided
from shapelens.graph.uses import Contraction, Untrained, WindowUse
from shapelens.shapes.checks import blank, require_dim
from shapelens.shapes.convolution import Convolution, Filter, check_convolves_back, filter_of
from shapelens.shapes.dims import Dim, differ, less, merge, mod, mul, show
from shapelens.shapes.failure import OP, Failure, Operand, Side, at, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import Comparison, below, breaks, indivisible, unequal
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.window import Window, check_window, output_size, slide, unread
from shapelens.text.wording import alternatives


def _image(op: Operation) -> tuple[Tensor, str]:
    x = op.ranked(op.port("x"), 4)
    if "filter" in op.prototype.inputs:
        op.ranked(op.port("filter"), 4)
        x = x.with_dtype("int32") if x.dtype == "int8" else x
    layout = x_layout(op)
    return Tensor(x.dtype, x.shape, layout), layout


def _window(op: Operation, x: Tensor, layout: str, channels: Dim) -> Window:
    """A faulty window still leaves the batch and the channels known."""
    try:
        window = checked_window(op, layout)
        check_window(window)
    except Failure as failure:
        failure.likely = failure.certain = (_sized(x, layout, channels, None, None),)
        raise
    return window


def _sized(x: Tensor, layout: str, channels: Dim, height: Dim, width: Dim) -> Tensor:
    dims = {"N": x.dim(0), "C": channels, "H": height, "W": width}
    return x.with_shape(tuple(dims[letter] for letter in layout))


def _filter_side(op: Operation, letter: str) -> Side:
    return Side(op.port("filter"), filter_layout(op).index(letter))


def _note_convolution(op: Operation, taps: str, *, transposed: bool = False) -> None:
    """Each result, or each element of a transposed one's input, meets the filter's `taps`."""
    note_window(op)
    op.estimate(None)
    with suppress(Undecided, Failure):
        factors = [filter_dims(op)[letter] for letter in taps]
        if transposed:
            op.work = Contraction((op.input().size, *factors))
        else:
            op.estimate(*factors)
    with suppress(Undecided, Failure):
        op.number("groups", "group")


def _convolution(op: Operation, x: Tensor, layout: str, channels: Dim, groups: int | None) -> Convolution:
    """`channels` are those of the output."""
    order, window = filter_layout(op), _window(op, x, layout, channels)
    weights = filter_of(op.input("filter"), op.port("filter"), order.index("N"), order.index("C"))
    return Convolution(window, spatial_axes(layout), layout.index("C"), weights, groups, op.port("x"), "groups")


def _slide(
    op: Operation, x: Tensor, window: Window, axes: Sequence[int], *, channels: tuple[int, Dim], input: int
) -> Tensor:
    y = slide(x, window, axes, channels=channels, input=input)
    op.same_dtype("x", "filter", likely=y)
    return y


def _check_bias(op: Operation, y: Tensor, channels: Dim, letter: str) -> Tensor:
    """The compiler pads a bias to whole blocks of channels."""
    bias = op.optional("bias")
    # Beside a vector, conv_forward_infershape.cpp takes the output's rank with 1 on all axes but the channels'.
    if bias is not None and not op.compiled and not (bias.rank == 4 and not unequal(bias.size, channels)):
        port = op.port("bias")
        op.ranked(port, 1)
        require_dim(bias, 0, channels, input=port, other=_filter_side(op, letter), likely=[y], certain=[y])
    return y


@rule("Conv2D")
def conv2d(op: Operation) -> Tensor:
    _note_convolution(op, "CHW")
    x, layout = _image(op)
    weights = filter_dims(op)
    c = _convolution(op, x, layout, weights["N"], op.integer("groups"))
    channels, per_group = x.dim(c.channels), weights["C"]
    if c.groups == 1 and isinstance(channels, int) and isinstance(per_group, int) and 0 < per_group < channels:
        # GE silently sets groups where the input has a multiple of the filter's channels (Conv2DInfer).
        groups, left = divmod(channels, per_group)
        if not left and not differ(mod(weights["N"], groups), 0):
            c = c._replace(groups=groups)
            op.remarks.append(f"GE sets groups to {c.groups}: {channels} channels, and {per_group} in the filter")
    c = with_open_groups(c, channels)
    return _check_bias(op, op.convolve(x, c, partial(_slide, op)), weights["N"], "N")


@rule("DepthwiseConv2D")
def depthwise(op: Operation) -> Tensor:
    """Only the product of the filter's N and C counts, so neither is a group's share."""
    _note_convolution(op, "HW")
    x, layout = _image(op)
    weights, depth = filter_dims(op), layout.index("C")
    channels = mul(weights["N"], weights["C"])
    c = _convolution(op, x, layout, channels, None)._replace(filter=Filter(channels, None, 1))
    y = op.convolve(x, c, partial(_slide, op))
    op.contract(y.size, *c.window.kernel)
    if indivisible(channels, x.dim(depth)):
        found = f"{operand(1)} gives {show(channels)} and {operand(0)} has {show(x.dim(depth))}"
        message = f"{OP} needs a filter for a multiple of the input's channels, but {found}"
        sides = [Side(0, depth), _filter_side(op, "C")]
        raise Failure("shape-mismatch", message, input=0, sides=sides, likely=[y], certain=[blank(y, [depth])])
    return _check_bias(op, y, channels, "C")


@rule("Conv2DTranspose", "Conv2DTransposeD", "Conv2DBackpropInput", "Conv2DBackpropInputD")
def conv2d_transpose(op: Operation) -> Tensor:
    """The filter's N is the input's channels. `input_size` is the output's shape, unless it is all zeros."""
    _note_convolution(op, "CHW", transposed=True)
    size, where = op.dims("input_size", "size"), op.source("input_size")
    x, layout = _image(op)
    channels = mul(filter_dims(op)["C"], op.integer("groups", least=1))
    c = _convolution(op, x, layout, channels, op.integer("groups"))
    y = computed = _slide(op, x, c.window, c.axes, channels=(c.channels, channels), input=c.data)
    if size is not None and len(size) != 4:
        raise bad_operand(where, f"4 values for input_size, but it is {show_shape(size)}")
    told = tuple(None if less(dim, 0) else dim for dim in size or (None,) * 4)
    if size != (0, 0, 0, 0):
        y = y.with_shape(tuple(map(merge, told, _sized(y, layout, channels, None, None).shape or ())))
    op.convolve(x, c, lambda *_, **__: y)
    if y is not computed:
        _check_input_size(x, c, told, where, computed, y)
    return _check_bias(op, y, channels, "C")


def _check_input_size(x: Tensor, c: Convolution, size: Shape, where: Operand, computed: Tensor, y: Tensor) -> None:
    """A size other than the computed one must convolve back to the input."""
    for axis in (0, c.channels):
        if unequal(size[axis], computed.dim(axis)):
            found = f"input_size has {sized(y, axis, show(size[axis]))}"
            message = f"{OP} gives {sized(y, axis, show(computed.dim(axis)))}, but {found}"
            sides, certain = [Side(c.data, axis)], [blank(y, [axis])]
            raise Failure("shape-mismatch", message, **at(where), sides=sides, likely=[y], certain=certain)
    forward, fitting = c.window._replace(transposed=False), []
    for i, axis in enumerate(c.axes):
        back = output_size(forward, i, size[axis])
        if not breaks(Comparison("==", size[axis], computed.dim(axis)), Comparison("==", back, x.dim(axis))):
            fitting.append(axis)
    check_convolves_back(blank(x, fitting), c, y, where)


@rule("Conv2DBackpropFilter")
def filter_gradient(op: Operation) -> Tensor:
    """`filter_size` is the output's shape."""
    size = op.dims("filter_size")
    if size is not None and len(size) != 4:
        raise bad_operand(1, f"4 values for filter_size, but it is {show_shape(size)}")
    shape = tuple(None if less(dim, 0) else dim for dim in size or (None,) * 4)
    return Tensor(None if op.is_recorded() else "float32", shape)


@rule("MaxPool", "AvgPool", "MaxPoolV3", "AvgPoolV2", "Pooling")
def pool(op: Operation) -> Tensor:
    is_global = "global_pooling" in op.prototype.attributes and op.flag("global_pooling")
    if not is_global:
        note_window(op)
    x, layout = _image(op)
    channels = x.dim(layout.index("C"))
    if is_global:
        return _sized(x, layout, channels, 1, 1)
    window = _window(op, x, layout, channels)
    if op.name == "Pooling" and any(before != after for before, after in window.pads):
        failure = op.invalid("pad", "equal values on opposite sides")
        failure.likely = failure.certain = (_sized(x, layout, channels, None, None),)
        raise failure
    y = slide(x, window, spatial_axes(layout), overhang=window.rounding == "ceil")
    if op.name == "AvgPoolV2" and window.padding == "same":
        _check_covered(x, window, y)
    return y


def _check_covered(x: Tensor, window: Window, y: Tensor) -> None:
    """Where SAME works out to a pad below 0, AvgPoolV2 refuses and does not take 0 (avg_pool_v2_infershape.cpp)."""
    for i, axis in enumerate(spatial_axes(x.layout or "")):
        left = unread(window, i, x.dim(axis))
        if below(0, left):
            found = f"they leave out the last {show(left)} where {operand(0)} has {sized(x, axis, show(x.dim(axis)))}"
            message = f"{OP} needs windows that reach the end of the input under SAME, but {found}"
            raise Failure("invalid-attribute", message, attribute="kernel", likely=[y], certain=[y])


@rule("MaxPoolWithArgmaxV1")
def pool_with_argmax(op: Operation) -> list[Tensor]:
    """The second output is an index or a bit mask, whose shape and type depend on the chip."""
    layout, names = op.layout(), ("ksize", "strides", "dilation", "pads")
    if layout not in IMAGE_LAYOUTS:
        op.ranked(0, 4)
        raise Undecided("the layout")
    kernel, stride, dilation, pads = (pair_of(op, name, (1, 2), int(name != "pads")) for name in names)
    ceil, axes = op.flag("ceil_mode"), spatial_axes(layout)
    window = Window(kernel, stride, dilation, tuple((pad, pad) for pad in pads), drop_last=True)
    window = window._replace(rounding="ceil") if ceil else window
    op.note(WindowUse(window, axes))
    x = op.ranked(0, 4)
    for name in names:
        if len(op.integers(name)) != 4:
            raise op.invalid(name, "4 values (1, height, width, 1)")
    check_window(window)
    return [slide(x._replace(layout=layout), window, axes, overhang=ceil), Tensor()]


@rule("AdaptiveAvgPool2d")
def adaptive_pool(op: Operation) -> Tensor:
    x, size = op.ranked(0, min=3, max=4).plain(), op.integers("output_size")
    if len(size) != 2:
        raise op.invalid("output_size", "2 values (height, width)")
    return x.with_shape(x.shape and (*x.shape[:-2], *(dim if dim >= 0 else None for dim in size)))


@rule("ResizeBilinearV2", "ResizeNearestNeighborV2", "ResizeBilinearV2D", "ResizeNearestNeighborV2D")
def resize(op: Operation) -> Tensor:
    op.note(Untrained(1))
    size, x, layout = op.dims("size", "size") or (None, None), op.ranked(0, 4), op.layout()
    if len(size) != 2:
        raise bad_operand(op.source("size"), f"2 values for size (height, width), but it is {show_shape(size)}")
    if layout not in IMAGE_LAYOUTS:
        raise Undecided("the layout")
    height, width = (None if less(dim, 0) else dim for dim in size)
    y = _sized(x._replace(layout=layout), layout, x.dim(layout.index("C")), height, width)
    return y.with_dtype(_bilinear_type(op, x)) if "Bilinear" in op.name else y


def _bilinear_type(op: Operation, x: Tensor) -> str | None:
    """Releases from before the attribute `dtype` differ, so there a record decides."""
    if not op.has("dtype"):
        return "float32" if x.dtype == "float32" or not (op.is_recorded() or op.name.endswith("D")) else None
    halves = ("float16", "bfloat16")
    allowed = ["float32", "uint8", *(half for half in halves if x.dtype == half or x.dtype not in ("float32", *halves))]
    if op.dtype("dtype") not in allowed and not op.compiled:
        raise op.invalid("dtype", f"the number of {alternatives(allowed)}")
    return op.dtype("dtype")
