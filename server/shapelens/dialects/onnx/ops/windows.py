"""Convolutions and pools. Much of what is refused here passes onnx's inference, and fails only in onnxruntime."""

from __future__ import annotations

from collections.abc import Callable

from shapelens.dialects.onnx.arguments import Op, misshapen
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.windows import (
    ALL_POOLS,
    PADDINGS,
    POOLS,
    WEIGHTS,
    check_lengths,
    spatial_rank,
    weights_input,
    window_of,
)
from shapelens.shapes.checks import blank, require_dim, require_rank, same_shape
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.dims import Dim, add, differ, floordiv, less, mod, mul, product, show, sub
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.shapes.values import dims_of, ints
from shapelens.shapes.window import Window, check_groups, check_window, effective_pads, output_size, slide

_LAYOUTS = {3: "NCW", 4: "NCHW", 5: "NCDHW"}
_BIASES = {"Conv": 2, "ConvTranspose": 2, "DeformConv": 3, "QLinearConv": 8, "com.microsoft.FusedConv": 2}


def image(x: Tensor, rank: int | None = None) -> Tensor:
    """`x` as batch, channels and spatial axes."""
    x = require_rank(x, rank, min=3)
    return Tensor(x.dtype, x.shape, _LAYOUTS.get(x.rank or 0))


def _prepare(op: Op, channels: Callable[[Tensor], Dim]) -> tuple[Tensor, Window, range]:
    """The input, the checked window and the spatial axes."""
    count = spatial_rank(op)
    x = image(op[0], count + 2 if count else None)
    window = window_of(op, count or 0)
    try:
        if op.text("auto_pad"):
            op.choice("auto_pad", *PADDINGS)
        _check_weights_rank(op, x)
        if count:
            check_lengths(op, count)
        check_window(window._replace(padding="explicit"), max_pad_below_kernel=op.name in ALL_POOLS)
        if op.name not in ALL_POOLS:
            _check_weights(op, x, window)
    except Failure as failure:
        if x.shape:
            failure.likely = failure.certain = (x.with_shape((x.dim(0), channels(x), *[None] * (count or 0))),)
        if failure.code == "rank-mismatch" or op.length("kernel_shape") not in (0, count):
            failure.certain = (Tensor(x.dtype),)  # the input's rank may be the mistake
        raise
    return x, window, range(2, 2 + (count or 0))


def _check_weights_rank(op: Op, x: Tensor) -> None:
    """A kernel_shape tells which of the two is the odd one."""
    index = weights_input(op)
    if index is not None and differ(op[index].rank, x.rank):
        found = f"{operand(0)} is {show_shape(x.shape)} and {operand(index)} is {show_shape(op[index].shape)}"
        message = f"{OP} needs weights of the same rank as its input, but {found}"
        odd = 0 if "kernel_shape" in op.written and op.length("kernel_shape") + 2 == op[index].rank else index
        raise Failure("rank-mismatch", message, input=odd, sides=[Side(0), Side(index)])


def _check_weights(op: Op, x: Tensor, window: Window) -> None:
    if window.padding != "explicit" and "pads" in op.written:
        raise bad_operand("pads", f"either pads or auto_pad, but has both (auto_pad is {op.text('auto_pad')})")
    if window.padding in ("same", "same_lower") and not window.transposed and max(window.dilation, default=1) > 1:
        op.unsupported("auto_pad", f"with both {op.text('auto_pad')} and dilations; it needs explicit pads")
    index = weights_input(op)
    if index is None:
        return
    written = op.integers("kernel_shape")
    if written and window.kernel and shapes_differ(written, window.kernel):
        found = f"it is {show_shape(written)} and {operand(index)} has {show_shape(window.kernel)}"
        message = f"{OP} needs a kernel_shape that matches its weights, but {found}"
        sides = [Side(index, 2 + i) for i, size in enumerate(written) if differ(size, window.kernel[i])]
        raise Failure("shape-mismatch", message, attribute="kernel_shape", sides=sides)


def _check_bias(op: Op, y: Tensor, weights: Side) -> None:
    index = _BIASES.get(op.name)
    if index and (differ(op[index].rank, 1) or differ(op[index].dim(0), y.dim(1))):
        raise misshapen(op, index, f"a bias for each of its {show(y.dim(1))} output channels", [y], weights)


def conv(op: Op) -> Tensor:
    """The weights are [M, C / group, kernel...]."""
    index = weights_input(op) or 1
    w = op[index]
    x, window, axes = _prepare(op, lambda x: w.dim(0))
    y = slide(x, window, axes, channels=(1, w.dim(0)))
    check_groups(x.dim(1), w.dim(0), op.integer("group", 1), per_group=w.dim(1), weights=Side(index, 1), likely=[y])
    _check_bias(op, y, Side(index, 0))
    return y


rule(*(name for name in WEIGHTS if name != "ConvTranspose"))(conv)


@rule("ConvTranspose")
def conv_transpose(op: Op) -> Tensor:
    """The weights are [C, M / group, kernel...]."""
    w, group = op[1], op.positive("group", 1)
    channels = mul(w.dim(1), group)
    x, window, axes = _prepare(op, lambda x: channels)
    if x.shape is None:
        return x
    if "output_shape" in op.written:
        y = x.with_shape((x.dim(0), channels, *_told_sizes(op, x, window)))
    elif window.padding in ("same", "same_lower"):
        sizes = (_same_transposed(op, window, i, x.dim(axis)) for i, axis in enumerate(axes))
        y = x.with_shape((x.dim(0), channels, *sizes))
    else:
        y = slide(x, window, axes, channels=(1, channels))
    for extra, stride in zip(window.output_padding, window.stride, strict=True):
        if extra >= stride:  # the standard also allows one below the dilation, but onnxruntime does not
            message = f"{OP} needs an output padding below the stride, but it is {extra} and the stride is {stride}"
            raise Failure(
                "invalid-attribute", message, attribute="output_padding", likely=[y], certain=[blank(y, axes)]
            )
    require_dim(x, 1, w.dim(0), other=Side(1, 0), likely=[y], certain=[y])
    check_groups(x.dim(1), channels, group, likely=[y])
    _check_bias(op, y, Side(1, 1))
    return y


