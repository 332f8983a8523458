"""Convolutions and pools. Much of what is refused here passes onnx's inference, and fails only in onnxruntime."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.windows import PADDINGS, check_lengths, spatial_rank, window_of
from shapelens.graph.uses import NumberUse, WindowUse
from shapelens.shapes.checks import blank, require_dim, require_rank, same_shape
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.convolution import Convolution, filter_of
from shapelens.shapes.dims import Dim, add, differ, floordiv, mul, product, show, sub
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import below, indivisible, unequal
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.shapes.values import dims_of, ints
from shapelens.shapes.window import Window, check_window, effective_pads, output_size, slide

_LAYOUTS = {3: "NCW", 4: "NCHW", 5: "NCDHW"}


def image(x: Tensor, rank: int | None = None) -> Tensor:
    """`x` as batch, channels and spatial axes."""
    x = require_rank(x, rank, min=3)
    return Tensor(x.dtype, x.shape, _LAYOUTS.get(x.rank or 0))


def _window(op: Op, weights: int | None = None, *, transposed: bool = False, pooling: bool = False) -> Window:
    return window_of(op, spatial_rank(op, weights) or 0, weights, transposed=transposed, pooling=pooling)


def _axes(window: Window, first: int = 2) -> tuple[int, ...]:
    return tuple(range(first, first + len(window.kernel)))


def _checked_input(
    op: Op, window: Window, channels: Dim, weights: int | None = None, *, pooling: bool = False
) -> Tensor:
    """The input, once the window is found sound. `channels` are the output's."""
    count = len(window.kernel)
    x = image(op[0], count + 2 if count else None)
    try:
        if op.text("auto_pad"):
            op.choice("auto_pad", *PADDINGS)
        _check_weights_rank(op, x, weights)
        if count:
            check_lengths(op, count)
        check_window(window._replace(padding="explicit"), max_pad_below_kernel=pooling)
        if not pooling:
            _check_weights(op, window, weights)
    except Failure as failure:
        if x.shape:
            failure.likely = failure.certain = (x.with_shape((x.dim(0), channels, *[None] * count)),)
        if failure.code == "rank-mismatch" or op.length("kernel_shape") not in (0, spatial_rank(op, weights)):
            failure.certain = (Tensor(x.dtype),)  # the input's rank may be the mistake
        raise
    return x


def _check_weights_rank(op: Op, x: Tensor, index: int | None) -> None:
    """A kernel_shape tells which of the two is the odd one."""
    if index is not None and differ(op[index].rank, x.rank):
        found = f"{operand(0)} is {show_shape(x.shape)} and {operand(index)} is {show_shape(op[index].shape)}"
        message = f"{OP} needs weights of the same rank as its input, but {found}"
        odd = 0 if op.has("kernel_shape") and op.length("kernel_shape") + 2 == op[index].rank else index
        raise Failure("rank-mismatch", message, input=odd, sides=[Side(0), Side(index)])


def _check_weights(op: Op, window: Window, index: int | None) -> None:
    if window.padding != "explicit" and op.has("pads"):
        raise bad_operand("pads", f"either pads or auto_pad, but has both (auto_pad is {op.text('auto_pad')})")
    if window.padding in ("same", "same_lower") and not window.transposed and max(window.dilation, default=1) > 1:
        op.unsupported("auto_pad", f"with both {op.text('auto_pad')} and dilations; it needs explicit pads")
    if index is None:
        return
    written = op.integers("kernel_shape")
    if written and window.kernel and unequal_shapes(written, window.kernel):
        found = f"it is {show_shape(written)} and {operand(index)} has {show_shape(window.kernel)}"
        message = f"{OP} needs a kernel_shape that matches its weights, but {found}"
        sides = [Side(index, 2 + i) for i, size in enumerate(written) if differ(size, window.kernel[i])]
        raise Failure("shape-mismatch", message, attribute="kernel_shape", sides=sides)


def _check_bias(op: Op, index: int, y: Tensor, weights: Side) -> None:
    if differ(op[index].rank, 1) or unequal(op[index].dim(0), y.dim(1)):
        raise op.misshapen(index, f"a bias for each of its {show(y.dim(1))} output channels", [y], weights)


def _convolution(op: Op, weights: int, *, transposed: bool = False) -> Convolution:
    window, groups = _window(op, weights, transposed=transposed), op.integer("group", 1)
    c = Convolution(window, _axes(window), 1, filter_of(op[weights], weights), groups)
    op.note_window(c)
    op.note(NumberUse("group", groups, "group"))
    return c


def convolved(op: Op, weights: int = 1, bias: int | None = 2) -> Tensor:
    """The weights are [M, C / group, kernel...]."""
    c = _convolution(op, weights)
    y = op.convolve(_checked_input(op, c.window, c.filter.whole, weights), c)
    if bias:
        _check_bias(op, bias, y, Side(weights, 0))
    return y


rule("Conv")(convolved)


@rule("ConvInteger")
def conv_integer(op: Op) -> Tensor:
    return convolved(op, bias=None)


@rule("DeformConv")
def deform_conv(op: Op) -> Tensor:
    return convolved(op, bias=3)


