"""Convolutions and pools. Data is NHWC, and padding is SAME or VALID."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation
from shapelens.dialects.recipe.ops import rule
from shapelens.graph.uses import NumberUse, WindowUse
from shapelens.shapes.checks import require_dim
from shapelens.shapes.convolution import Convolution, check_convolves_back, filter_of
from shapelens.shapes.dims import Dim, differ, maximum, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import advisory, below, indivisible, may_fall_below, unstated
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor
from shapelens.shapes.values import fill
from shapelens.shapes.window import Window, check_window, slide, truncated_size

AXES = (1, 2)
STRIDES = ("stride_h", "stride_w")
DILATIONS = ("dilation_h_factor", "dilation_w_factor")
FILTER = ("filter_height", "filter_width")
_POOLS = ("AveragePool2D", "L2Pool2D", "MaxPool2D", "MaxPoolWithArgmax")


def _window(op: Operation, kernel: Shape, *, dilated: bool = False) -> Window:
    """The window as written, sound or not."""
    stride, dilation = tuple(map(op.value, STRIDES)), tuple(map(op.value, DILATIONS)) if dilated else (1, 1)
    return Window(kernel, stride, dilation, padding="same" if op.value("padding") == "SAME" else "valid")


def _convolution(op: Operation, whole_axis: int, *, transposed: bool = False) -> Convolution:
    """Notes the window, and the output channels if the filter alone gives them."""
    weights = op.given(1) or UNKNOWN
    window = _window(op, (weights.dim(1), weights.dim(2)), dilated=not transposed)._replace(transposed=transposed)
    c = Convolution(window, AXES, 3, filter_of(weights, 1, whole_axis, 3 - whole_axis), None, 2 if transposed else 0)
    op.note_window(c)
    if isinstance(c.filter.whole, int) and not transposed:
        op.note(NumberUse("width", c.filter.whole, 1))
    return c


def _check_window(op: Operation, window: Window) -> None:
    for name in filter(op.has, (*STRIDES, *DILATIONS, *FILTER)):
        op.integer(name, least=1)
    check_window(window)


def _slide(op: Operation, x: Tensor, window: Window, channels: Dim) -> Tensor:
    _check_window(op, window)
    declared = op.declared_shape()
    if declared and all(differ(dim, 0) for dim in declared[1:3]):  # the operand rules out an empty output
        return slide(x, window, AXES, channels=(3, channels))
    if declared:
        unstated(*map(x.dim, AXES), *window.kernel)
    sizes = [truncated_size(window, i, x.dim(axis)) for i, axis in enumerate(AXES)]
    is_refused = op.name not in _POOLS and any(below(size, 0) for size in sizes)
    try:
        with advisory():
            y = slide(x, window, AXES, channels=(3, channels))
    except Failure as failure:
        if is_refused:
            raise
        empty = x.with_shape((x.dim(0), *(maximum(size, 0) for size in sizes), channels))
        return op.tolerate(failure, empty, "the output is empty")
    return y.with_shape(y.shape and tuple(maximum(dim, 0) if may_fall_below(dim, 0) else dim for dim in y.shape))


@rule("Conv2D")
def conv(op: Operation) -> Tensor:
    """The filter is [out, height, width, in]. Data with a multiple of its `in` is convolved in groups."""
    c, x, outputs = _convolution(op, 0), op.image(), op.ranked(1, 4).dim(0)
    result = op.convolve(x, c, lambda *_, **__: _slide(op, x, c.window, outputs))
    op.require_size(2, outputs, other=Side(1, 0), gives=result)
    return result


@rule("DepthwiseConv2D")
def depthwise(op: Operation) -> Tensor:
    """The filter is [1, height, width, out]. LiteRT does not read `depth_multiplier`."""
    c, x, weights = _convolution(op, 3), op.image(), op.ranked(1, 4)
    channels, outputs = x.dim(3), weights.dim(3)
    result = _slide(op, x, c.window, outputs)
    require_dim(weights, 0, 1, input=1, likely=[result], certain=[result])
    if indivisible(outputs, channels):
        needed = f"a filter with a multiple of the {show(channels)} channels of {operand(0)}"
        message = f"{OP} needs {needed}, but {operand(1)} has {show(outputs)}"
        raise Failure("shape-mismatch", message, input=1, sides=[Side(0, 3), Side(1, 3)], likely=[result])
    if op.given(2):
        op.ranked(2, 1)
    op.require_size(2, outputs, other=Side(1, 3), gives=result)
    return op.convolve(x, c, lambda *_, **__: result)


@rule(*_POOLS)
def pool(op: Operation) -> list[Tensor]:
    window = _window(op, tuple(map(op.value, FILTER)))
    op.note(WindowUse(window, AXES))
    x = op.image()
    return [_slide(op, x, window, x.dim(3))] * len(op.node.outputs)


@rule("TransposeConv")
def transpose_conv(op: Operation) -> Tensor:
    """The output is the first input's value. Convolving it must give the data's size, so several sizes fit."""
    c = _convolution(op, 3, transposed=True)
    op.dims(0, "size")
    op.require_size(0, 4)
    target, weights, x = op.vector(0) or (None,) * 4, op.ranked(1, 4), op.image(2)
    _check_window(op, c.window)
    result = op.convolve(x, c, lambda *_, **__: fill(x.dtype, target)._replace(layout="NHWC"))
    op.require_size(3, weights.dim(0), other=Side(1, 0), gives=result)
    check_convolves_back(x, c, result, 0)
    return result
