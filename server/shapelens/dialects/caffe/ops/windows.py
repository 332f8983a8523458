"""Convolutions and pools."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.caffe import geometry
from shapelens.dialects.caffe.layer import UNRANKED, Layer, blob, require_elements
from shapelens.dialects.caffe.ops import rule
from shapelens.dialects.caffe.read import VOLUMES
from shapelens.graph.arguments import Undecided
from shapelens.graph.uses import WindowUse
from shapelens.shapes.checks import require_rank, same_shape
from shapelens.shapes.convolution import Convolution, Filter, check_groups, multiply_adds
from shapelens.shapes.dims import Dim, add, ceildiv, floordiv, mul, product, show, sub
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import advisory, below, indivisible
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.window import Window, check_window, output_sizes, slide

MAX_PYRAMID = 16  # more levels have more bins than a blob can hold


def _slide(
    op: Layer, x: Tensor, window: Window, axes: Sequence[int], channels: tuple[int, Dim], smallest: int = 0
) -> Tensor:
    """Caffe's set-up takes a kernel that overhangs its input, and even an empty top; both are worth a warning."""
    x = blob(*x.shape) if channels[0] == 1 and x.shape and not x.layout else x
    top = slide(x, window, axes, channels=channels, smallest=smallest, overhang=True)
    if x.size != 0 and not all(isinstance(count := top.dim(axis), int) and count > 1 for axis in axes):
        try:
            with advisory():
                slide(x, window, axes, channels=channels, overhang=op.name in ("Pooling", "Pooling3D"))
        except Failure as overhang:
            op.warn(overhang)
    return top


def _convolve(op: Layer, x: Tensor, c: Convolution, *, smallest: int = 0) -> Tensor:
    """`c.filter.whole` is num_output even if it is transposed, since Caffe is not told one group's share."""

    def sliding(x: Tensor, window: Window, axes: Sequence[int], *, channels: tuple[int, Dim], input: int) -> Tensor:
        return _slide(op, x, window, axes, (c.channels, c.filter.whole), smallest)

    if not c.window.transposed:
        return op.convolve(x, c, sliding)
    top = op.convolve(x, c._replace(filter=Filter(None, None)), sliding)
    check_groups(x, c, c.groups or 1, top)
    return top


def _convolution_window(op: Layer, x: Tensor) -> tuple[int, Window, tuple[int, ...]]:
    """The axis of the channels, the window, and the axes after the channels, which it slides along."""
    axis = op.fixed_axis(x.rank)
    axes = tuple(range(axis + 1, x.rank)) if x.rank else ()
    return axis, geometry.window(op.node, len(axes)), axes


def _check_window(op: Layer, x: Tensor, window: Window) -> None:
    geometry.check_spelling(op.node, None if x.rank is None else len(window.kernel))
    check_window(window._replace(dilation=(), pads=()))  # a side's pad below 0 crops
    if 0 in window.dilation:
        op.warn(bad_operand("dilation", "a dilation of at least 1, but it is 0"))


@rule("Convolution", "Deconvolution", "DepthwiseConvolution")
def convolution(op: Layer) -> list[Tensor]:
    bottoms, outputs, groups = op.tensors, op.integer("num_output"), op.integer("group")
    x = next((bottom for bottom in bottoms if bottom.shape is not None), op[0])
    axis, window, axes = _convolution_window(op, x)
    c = Convolution(window, axes, axis, Filter(outputs, None), groups)
    op.note_window(c)
    op.number("num_output", "width")
    op.number("group", "group")
    if len(bottoms) != op.tops:
        raise Failure("wrong-arity", f"{OP} needs as many tops as bottoms ({len(bottoms)}), but has {op.tops}")
    x = x if len(bottoms) == 1 else same_shape(bottoms)
    _check_window(op, x, window)
    op.integer("num_output", least=1)
    require_elements(x, axis, axis + 1)
    try:
        # The bias is spread by a blob of the top's spatial size, which Caffe cannot make empty.
        top = _convolve(op, x, c, smallest=int(op.flag("bias_term")))
    except Failure as failure:
        failure.likely, failure.certain = failure.likely * op.tops, failure.certain * op.tops
        raise
    if op.tops > 1:
        op.contract(op.tops - 1, *multiply_adds(x, top, c))
    whole, split = (x.dim(axis), outputs) if window.transposed else (outputs, x.dim(axis))
    _learn_filters(op, None if x.shape is None else (whole, floordiv(split, groups), *window.kernel), outputs)
    return [top] * op.tops


