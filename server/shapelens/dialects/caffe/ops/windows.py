"""Convolutions and pools."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.caffe import geometry
from shapelens.dialects.caffe.layer import UNRANKED, Layer, blob, require_elements
from shapelens.dialects.caffe.ops import op
from shapelens.dialects.caffe.read import VOLUMES
from shapelens.shapes.checks import require_rank, same_shape
from shapelens.shapes.dims import Dim, add, floordiv, mul, product
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.window import Window, check_groups, check_window, output_sizes, slide

MAX_PYRAMID = 16  # more levels have more bins than a blob can hold


def _slide(layer: Layer, x: Tensor, window: Window, axis: int, channels: Dim, *, may_be_empty: bool) -> Tensor:
    """Caffe's set-up takes a kernel that overhangs its input, and even an empty top; both are worth a warning."""
    axes = range(axis + 1, x.rank or 0)
    x = blob(*x.shape) if axis == 1 and x.shape and not x.layout else x
    try:
        return slide(x, window, axes, channels=(axis, channels), overhang=layer.op in ("Pooling", "Pooling3D"))
    except Failure as doubt:
        top = slide(x, window, axes, channels=(axis, channels), smallest=0 if may_be_empty else 1, overhang=True)
        if x.size != 0:
            layer.warn(doubt)
        return top


def _convolution_window(layer: Layer, x: Tensor) -> tuple[int, Window]:
    """The axis of the channels, and the window over those after it."""
    axis = layer.axis(x)
    axes = None if x.rank is None else x.rank - axis - 1
    geometry.check_spelling(layer, axes)
    window = geometry.window(layer, axes or 0)
    check_window(window._replace(dilation=(), pads=()))  # a side's pad below 0 crops
    if 0 in window.dilation:
        layer.warn(bad_operand("dilation", "a dilation of at least 1, but it is 0"))
    return axis, window


@op("Convolution", "Deconvolution", "DepthwiseConvolution")
def convolution(layer: Layer, *bottoms: Tensor) -> list[Tensor]:
    if len(bottoms) != layer.tops:
        raise Failure("wrong-arity", f"{OP} needs as many tops as bottoms ({len(bottoms)}), but has {layer.tops}")
    x = bottoms[0] if len(bottoms) == 1 else same_shape(bottoms)
    axis, window = _convolution_window(layer, x)
    outputs, groups = layer.positive("num_output"), layer["group"]
    require_elements(x, axis, axis + 1)
    # The bias is spread by a blob of the top's spatial size, which Caffe cannot make empty.
    top = UNRANKED if x.shape is None else _slide(layer, x, window, axis, outputs, may_be_empty=not layer["bias_term"])
    tops, channels = [top] * layer.tops, x.dim(axis)
    check_groups(channels, outputs, groups, x=Side(0, axis), likely=tops)
    whole, split = (channels, outputs) if window.transposed else (outputs, channels)
    _learn_filters(layer, None if x.shape is None else (whole, floordiv(split, groups), *window.kernel), outputs)
    return tops


def _learn_filters(layer: Layer, filters: Shape | None, outputs: Dim) -> None:
    is_bilinear = layer["weight_filler"].get("type") == "bilinear"
    if filters and is_bilinear and (len(filters) != 4 or filters[2] != filters[3]):
        found = show_shape(filters[2:])
        layer.context.report(bad_operand("kernel", f"a square 2-D kernel for the bilinear filler, but it is {found}"))
    layer.learn("weights", filters)
    if layer["bias_term"]:
        layer.learn("bias", (outputs,))


@op("ConvolutionDepthwise")
def convolution_depthwise(layer: Layer, x: Tensor) -> Tensor:
    """It keeps the channels, whatever num_output and group say."""
    x = require_rank(x, 4)
    window = geometry.window(layer, 2)
    check_window(window._replace(pads=()))
    _learn_filters(layer, (x.dim(1), 1, *window.kernel), x.dim(1))
    return _slide(layer, x, window, 1, x.dim(1), may_be_empty=True)


def _clip_window(layer: Layer, x: Tensor) -> tuple[Tensor, Window]:
    """C3D's window over frames, height and width."""
    if "kernel_depth" not in layer:
        raise layer.another_forks()
    if x.rank != 5 and layer.node.at.field.name == "layers":
        x = UNRANKED  # C3D 1.0 gives every blob five axes, where the rules for stock layers give fewer
    kernel = (layer.positive("kernel_depth"), *[layer.positive("kernel_size")] * 2)
    stride = (layer.positive("temporal_stride"), *[layer.positive("stride")] * 2)
    pads = tuple((pad, pad) for pad in (layer.node.attrs.get("temporal_pad", 0), layer["pad"], layer["pad"]))
    return require_rank(x, 5), Window(kernel, stride, pads=pads)


@op("Convolution3D", "Deconvolution3D")
def clip_convolution(layer: Layer, x: Tensor, *others: Tensor) -> Tensor:
    x, window = _clip_window(layer, x)
    window = window._replace(rounding="truncate", transposed=layer.op == "Deconvolution3D")
    outputs = layer.positive("num_output")
    channels = (x.dim(1), outputs) if window.transposed else (outputs, x.dim(1))
    layer.learn("weights", (*channels, *window.kernel))
    if layer["bias_term"]:
        layer.learn("bias", (outputs,))
    return _slide(layer, x, window, 1, outputs, may_be_empty=True)