@rule("QLinearConv")
def quantised_conv(op: Op) -> Tensor:
    return convolved(op, weights=3, bias=8)


@rule("ConvTranspose")
def conv_transpose(op: Op) -> Tensor:
    """The weights are [C, M / group, kernel...]."""
    c = _convolution(op, 1, transposed=True)
    op.dims("output_shape", "size")
    x = _checked_input(op, c.window, mul(c.filter.share, op.integer("group", 1, least=1)), 1)
    y = op.convolve(x, c, partial(_slide_back, op))
    _check_bias(op, 2, y, Side(1, 1))
    return y


def _slide_back(
    op: Op, x: Tensor, window: Window, axes: Sequence[int], *, channels: tuple[int, Dim], input: int
) -> Tensor:
    if x.shape is None:
        return x
    if op.has("output_shape"):
        y = x.with_shape((x.dim(0), channels[1], *_told_sizes(op, x, window)))
    elif window.padding in ("same", "same_lower"):
        sizes = (_same_transposed(op, window, i, x.dim(axis)) for i, axis in enumerate(axes))
        y = x.with_shape((x.dim(0), channels[1], *sizes))
    else:
        y = slide(x, window, axes, channels=channels, input=input)
    for extra, stride in zip(window.output_padding, window.stride, strict=True):
        if extra >= stride:  # the standard also allows one below the dilation, but onnxruntime does not
            message = f"{OP} needs an output padding below the stride, but it is {extra} and the stride is {stride}"
            raise Failure(
                "invalid-attribute", message, attribute="output_padding", likely=[y], certain=[blank(y, axes)]
            )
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
        if below(most, size):
            found = f"it is {size} and {operand(0)} has {sized(x, i + 2, show(x.dim(i + 2)))}"
            message = f"{OP} needs an output_shape of at most {show(most)}, but {found}"
            raise Failure("shape-mismatch", message, attribute="output_shape", sides=[Side(0, i + 2)])
    return sizes[-count:]


def pool(op: Op, first: int = 2) -> list[Tensor]:
    """`first` is the first spatial axis in the file, for a caller that has moved the channels to the front."""
    window = _window(op, pooling=True)
    op.note(WindowUse(window, _axes(window, first)))
    x, axes = _checked_input(op, window, op[0].dim(1), pooling=True), _axes(window)
    y = slide(x, window, axes, smallest=0, overhang=True)
    if y.shape and (window.rounding == "ceil" or window.padding != "explicit"):
        sizes = (_pooled(op, window, i, x.dim(axis), y.dim(axis)) for i, axis in enumerate(axes))
        y = y.with_shape((*y.shape[:2], *sizes))
    return [y, y]


rule("AveragePool", "LpPool", "MaxPool")(pool)


def _pooled(op: Op, window: Window, i: int, size: Dim, run: Dim) -> Dim:
    """The size along one axis, unless onnx's inference and onnxruntime differ on it."""
    inferred = window._replace(drop_last=window.drop_last and op.version >= 22)
    if window.padding != "explicit" and op.has("pads"):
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
    window = _window(op, transposed=True)
    op.note(WindowUse(window, axes := _axes(window)))
    x = _checked_input(op, window, op[0].dim(1))
    same_shape([x, op[1]])
    if op.given(2):
        return x.with_shape(dims_of(op[2]) or blank(x, axes).shape)
    return slide(x, window, axes)


@rule("Col2Im")
def col2im(op: Op) -> Tensor:
    """From [N, C * block, windows] to [N, C, image...]."""
    x, sizes, block = op.ranked(0, 3), dims_of(op[1]), dims_of(op[2])
    if sizes is None:
        return Tensor(x.dtype)
    check_lengths(op, len(sizes))
    if block is None:
        return x.with_shape((x.dim(0), None, *sizes))
    if len(block) != len(sizes) or min(ints(op[2]) or [1]) < 1:
        raise op.misshapen(2, f"{len(sizes)} block sizes of at least 1")
    window = window_of(op, len(sizes))._replace(kernel=block)
    check_window(window)
    y = x.with_shape((x.dim(0), floordiv(x.dim(1), product(block)), *sizes))
    if indivisible(x.dim(1), product(block)):
        raise op.misshapen(0, f"a multiple of {show(product(block))} on axis 1", [blank(y, [1])])
    counts = [output_size(window, i, size) for i, size in enumerate(sizes)]
    if any(below(count, 1) for count in counts):
        raise bad_operand(1, f"an image that holds a block of {show_shape(block)}, but it is {show_shape(sizes)}")
    require_dim(x, 2, product(counts), likely=[y], certain=[y])
    return y


@rule("CausalConvWithState")
def causal_conv(op: Op) -> list[Tensor]:
    x, w = op.ranked(0, 3), op.ranked(1, 3)
    channels = require_dim(w, 0, x.dim(1), input=1, other=Side(0, 1))
    op.contract(x.size, w.dim(2))
    history = mul(sub(w.dim(2), 1), op.integer("dilation", 1, least=1))
    return [x.plain(), x.with_shape((x.dim(0), channels, history))]