def _learn_filters(op: Layer, filters: Shape | None, outputs: Dim) -> None:
    is_bilinear = op.value("weight_filler").get("type") == "bilinear"
    if filters and is_bilinear and (len(filters) != 4 or filters[2] != filters[3]):
        found = show_shape(filters[2:])
        op.context.report(bad_operand("kernel", f"a square 2-D kernel for the bilinear filler, but it is {found}"))
    op.learn_with_bias(filters, outputs)


@rule("ConvolutionDepthwise")
def convolution_depthwise(op: Layer) -> Tensor:
    """It keeps the channels, whatever num_output and group say."""
    x = op.ranked(0, 4)
    c = Convolution(geometry.window(op.node, 2), (2, 3), 1, Filter(x.dim(1), 1), groups=None)
    op.note_window(c)
    check_window(c.window._replace(pads=()))
    _learn_filters(op, (x.dim(1), 1, *c.window.kernel), x.dim(1))
    return _convolve(op, x, c)


def _clip_window(op: Layer, x: Tensor) -> tuple[Tensor, Window]:
    """C3D's window over frames, height and width."""
    if not op.has("kernel_depth"):
        raise op.another_forks()
    if x.rank != 5 and op.node.at.field.name == "layers":
        x = UNRANKED  # C3D 1.0 gives every blob five axes, where the rules for stock layers give fewer
    kernel = (op.integer("kernel_depth", least=1), *[op.integer("kernel_size", least=1)] * 2)
    stride = (op.integer("temporal_stride", least=1), *[op.integer("stride", least=1)] * 2)
    pads = tuple((pad, pad) for pad in (op.node.attrs.get("temporal_pad", 0), op.value("pad"), op.value("pad")))
    return require_rank(x, 5), Window(kernel, stride, pads=pads)


@rule("Convolution3D", "Deconvolution3D")
def clip_convolution(op: Layer) -> Tensor:
    x, window = _clip_window(op, op[0])
    window = window._replace(rounding="truncate", transposed=op.name == "Deconvolution3D")
    outputs = op.integer("num_output", least=1)
    channels = (x.dim(1), outputs) if window.transposed else (outputs, x.dim(1))
    op.learn_with_bias((*channels, *window.kernel), outputs)
    return _convolve(op, x, Convolution(window, (2, 3, 4), 1, Filter(outputs, None)))


@rule("Pooling3D")
def clip_pooling(op: Layer) -> Tensor:
    """Unlike Pooling, it keeps a last window that starts in the padding (pool3d_layer.cpp)."""
    x, window = _clip_window(op, op[0])
    window = window._replace(rounding="ceil")
    op.note(WindowUse(window, (2, 3, 4)))
    return _slide(op, x, window, (2, 3, 4), channels=(1, x.dim(1)))


@rule("Im2col")
def im2col(op: Layer) -> Tensor:
    x = op[0]
    axis, window, axes = _convolution_window(op, x)
    if axes:
        op.note(WindowUse(window, axes))
    _check_window(op, x, window)
    if x.shape is None:
        return UNRANKED
    require_rank(x, min=axis + 2)
    return _slide(op, x, window, axes, channels=(axis, mul(x.dim(axis), product(window.kernel))))


@rule("padding")
def padding(op: Layer) -> Tensor:
    """The oldest files pad in a layer of its own, which Caffe folds into the next."""
    n, c, h, w = op.ranked(0, 4).shape or ()
    both_sides = 2 * op.node.data.get("pad", 0)
    return blob(n, c, add(h, both_sides), add(w, both_sides))


