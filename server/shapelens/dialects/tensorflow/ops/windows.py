"""Convolutions, pools and their gradients. A filter is always spatial axes, input channels, output channels."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from shapelens.dialects.tensorflow.geometry import OTHER_LAYOUT, POOLS_CHANNELS, Geometry, geometry_of, list_names
from shapelens.dialects.tensorflow.operation import Op, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.graph.arguments import Undecided
from shapelens.graph.uses import WindowUse
from shapelens.shapes.checks import require_dim, same_shape
from shapelens.shapes.convolution import Convolution, Filter, check_convolves_back, filter_of, multiply_adds
from shapelens.shapes.dims import Dim, differ, less, merge, mul, product
from shapelens.shapes.failure import Failure, Side, bad_operand, operand
from shapelens.shapes.requirements import below, is_proving, unequal
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.shapes.window import Window, check_window, slide, truncated_size


def _noted(op: Op, *, filter: int | None = None, data: int = 0) -> tuple[Geometry, Window]:
    """The window as it is written, unchecked. Only a transposed convolution has its `data` after its filter."""
    geometry = geometry_of(op.node, op.definition, op.inputs)
    if geometry.layout not in OTHER_LAYOUT:
        raise Undecided
    window = geometry.window(None if filter is None else op[filter])._replace(transposed=data > 0)
    op.note(WindowUse(window, geometry.axes, data, filter is not None, filter))
    op.value("data_format")  # a function's caller may choose it
    return geometry, window


def _check_lists(op: Op, geometry: Geometry) -> None:
    strides, dilations, _, ksize = list_names(op.definition)
    layout, padding, pads = geometry.layout, op.text("padding"), op.integers("explicit_paddings", ())
    for name in (dilations, strides, ksize):
        if (numbers := op.value(name)) is not None and len(numbers) != len(layout):
            raise bad_operand(name, f"{len(layout)} {name}, in the order {layout}, but has {len(numbers)}")
    if padding != "EXPLICIT" and pads:
        raise bad_operand("explicit_paddings", f'padding "EXPLICIT" for explicit_paddings, but it is "{padding}"')
    if padding == "EXPLICIT" and len(pads) != 2 * len(layout):
        needed = f"{2 * len(layout)} explicit_paddings, before and after each axis of {layout}"
        raise bad_operand("pad", f"{needed}, but has {len(pads)}")
    if pads and any(pads[2 * axis] or pads[2 * axis + 1] for axis in (0, geometry.channels)):
        raise bad_operand("pad", f"no padding on the batch and the channels of {layout}, but has {list(pads)}")


def _image(op: Op, index: int, layout: str) -> Tensor:
    return op.ranked(index, len(layout))._replace(layout=layout)


def _only_spatial(op: Op, geometry: Geometry, **lists: Sequence[int]) -> None:
    with op.at_run():
        for name, numbers in lists.items():
            if numbers and (numbers[0] != 1 or numbers[geometry.channels] != 1):
                needed = f"{name} of 1 on the batch and the channels of {geometry.layout}"
                raise bad_operand(name, f"{needed}, but has {list(numbers)}")


def _slide(
    op: Op, x: Tensor, window: Window, axes: Sequence[int], *, channels: tuple[int, Dim], input: int = 0
) -> Tensor:
    check_window(window._replace(kernel=()))
    with op.at_run():
        check_window(Window(window.kernel))
    return slide(x, window, axes, channels=channels, input=input, smallest=0)


def _slide_loosely(op: Op, x: Tensor, window: Window, axes: Sequence[int], channels: Dim) -> Tensor:
    """For operators whose import checks only a window of known sizes, and only that the result is not negative."""
    sizes: list[Dim] = [None] * len(axes)
    if is_proving() or all(isinstance(size, int) for size in (*window.kernel, *map(x.dim, axes))):
        check_window(window._replace(kernel=()))
        sizes = [truncated_size(window, i, x.dim(axis)) for i, axis in enumerate(axes)]
    if is_proving() and not any(below(size, 0) for size in sizes):
        return x.with_shape((x.dim(0), *sizes, channels))
    try:
        return _slide(op, x, window, axes, channels=(-1, channels))
    except Failure as failure:
        if any(less(size, 0) for size in sizes):
            raise
        op.reports.append(failure.as_warning())
    return shaped(x.dim(0), *sizes, channels)


@rule("Conv2D", "Conv3D", "_FusedConv2D", "DepthwiseConv2dNative")
def convolution(op: Op) -> Tensor:
    """There is no attribute for groups: they are the input's channels over the filter's."""
    geometry, window = _noted(op, filter=1)
    _check_lists(op, geometry)
    x, weights = _image(op, 0, geometry.layout), op.ranked(1, len(geometry.layout))
    _only_spatial(op, geometry, strides=geometry.strides, dilations=geometry.dilations)
    axis, takes = geometry.channels, weights.dim(-2)
    c = Convolution(window, geometry.axes, axis, filter_of(weights, 1, -1, -2), groups=None)
    try:
        if depthwise := op.name == "DepthwiseConv2dNative":
            c = c._replace(filter=Filter(mul(merge(takes, x.dim(axis)), weights.dim(-1)), 1, 1))
            if unequal(x.dim(axis), takes):
                likely = _slide(op, x, window, c.axes, channels=(axis, c.filter.whole))
                require_dim(x, axis, takes, other=Side(1, 2), likely=[likely])
        if (x.dim(axis) == 0 and depthwise) or (takes == 0 and not isinstance(x.dim(axis), int)):
            # The import looks for no groups here.
            return _slide(op, x, window, c.axes, channels=(axis, c.filter.whole))
        return op.convolve(x, c, partial(_slide, op))
    except Failure as failure:
        other = OTHER_LAYOUT[geometry.layout]
        if differ(x.dim(axis), takes) and x.dim(other.index("C")) == takes and failure.sides:
            fits = f"{show_shape(x.shape)} is read as {geometry.layout}, and would fit as {other}"
            failure.message += f"; {fits} (see data_format)"
        raise


@rule("Conv2DBackpropInput", "Conv3DBackpropInputV2")
def transposed_convolution(op: Op) -> Tensor:
    """The result is what input 0 says. Only the kernel checks that a convolution of it gives input 2."""
    geometry, window = _noted(op, filter=1, data=2)
    op.dims(0, "size")
    layout, channels, rank = geometry.layout, geometry.channels, len(geometry.layout)
    shape = op.shape(0, None if rank == 4 else rank) or (None,) * (0 if op[0].size == 0 else rank)
    result = Tensor(None, shape, layout)
    if rank == 4:
        weights, x = op.ranked(1, rank), _image(op, 2, layout)
        if len(shape) == 2:
            shape = (x.dim(0), *shape, weights.dim(2)) if channels == 3 else (x.dim(0), weights.dim(2), *shape)
        elif len(shape) != 4:
            raise bad_operand(0, f"4 sizes, or the 2 spatial ones, but {operand(0)} holds {len(shape)}")
        result = Tensor(None, shape, layout)
        require_dim(x, channels, weights.dim(3), input=2, other=Side(1, 3), likely=[result], certain=[result])
        batch = require_dim(x, 0, shape[0], input=2, other=Side(0), likely=[result])
        result = result.with_shape((batch, *shape[1:]))
    c = Convolution(window, geometry.axes, channels, filter_of(op[1], 1, -1, -2), groups=None, data=2)
    with op.at_run(), op.marking(2):
        op.ranked(1, rank)
        x = _image(op, 2, layout)
        _check_lists(op, geometry)
        check_window(window)
        check_convolves_back(x, c, result, 0)
    op.contract(*multiply_adds(op[2], result, c))
    return result


@rule("DepthwiseConv2dNativeBackpropInput")
def transposed_depthwise(op: Op) -> Tensor:
    with suppress(Undecided):
        _noted(op, filter=1, data=2)
    op.dims(0, "size")
    result = Tensor(None, op.shape(0, 4))
    op.contract(op[2].size, op[1].dim(0), op[1].dim(1))
    return result


@rule("Conv2DBackpropFilter", "Conv3DBackpropFilterV2", "DepthwiseConv2dNativeBackpropFilter")
def filter_gradient(op: Op) -> Tensor:
    shape = op.shape(1, 5 if "3D" in op.name else 4) or ()
    op.contract(op[2].size, *shape[: 2 if op.name.startswith("Depthwise") else -1])
    return Tensor(None, shape)


@rule("MaxPool", "MaxPoolV2", "AvgPool", "MaxPool3D", "AvgPool3D", "MaxPoolWithArgmax")
def pool(op: Op) -> list[Tensor]:
    geometry, window = _noted(op)
    axis, ksize, strides = geometry.channels, geometry.ksize, geometry.strides
    if op.name == "MaxPoolV2":
        op.vector(1, 4)
        op.vector(2, 4)
        if not ksize or not strides:
            return [_image(op, 0, geometry.layout).with_shape((None,) * 4)]
    _check_lists(op, geometry)
    x = _image(op, 0, geometry.layout)
    channels = x.dim(axis)
    if op.name == "MaxPoolWithArgmax":
        check_window(Window(tuple(ksize)))
    if op.name in (*POOLS_CHANNELS, "MaxPoolWithArgmax"):
        across = window._replace(kernel=(ksize[axis],), stride=(strides[axis],), pads=())
        check_window(across._replace(kernel=()))
        channels = slide(x, across, (axis,), smallest=0).dim(axis)
    elif "3D" not in op.name:
        _only_spatial(op, geometry, ksize=ksize, strides=strides)
    return [_slide(op, x, window, geometry.axes, channels=(axis, channels)).with_dtype(None)] * 2


@rule("MaxPoolGrad", "MaxPoolGradV2", "MaxPool3DGrad", "MaxPoolGradWithArgmax", "Conv2DBackpropInputV2")
@rule("Conv3DBackpropInput", "FractionalMaxPoolGrad")
def input_gradient(op: Op) -> Tensor:
    result = op.ranked(0, 5 if "3D" in op.name else 4).plain()
    if op.name in ("MaxPoolGrad", "MaxPool3DGrad"):
        with op.at_run():
            same_shape(op.inputs[1:], (1, 2))
    return result


@rule("Dilation2D")
def dilation(op: Op) -> Tensor:
    geometry, window = _noted(op, filter=1)
    _check_lists(op, geometry)
    x, weights = _image(op, 0, "NHWC"), op.ranked(1, 3)
    channels = require_dim(x, 3, weights.dim(2), other=Side(1, 2))
    return _slide_loosely(op, x, window, geometry.axes, channels)


@rule("Dilation2DBackpropInput")
def dilation_gradient(op: Op) -> Tensor:
    x = op[0]
    with op.at_run():
        x = op.ranked(0, 4)
    return x.plain()


@rule("ExtractImagePatches", "ExtractVolumePatches")
def patches(op: Op) -> Tensor:
    geometry, window = _noted(op)
    _check_lists(op, geometry)
    x = _image(op, 0, geometry.layout)
    return _slide_loosely(op, x, window, geometry.axes, product((*window.kernel, x.dim(-1))))


@rule("FractionalMaxPool", "FractionalAvgPool")
def fractional_pool(op: Op) -> list[Tensor]:
    ratios = op.value("pooling_ratio")
    if len(ratios) != 4:
        raise bad_operand("pooling_ratio", f"4 ratios, but has {len(ratios)}")
    sizes = zip(op.ranked(0, 4).shape or (), ratios, strict=True)
    dims = [n if ratio == 1 else int(n / ratio) if isinstance(n, int) and ratio > 1 else None for n, ratio in sizes]
    return [shaped(*dims), shaped(None), shaped(None)]
