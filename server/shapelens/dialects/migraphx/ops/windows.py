"""Convolutions and pooling."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Literal

from shapelens.dialects.migraphx.agreement import (
    require_type,
    same_rank,
    same_size,
)
from shapelens.dialects.migraphx.dtypes import FLOAT8
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.notation import pairs
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import (
    UNBOUNDED,
    Size,
    Sizes,
    between,
    dynamic,
    high,
    is_dynamic,
    lift,
    low,
    sizes_of,
)
from shapelens.dialects.migraphx.strides import (
    arranged,
    fresh,
    like,
    standard,
)
from shapelens.shapes.checks import (
    require_dim,
    require_rank,
    same_dtype,
)
from shapelens.shapes.dims import (
    Dim,
    add,
    ceildiv,
    floordiv,
    less,
    maximum,
    mul,
    product,
    sub,
    total,
)
from shapelens.shapes.failure import Failure, Side, operand
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.window import Window, check_groups, output_size, slide


def _is_automatic(op: Instruction) -> bool:
    return op.choice("padding_mode", "default_", "same_lower", "same_upper") != "default_"


def _per_axis(op: Instruction, name: str, count: int, least: int) -> tuple[int, ...]:
    numbers = op.integers(name, least)
    if len(numbers) != count:
        raise op.invalid(name, f"one value for each of the {count} spatial axes of {operand(0)}")
    return numbers


def _pads(op: Instruction, count: int) -> tuple[tuple[int, int], ...]:
    padding = op.integers("padding", least=0)
    if len(padding) not in (count, 2 * count):
        raise op.invalid("padding", f"{count} or {2 * count} values, as {operand(0)} has {count} spatial axes,")
    return pairs(padding, count)


def _filter(op: Instruction, *, transposed: bool = False) -> Window:
    """The checks that all convolutions share. A stride of 0 divides by zero, and kills the process."""
    x, w = op.inputs[:2]
    same_dtype((x, w))
    same_rank((x, w))
    count = len(require_rank(x, min=3).shape or ()) - 2
    pads = pairs(_per_axis(op, "padding", count, 0), count) if transposed else _pads(op, count)
    stride, dilation = _per_axis(op, "stride", count, 0 if transposed else 1), _per_axis(op, "dilation", count, 0)
    return Window((w.shape or ())[2:], stride, dilation, pads, transposed=transposed)


def _convolved(window: Window, i: int, size: Dim, kernel: Dim) -> Dim:
    """MIGraphX counts in size_t, so an oversized window wraps around: to 1, or with a stride to a vast number."""
    window = window._replace(kernel=(kernel,) * (i + 1))
    steps = sub(output_size(window._replace(stride=()), i, size), 1)
    if not isinstance(steps, int):
        return output_size(window, i, size)
    count = (steps % 2**64 // window.stride[i] + 1) % 2**64
    return count if 0 < count < 2**63 else 1


def _spatial(op: Instruction, window: Window, *, newer: bool = False) -> list[Size]:
    """Ranges aside, padding_mode has no effect on a shape: the importer has already written the pads."""
    x, w = map(sizes_of, op.inputs[:2])
    if any(map(is_dynamic, op.inputs)) and _is_automatic(op):
        return _same(x[2:], window.stride)
    # Before release 2.16, calc_conv_lens gives 0 where axis i is empty, not i + 2. A batch that may be 0 shows it.
    shift = 2 if newer else 0
    return [
        between(
            *(
                0 if 0 in (a(x[i + shift]), b(w[i + shift])) else _convolved(window, i, a(x[i + 2]), b(w[i + 2]))
                for a, b in ((low, high), (high, low))
            )
        )
        for i in range(len(window.stride))
    ]


def _same(sizes: Sizes, strides: Sequence[int]) -> list[Size]:
    return [between(ceildiv(low(n), step), ceildiv(high(n), step)) for n, step in zip(sizes, strides, strict=True)]


def _result(op: Instruction, channels: Size, spatial: Sequence[Size]) -> Tensor:
    x = op.inputs[0]
    sizes = (sizes_of(x)[0], channels, *spatial)
    if any(map(is_dynamic, op.inputs)):
        return dynamic(x.dtype, sizes)
    result = like(x, sizes)
    return arranged(x.dtype, result.shape or (), None) if less(UNBOUNDED, result.size) else result


def _convolve(op: Instruction, window: Window) -> Tensor:
    x, w = op.inputs[:2]
    if not any(map(is_dynamic, op.inputs)):
        try:
            slide(x, window, range(2, x.rank or 0))
        except Failure as failure:
            op.context.report(failure.as_warning())  # MIGraphX itself does not look
    channels = sizes_of(w)[0]
    usual = _result(op, channels, _spatial(op, window))
    if not any(map(is_dynamic, op.inputs)):
        return usual
    return op.either(usual, _result(op, channels, _spatial(op, window, newer=True)))


@rule("convolution")
def convolution(op: Instruction) -> Tensor:
    x, w = op.take(2)
    result = _convolve(op, _filter(op))
    if not any(map(is_dynamic, op.inputs)):
        check_groups(x.dim(1), None, op.integer("group"), per_group=w.dim(1), weights=Side(1, 1), likely=[result])
    return result


@rule("quant_convolution")
def quant_convolution(op: Instruction) -> Tensor:
    x = op.take_static(2, 4)[0]
    same_dtype(op.inputs[2:], (2, 3))
    window = _filter(op)
    require_type(x, ("int8", "float32", "fp4x2", *FLOAT8), "int8, float or an 8-bit or 4-bit float")
    return _convolve(op, window)._replace(dtype=x.dtype and ("int32" if x.dtype == "int8" else "float32"))


def _spread(window: Window, i: int, dims: Sequence[Dim]) -> Dim:
    size, kernel = dims
    reach = mul(window.stride[i], sub(size, 1))
    return maximum(1, total([reach, mul(window.dilation[i], sub(kernel, 1)), 1, -sum(window.pads[i])]))


@rule("convolution_backwards", "deconvolution")
def convolution_backwards(op: Instruction) -> Tensor:
    x, w = map(sizes_of, op.take(2))
    window, group = _filter(op, transposed=True), op.integer("group", least=0)
    if not any(map(is_dynamic, op.inputs)):
        same_size(op.inputs, Side(1, 0), Side(0, 1), "input channels")
    spatial = [lift(partial(_spread, window, i), pair) for i, pair in enumerate(zip(x[2:], w[2:], strict=True))]
    return _result(op, lift(product, (w[1], group)), spatial)


@rule("im2col")
def im2col(op: Instruction) -> Tensor:
    x, w = op.take_static(2)
    require_dim(require_rank(x, 4), 0, 1)
    kernel = (require_rank(w, 4, input=1).shape or ())[1:]
    window = Window(kernel[1:], _per_axis(op, "stride", 2, 1), _per_axis(op, "dilation", 2, 0), _pads(op, 2))
    return standard(x.dtype, [product(map(low, _spatial(op, window))), product(kernel)])


@rule("pooling")
def pooling(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    sizes, count = sizes_of(x), len(require_rank(x, min=3).shape or ()) - 2
    op.choice("mode", "average", "max", "lpnorm")
    automatic, whole = _is_automatic(op), op.flag("dyn_global")
    pads = () if automatic and whole else _pads(op, count)
    stride = _per_axis(op, "stride", count, 0 if whole else 1)
    if whole:
        return fresh(x.dtype, sizes[:2] + (1,) * count, x)
    dilation = _per_axis(op, "dilations", count, 1) if "dilations" in op.node.attrs else ()  # new in ROCm 6
    rounding: Literal["ceil", "floor"] = "ceil" if op.flag("ceil_mode") else "floor"
    window = Window(_per_axis(op, "lengths", count, 1), stride, dilation, pads, rounding=rounding)
    if automatic and is_dynamic(x):
        return _result(op, sizes[1], _same(sizes[2:], stride))
    ends = [_pooled(x.with_shape(tuple(map(end, sizes))), window, automatic) for end in (low, high)]
    return _result(op, sizes[1], list(map(between, *ends)))


def _pooled(x: Tensor, window: Window, automatic: bool) -> Shape:
    """With automatic padding, a window that does not fit counts as if it had two elements to spare."""
    lens = (x.shape or ())[2:]
    if not automatic:
        return (slide(x, window, range(2, x.rank or 0)).shape or ())[2:]
    room = [sub(output_size(window._replace(stride=()), i, size), 1) for i, size in enumerate(lens)]
    divide = ceildiv if window.rounding == "ceil" else floordiv
    return tuple(add(divide(2 if less(n, 0) else n, step), 1) for n, step in zip(room, window.stride, strict=True))