@rule("Pooling")
def pooling(op: Layer) -> list[Tensor]:
    rank = 5 if len(geometry.plain_values(op.node, "kernel")) == 3 else 4
    if op[0].rank in (rank, None) and not op.flag("global_pooling"):
        op.note(WindowUse(geometry.window(op.node, rank - 2), tuple(range(2, rank))))
    if op.tops > 1 and op.value("pool") != "MAX":
        message = f"{OP} gives a second top, the mask, only with pool: MAX, but has {op.value('pool')}"
        raise Failure("wrong-arity", message, output=1)
    x = _pooled(op, op[0])
    if x.shape is None:
        raise Undecided
    sizes = x.shape[2:]
    if op.flag("global_pooling"):
        return [_global_pool(op, x, len(sizes))] * op.tops
    geometry.check_spelling(op.node, len(sizes))
    window = geometry.window(op.node, len(sizes))
    sides = geometry.side_pads(op.node)
    check_window(window, max_pad_below_kernel=not sides)
    if any(end >= kernel for (_, end), kernel in zip(sides, geometry.values(op.node, "kernel", 2), strict=False)):
        return [blob(x.dim(0), x.dim(1), None, None)] * op.tops  # the fork may drop a window, however it rounds
    if op.value("pool") == "STOCHASTIC" and not sides and any(map(any, window.pads)):
        raise bad_operand("pad", "pool: MAX or AVE to take a pad, but has STOCHASTIC")
    top = _slide(op, x, window, range(2, len(x.shape)), channels=(1, x.dim(1)))
    _remark_on_rounding(op, window, sizes)
    return [top] * op.tops


def _pooled(op: Layer, x: Tensor) -> Tensor:
    """Stock Caffe pools images alone. A file that lists three kernel sizes is for a fork that also pools volumes."""
    if len(geometry.plain_values(op.node, "kernel")) == 3:
        return require_rank(x, 5)
    if x.rank in (5, None) and op.context.facts(VOLUMES):
        return x
    try:
        return require_rank(x, 4)
    except Failure as failure:
        failure.message += "; only forks pool volumes, given a kernel_size for each axis" * (x.rank == 5)
        raise


def _remark_on_rounding(op: Layer, window: Window, sizes: Sequence[Dim]) -> None:
    floored = output_sizes(window._replace(rounding="floor"), sizes)
    if floored != output_sizes(window, sizes):
        op.context.remark(f"Pooling rounds up; rounding down, as Convolution does, gives {show_shape(floored)}.")


def _global_pool(op: Layer, x: Tensor, axes: int) -> Tensor:
    if any(op.has(field) for field in geometry.SPELLINGS["kernel"].fields):
        raise bad_operand("kernel", "either global_pooling or a kernel, but has both")
    for role in ("pad", "stride"):
        if fault := geometry.spelling_fault(op.node, role, axes):
            raise fault
        needed = geometry.SPELLINGS[role].default
        for value in geometry.values(op.node, role, axes):
            if value != needed:
                raise bad_operand(role, f"a {role} of {needed} with global_pooling, but it is {value}")
    require_elements(x, 2)
    return blob(x.dim(0), x.dim(1), *[None if geometry.side_pads(op.node) else 1] * axes)


@rule("SPP")
def pyramid_pooling(op: Layer) -> Tensor:
    x = op.ranked(0, 4)
    require_elements(x, 2)
    levels = op.integer("pyramid_height", least=1)
    if levels > MAX_PYRAMID:
        raise bad_operand("pyramid_height", f"at most {MAX_PYRAMID} levels, but has {levels}")
    if levels == 1:
        return blob(x.dim(0), x.dim(1), 1, 1)
    for level in range(levels):
        for axis in (2, 3):
            _check_level(op, x, axis, 2**level)
    return blob(x.dim(0), mul(x.dim(1), (4**levels - 1) // 3))


def _check_level(op: Layer, x: Tensor, axis: int, bins: int) -> None:
    """Each level is a pool, padded to fill its bins (spp_layer.cpp)."""
    size = x.dim(axis)
    kernel = ceildiv(size, bins)
    pad = ceildiv(sub(mul(kernel, bins), size), 2)
    if below(kernel, add(pad, 1)):
        found = f"{operand(0)} has {sized(x, axis, show(size))}"
        found += f", which takes a pad of {show(pad)} for a kernel of {show(kernel)}"
        message = f"{OP} needs room for {bins} bins, but {found}"
        raise Failure("window-too-large", message, attribute="pyramid_height", sides=[Side(0, axis)])
    if op.value("pool") == "STOCHASTIC" and indivisible(size, bins):
        raise bad_operand("pool", f"MAX or AVE to pad {show(size)} for {bins} bins, but has STOCHASTIC")