def _unpadded(window: Window, i: int, size: Dim) -> Dim:
    return output_size(window._replace(padding="valid"), i, size)


def _same_transposed(op: Op, window: Window, i: int, size: Dim) -> Dim:
    """onnxruntime pads the output padding away again, and onnx does not."""
    inferred, run = (
        sub(_unpadded(window, i, size), add(*effective_pads(variant, i, size)))
        for variant in (window._replace(output_padding=()), window)
    )
    return op.disputed(f"axis {i + 2}", inferred, run)


def _told_sizes(op: Op, x: Tensor, window: Window) -> tuple[Dim, ...]:
    sizes, count = op.integers("output_shape"), len(window.kernel)
    if len(sizes) not in (count, count + 2) or min(sizes) < 0:
        raise bad_operand("output_shape", f"an output_shape of {count} spatial sizes, but it is {show_shape(sizes)}")
    for i, size in enumerate(sizes[-count:]):
        # It may exceed the full output only by less than a stride, so that a convolution would lead back to the input.
        full = _unpadded(window._replace(output_padding=()), i, x.dim(i + 2))
        most = add(full, max(window.stride[i] - 1, window.output_padding[i]))
        if less(most, size):
            found = f"it is {size} and {operand(0)} has {sized(x, i + 2, show(x.dim(i + 2)))}"
            message = f"{OP} needs an output_shape of at most {show(most)}, but {found}"
            raise Failure("shape-mismatch", message, attribute="output_shape", sides=[Side(0, i + 2)])
    return sizes[-count:]


def pool(op: Op) -> list[Tensor]:
    x, window, axes = _prepare(op, lambda x: x.dim(1))
    y = slide(x, window, axes, smallest=0, overhang=True)
    if y.shape and (window.rounding == "ceil" or window.padding != "explicit"):
        sizes = (_pooled(op, window, i, x.dim(axis), y.dim(axis)) for i, axis in enumerate(axes))
        y = y.with_shape((*y.shape[:2], *sizes))
    return [y, y]


rule(*POOLS)(pool)


def _pooled(op: Op, window: Window, i: int, size: Dim, run: Dim) -> Dim:
    """The size along one axis, unless onnx's inference and onnxruntime differ on it."""
    inferred = window._replace(drop_last=window.drop_last and op.version >= 22)
    if window.padding != "explicit" and "pads" in op.written:
        inferred = inferred._replace(padding="explicit")  # onnx prefers the pads, and onnxruntime auto_pad
    if window.padding in ("same", "same_lower") and window.dilation[i] > 1:
        # onnxruntime pads for the kernel as if it were not dilated.
        begin, end = effective_pads(window._replace(dilation=()), i, size)
        if isinstance(begin, int) and isinstance(end, int):
            run = output_size(window._replace(padding="explicit", pads=((begin, end),) * (i + 1)), i, size)
    return op.disputed(f"axis {i + 2}", output_size(inferred, i, size), run)


@rule("GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool")
def global_pool(op: Op) -> Tensor:
    x = image(op[0])
    return x.with_shape(x.shape and (*x.shape[:2], *[1] * (len(x.shape) - 2)))


@rule("MaxUnpool")
def max_unpool(op: Op) -> Tensor:
    x, window, axes = _prepare(op, lambda x: x.dim(1))
    same_shape([x, op[1]])
    if op.given(2):
        return x.with_shape(dims_of(op[2]) or blank(x, axes).shape)
    return slide(x, window, axes)


@rule("Col2Im")
def col2im(op: Op) -> Tensor:
    """From [N, C * block, windows] to [N, C, image...]."""
    x, sizes, block = require_rank(op[0], 3), dims_of(op[1]), dims_of(op[2])
    if sizes is None:
        return Tensor(x.dtype)
    check_lengths(op, len(sizes))
    if block is None:
        return x.with_shape((x.dim(0), None, *sizes))
    if len(block) != len(sizes) or min(ints(op[2]) or [1]) < 1:
        raise misshapen(op, 2, f"{len(sizes)} block sizes of at least 1")
    window = window_of(op, len(sizes))._replace(kernel=block)
    check_window(window)
    y = x.with_shape((x.dim(0), floordiv(x.dim(1), product(block)), *sizes))
    if differ(mod(x.dim(1), product(block)), 0):
        raise misshapen(op, 0, f"a multiple of {show(product(block))} on axis 1", [blank(y, [1])])
    require_dim(x, 2, product(output_size(window, i, size) for i, size in enumerate(sizes)), likely=[y], certain=[y])
    return y


@rule("CausalConvWithState")
def causal_conv(op: Op) -> list[Tensor]:
    x, w = require_rank(op[0], 3), require_rank(op[1], 3, input=1)
    channels = require_dim(w, 0, x.dim(1), input=1, other=Side(0, 1))
    history = mul(sub(w.dim(2), 1), op.positive("dilation", 1))
    return [x.plain(), x.with_shape((x.dim(0), channels, history))]
