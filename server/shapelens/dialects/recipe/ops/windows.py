"""Convolutions and pools. Data is NHWC, and padding is SAME or VALID."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation, option
from shapelens.dialects.recipe.ops import rule
from shapelens.graph.model import Node
from shapelens.shapes.checks import require_dim
from shapelens.shapes.dims import Dim, differ, floordiv, less, maximum, mod, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.layout import axis_word
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.shapes.values import fill
from shapelens.shapes.window import Window, arithmetic, check_window, output_size, slide, truncated_size

AXES = (1, 2)
STRIDES = ("stride_h", "stride_w")
DILATIONS = ("dilation_h_factor", "dilation_w_factor")
FILTER = ("filter_height", "filter_width")
POOLS = ("AveragePool2D", "L2Pool2D", "MaxPool2D", "MaxPoolWithArgmax")
DILATED = ("Conv2D", "DepthwiseConv2D")


def window_of(node: Node, weights: Tensor | None) -> Window:
    """The window as written, sound or not. That of a TransposeConv is the convolution's that it undoes."""
    weights = weights or UNKNOWN
    return Window(
        tuple(option(node, name) for name in FILTER) if node.op in POOLS else (weights.dim(1), weights.dim(2)),
        tuple(option(node, name) for name in STRIDES),
        tuple(option(node, name) for name in DILATIONS) if node.op in DILATED else (1, 1),
        padding="same" if option(node, "padding") == "SAME" else "valid",
    )


def _sound_window(op: Operation) -> Window:
    for name in (*STRIDES, *DILATIONS, *FILTER):
        if name in op.node.attrs:
            op.positive(name)
    window = window_of(op.node, op.optional(1))
    check_window(window)
    return window


def _slide(op: Operation, x: Tensor, channels: Dim) -> Tensor:
    window = _sound_window(op)
    try:
        return slide(x, window, AXES, channels=(3, channels))
    except Failure as failure:
        sizes = [truncated_size(window, i, x.dim(axis)) for i, axis in enumerate(AXES)]
        if op.node.op not in POOLS and any(less(size, 0) for size in sizes):
            raise
        empty = x.with_shape((x.dim(0), *(maximum(size, 0) for size in sizes), channels))
        return op.tolerate(failure, empty, "the output is empty")


def _unfit_channels(needed: str, found: str, result: Tensor, input: int = 0) -> Failure:
    message, sides = f"{OP} needs {needed}, but {found}", [Side(0, 3), Side(1, 3)]
    return Failure("shape-mismatch", message, input=input, sides=sides, likely=[result])


@rule("Conv2D")
def conv(op: Operation) -> Tensor:
    """The filter is [out, height, width, in]. Data with a multiple of its `in` is convolved in groups."""
    x, weights = op.image(), op.ranked(1, 4)
    channels, outputs, per_group = x.dim(3), weights.dim(0), weights.dim(3)
    result = _slide(op, x, outputs)
    if per_group == 0 or differ(mod(channels, per_group), 0):
        needed = f"{show(per_group)} input channels for {operand(1)}, or a multiple of that"
        raise _unfit_channels(needed, f"{operand(0)} has {show(channels)}", result)
    groups = floordiv(channels, per_group)
    if isinstance(groups, int) and differ(mod(outputs, groups), 0):
        needed = f"output channels that divide into {groups} groups ({show(channels)} channels by {show(per_group)})"
        raise _unfit_channels(needed, f"{operand(1)} has {show(outputs)}", result, input=1)
    op.require_size(2, outputs, other=Side(1, 0), gives=result)
    return result


@rule("DepthwiseConv2D")
def depthwise(op: Operation) -> Tensor:
    """The filter is [1, height, width, out]. LiteRT does not read `depth_multiplier`."""
    x, weights = op.image(), op.ranked(1, 4)
    channels, outputs = x.dim(3), weights.dim(3)
    result = _slide(op, x, outputs)
    require_dim(weights, 0, 1, input=1, likely=[result], certain=[result])
    if differ(mod(outputs, channels), 0):
        needed = f"a filter with a multiple of the {show(channels)} channels of {operand(0)}"
        raise _unfit_channels(needed, f"{operand(1)} has {show(outputs)}", result, input=1)
    if op.optional(2):
        op.ranked(2, 1)
    op.require_size(2, outputs, other=Side(1, 3), gives=result)
    return result


@rule(*POOLS)
def pool(op: Operation) -> list[Tensor]:
    x = op.image()
    return [_slide(op, x, x.dim(3))] * len(op.node.outputs)


@rule("TransposeConv")
def transpose_conv(op: Operation) -> Tensor:
    """The output is the first input's value. Convolving it must give the data's size, so several sizes fit."""
    op.require_size(0, 4)
    target, weights, x = op.vector(0) or (None,) * 4, op.ranked(1, 4), op.image(2)
    window = _sound_window(op)
    result = fill(x.dtype, target)._replace(layout="NHWC")
    require_dim(x, 3, weights.dim(3), input=2, other=Side(1, 3), likely=[result], certain=[result])
    op.require_size(3, weights.dim(0), other=Side(1, 0), gives=result)
    for i, axis in enumerate(AXES):
        size = output_size(window, i, target[axis])
        if differ(size, x.dim(axis)):
            needed = f"an output that convolves back to the {axis_word(x, axis)} of {operand(2)}, {show(x.dim(axis))}"
            found = f"{operand(0)} asks for {show(target[axis])}: {arithmetic(window, i, target[axis])} = {show(size)}"
            message, sides = f"{OP} needs {needed}, but {found}", [Side(2, axis)]
            raise Failure("shape-mismatch", message, input=0, sides=sides, likely=[result])
    return result