@op("Pooling3D")
def clip_pooling(layer: Layer, x: Tensor) -> Tensor:
    """Unlike Pooling, it keeps a last window that starts in the padding (pool3d_layer.cpp)."""
    x, window = _clip_window(layer, x)
    return _slide(layer, x, window._replace(rounding="ceil"), 1, x.dim(1), may_be_empty=True)


@op("Im2col")
def im2col(layer: Layer, x: Tensor) -> Tensor:
    axis, window = _convolution_window(layer, x)
    if x.shape is None:
        return UNRANKED
    require_rank(x, min=axis + 2)
    return _slide(layer, x, window, axis, mul(x.dim(axis), product(window.kernel)), may_be_empty=True)


@op("padding")
def padding(layer: Layer, x: Tensor | None = None, *others: Tensor) -> Tensor:
    """The oldest files pad in a layer of its own, which Caffe folds into the next."""
    n, c, h, w = require_rank(x or UNRANKED, 4).shape or ()
    both_sides = 2 * layer.node.data.get("pad", 0)
    return blob(n, c, add(h, both_sides), add(w, both_sides))


@op("Pooling")
def pooling(layer: Layer, x: Tensor) -> list[Tensor]:
    if layer.tops > 1 and layer["pool"] != "MAX":
        message = f"{OP} gives a second top, the mask, only with pool: MAX, but has {layer['pool']}"
        raise Failure("wrong-arity", message, output=1)
    x = _pooled(layer, x)
    if x.shape is None:
        return [UNRANKED] * layer.tops
    sizes = x.shape[2:]
    if layer["global_pooling"]:
        return [_global_pool(layer, x, len(sizes))] * layer.tops
    geometry.check_spelling(layer, len(sizes))
    window = geometry.window(layer, len(sizes))
    sides = geometry.side_pads(layer)
    check_window(window, max_pad_below_kernel=not sides)
    if any(end >= kernel for (_, end), kernel in zip(sides, geometry.values(layer, "kernel", 2), strict=False)):
        return [blob(x.dim(0), x.dim(1), None, None)] * layer.tops  # the fork may drop a window, however it rounds
    if layer["pool"] == "STOCHASTIC" and not sides and any(map(any, window.pads)):
        raise bad_operand("pad", "pool: MAX or AVE to take a pad, but has STOCHASTIC")
    top = _slide(layer, x, window, 1, x.dim(1), may_be_empty=True)
    _remark_on_rounding(layer, window, sizes)
    return [top] * layer.tops


def _pooled(layer: Layer, x: Tensor) -> Tensor:
    """Stock Caffe pools images alone. A file that lists three kernel sizes is for a fork that also pools volumes."""
    if len(geometry.plain_values(layer, "kernel")) == 3:
        return require_rank(x, 5)
    if x.rank in (5, None) and layer.context.facts(VOLUMES):
        return x
    try:
        return require_rank(x, 4)
    except Failure as failure:
        failure.message += "; only forks pool volumes, given a kernel_size for each axis" * (x.rank == 5)
        raise


def _remark_on_rounding(layer: Layer, window: Window, sizes: Sequence[Dim]) -> None:
    floored = output_sizes(window._replace(rounding="floor"), sizes)
    if floored != output_sizes(window, sizes):
        layer.context.remark(f"Pooling rounds up; rounding down, as Convolution does, gives {show_shape(floored)}.")


def _global_pool(layer: Layer, x: Tensor, axes: int) -> Tensor:
    if any(field in layer for field in geometry.SPELLINGS["kernel"].fields):
        raise bad_operand("kernel", "either global_pooling or a kernel, but has both")
    for role in ("pad", "stride"):
        if fault := geometry.spelling_fault(layer, role, axes):
            raise fault
        needed = geometry.SPELLINGS[role].default
        for value in geometry.values(layer, role, axes):
            if value != needed:
                raise bad_operand(role, f"a {role} of {needed} with global_pooling, but it is {value}")
    require_elements(x, 2)
    return blob(x.dim(0), x.dim(1), *[None if geometry.side_pads(layer) else 1] * axes)


@op("SPP")
def pyramid_pooling(layer: Layer, x: Tensor) -> Tensor:
    x = require_rank(x, 4)
    require_elements(x, 2)
    levels = layer.positive("pyramid_height")
    if levels > MAX_PYRAMID:
        raise bad_operand("pyramid_height", f"at most {MAX_PYRAMID} levels, but has {levels}")
    if levels == 1:
        return blob(x.dim(0), x.dim(1), 1, 1)
    for level in range(levels):
        for axis in (2, 3):
            _check_level(layer, x, axis, 2**level)
    return blob(x.dim(0), mul(x.dim(1), (4**levels - 1) // 3))


def _check_level(layer: Layer, x: Tensor, axis: int, bins: int) -> None:
    """Each level is a pool, padded to fill its bins (spp_layer.cpp)."""
    size = x.dim(axis)
    if not isinstance(size, int):
        return
    kernel = -(-size // bins)
    pad = (kernel * bins - size + 1) // 2
    if pad >= kernel:
        found = f"{operand(0)} has {sized(x, axis, str(size))}, which takes a pad of {pad} for a kernel of {kernel}"
        message = f"{OP} needs room for {bins} bins, but {found}"
        raise Failure("window-too-large", message, attribute="pyramid_height", sides=[Side(0, axis)])
    if pad and layer["pool"] == "STOCHASTIC":
        raise bad_operand("pool", f"MAX or AVE to pad {size} for {bins} bins, but has STOCHASTIC")
