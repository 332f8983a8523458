"""Convolutions and pooling."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from shapelens.dialects.migraphx.agreement import require_type, same_rank, same_size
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
from shapelens.dialects.migraphx.strides import arranged, fresh, like, standard
from shapelens.graph.uses import WindowUse
from shapelens.shapes.checks import require_dim, require_rank, same_dtype
from shapelens.shapes.convolution import Convolution, Filter, multiply_adds
from shapelens.shapes.dims import Dim, add, ceildiv, floordiv, less, maximum, mul, product, sub, total
from shapelens.shapes.failure import Failure, Side, operand
from shapelens.shapes.lists import fitted
from shapelens.shapes.requirements import advisory, may_fall_below
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.window import Window, output_size, slide


def _is_automatic(op: Instruction) -> bool:
    return op.choice("padding_mode", "default_", "same_lower", "same_upper") != "default_"


def _written(op: Instruction, kernel: Shape, dilation: str = "dilation", *, transposed: bool = False) -> Window:
    """The window before any check: a list of the wrong length is cut or filled."""
    count = len(kernel)
    padding = _listed(op, "padding")
    pads = pairs(padding if len(padding) == 2 * count else fitted(padding, count, 0), count)
    same = op.value("padding_mode") not in (0, "default_") and any(map(is_dynamic, op.inputs)) and not transposed
    stride, dilations = (fitted(_listed(op, name), count, 1) for name in ("stride", dilation))
    return Window(kernel, stride, dilations, pads, "same" if same else "explicit", transposed=transposed)


def _listed(op: Instruction, name: str) -> tuple[int, ...]:
    value = op.value(name)
    return value if isinstance(value, tuple) else ()


def _check_list(op: Instruction, name: str, count: int, least: int) -> None:
    if len(op.integers(name, least=least)) != count:
        raise op.invalid(name, f"one value for each of the {count} spatial axes of {operand(0)}")


def _check_padding(op: Instruction, count: int) -> None:
    if len(op.integers("padding", least=0)) not in (count, 2 * count):
        raise op.invalid("padding", f"{count} or {2 * count} values, as {operand(0)} has {count} spatial axes,")


def _convolution(op: Instruction, *, transposed: bool = False) -> Convolution:
    """Notes and checks what all convolutions share. A stride of 0 divides by zero, and kills the process."""
    x, w = op.inputs[:2]
    kernel, group = (w.shape or ())[2:], op.value("group")
    weights = Filter(None, w.dim(1), 1, share_axis=1)  # MIGraphX lets the output channels not divide into groups
    window, count = _written(op, kernel, transposed=transposed), len(kernel)
    c = Convolution(window, tuple(range(2, count + 2)), 1, weights, group if isinstance(group, int) else 1)
    if count and w.rank == x.rank:
        op.note_window(c)
    op.number("group", "group")
    same_dtype((x, w))
    same_rank((x, w))
    op.ranked(0, min=3)
    if transposed:
        _check_list(op, "padding", count, 0)
    _check_padding(op, count)
    _check_list(op, "stride", count, 0 if transposed else 1)
    _check_list(op, "dilation", count, 0)
    return c


def _counted(op: Instruction, c: Convolution, y: Tensor) -> Tensor:
    """For the convolutions whose groups MIGraphX does not check."""
    op.contract(*multiply_adds(op[0], y, c))
    return y


def _convolved(window: Window, i: int, size: Dim, kernel: Dim) -> Dim:
    """MIGraphX counts in size_t, so an oversized window wraps around: to 1, or with a stride to a vast number."""
    window = window._replace(kernel=(kernel,) * (i + 1))
    steps = sub(output_size(window._replace(stride=()), i, size), 1)
    if not isinstance(steps, int):
        length = output_size(window, i, size)
        if may_fall_below(steps, 0):
            return maximum(length, 1) if window.stride[i] == 1 else None
        return length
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


def _slide(op: Instruction, window: Window) -> Tensor:
    x, w = op.inputs[:2]
    if not any(map(is_dynamic, op.inputs)):
        try:
            with advisory():
                slide(x, window, range(2, x.rank or 0))
        except Failure as failure:
            op.warn(failure)  # MIGraphX itself does not look
    channels = sizes_of(w)[0]
    usual = _result(op, channels, _spatial(op, window))
    if not any(map(is_dynamic, op.inputs)):
        return usual
    return op.either(usual, _result(op, channels, _spatial(op, window, newer=True)))


@rule("convolution")
def convolution(op: Instruction) -> Tensor:
    x, w = op.take(2)
    c = _convolution(op)
    y = _slide(op, c.window)
    return _counted(op, c, y) if is_dynamic(x) or is_dynamic(w) else op.convolve(x, c, lambda *_, **__: y)


@rule("quant_convolution")
def quant_convolution(op: Instruction) -> Tensor:
    x = op.take_static(2, 4)[0]
    c = _convolution(op)
    same_dtype(op.inputs[2:], (2, 3))
    require_type(x, ("int8", "float32", "fp4x2", *FLOAT8), "int8, float or an 8-bit or 4-bit float")
    y = _counted(op, c, _slide(op, c.window))
    return y._replace(dtype=x.dtype and ("int32" if x.dtype == "int8" else "float32"))


def _spread(window: Window, i: int, dims: Sequence[Dim]) -> Dim:
    size, kernel = dims
    reach = mul(window.stride[i], sub(size, 1))
    return maximum(1, total([reach, mul(window.dilation[i], sub(kernel, 1)), 1, -sum(window.pads[i])]))


@rule("convolution_backwards", "deconvolution")
def convolution_backwards(op: Instruction) -> Tensor:
    x, w = map(sizes_of, op.take(2))
    c, group = _convolution(op, transposed=True), op.integer("group", least=0)
    if not any(map(is_dynamic, op.inputs)):
        same_size(op.inputs, Side(1, 0), Side(0, 1), "input channels")
    spatial = [lift(partial(_spread, c.window, i), pair) for i, pair in enumerate(zip(x[2:], w[2:], strict=True))]
    return _counted(op, c, _result(op, lift(product, (w[1], group)), spatial))


@rule("im2col")
def im2col(op: Instruction) -> Tensor:
    x, w = op.take_static(2)
    require_dim(require_rank(x, 4), 0, 1)
    kernel = (require_rank(w, 4, input=1).shape or ())[1:]
    _check_list(op, "stride", 2, 1)
    _check_list(op, "dilation", 2, 0)
    _check_padding(op, 2)
    return standard(x.dtype, [product(map(low, _spatial(op, _written(op, kernel[1:])))), product(kernel)])


@rule("pooling")
def pooling(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    sizes, count = sizes_of(x), len(require_rank(x, min=3).shape or ()) - 2
    whole = op.flag("dyn_global")
    window = _written(op, fitted(_listed(op, "lengths"), count, 1), "dilations")
    if not whole:
        window = window._replace(rounding="ceil" if op.flag("ceil_mode") else "floor")
        op.note(WindowUse(window, tuple(range(2, count + 2))))
    op.choice("mode", "average", "max", "lpnorm")
    automatic = _is_automatic(op)
    if not (automatic and whole):
        _check_padding(op, count)
    _check_list(op, "stride", count, 0 if whole else 1)
    if whole:
        return fresh(x.dtype, sizes[:2] + (1,) * count, x)
    if "dilations" in op.node.attrs:  # new in ROCm 6
        _check_list(op, "dilations", count, 1)
    _check_list(op, "lengths", count, 1)
    if automatic and is_dynamic(x):
        return _result(op, sizes[1], _same(sizes[2:], window.stride))
    ends = [_pooled(x.with_shape(tuple(map(end, sizes))), window, automatic) for end in (low, high)]
    return _result(op, sizes[1], list(map(between, *ends)))


def _pooled(x: Tensor, window: Window, automatic: bool) -> Shape:
    """With automatic padding, a window that does not fit counts as if it had two elements to spare."""
    lens = (x.shape or ())[2:]
    if not automatic:
        return (slide(x, window, range(2, x.rank or 0)).shape or ())[2:]
    room = [sub(output_size(window._replace(stride=()), i, size), 1) for i, size in enumerate(lens)]
    room = [None if may_fall_below(n, 0) else n for n in room]
    divide = ceildiv if window.rounding == "ceil" else floordiv
    return tuple(add(divide(2 if less(n, 0) else n, step), 1) for n, step in zip(room, window.stride, strict=True))
