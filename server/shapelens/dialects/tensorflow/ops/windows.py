"""Convolutions, pools and their gradients. A filter is always spatial axes, input channels, output channels."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.tensorflow.attributes import Undecided
from shapelens.dialects.tensorflow.geometry import OTHER_LAYOUT, Geometry
from shapelens.dialects.tensorflow.operation import Op, shaped
from shapelens.dialects.tensorflow.ops import rules
from shapelens.shapes.checks import require_dim, same_shape
from shapelens.shapes.dims import Dim, differ, less, merge, mul, product, show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.shapes.values import ints
from shapelens.shapes.window import Window, arithmetic, check_window, output_size, slide, truncated_size
from shapelens.text.wording import counted


def _layout(op: Op) -> str:
    layout: str = op.get("data_format", "NDHWC" if "3D" in op.name or "Volume" in op.name else "NHWC")
    if layout not in OTHER_LAYOUT:
        raise Undecided
    return layout


def _per_axis(op: Op, name: str, layout: str) -> Sequence[int]:
    numbers: Sequence[int] = op.get(name, (1,) * len(layout))
    if len(numbers) != len(layout):
        raise bad_operand(name, f"{len(layout)} {name}, in the order {layout}, but has {len(numbers)}")
    return numbers


def _geometry(op: Op, strides: Sequence[int] | None = None) -> Geometry:
    layout, padding, pads = _layout(op), op["padding"], op.get("explicit_paddings", ())
    dilations = _per_axis(op, "rates" if "rates" in op.definition.attrs else "dilations", layout)
    geometry = Geometry(layout, padding, strides or _per_axis(op, "strides", layout), dilations, pads)
    if padding != "EXPLICIT" and pads:
        raise bad_operand("explicit_paddings", f'padding "EXPLICIT" for explicit_paddings, but it is "{padding}"')
    if padding == "EXPLICIT" and len(pads) != 2 * len(layout):
        needed = f"{2 * len(layout)} explicit_paddings, before and after each axis of {layout}"
        raise bad_operand("pad", f"{needed}, but has {len(pads)}")
    if pads and any(pads[2 * axis] or pads[2 * axis + 1] for axis in (0, geometry.channels)):
        raise bad_operand("pad", f"no padding on the batch and the channels of {layout}, but has {list(pads)}")
    return geometry


def _image(op: Op, index: int, layout: str) -> Tensor:
    return op.ranked(index, len(layout))._replace(layout=layout)


def _only_spatial(op: Op, geometry: Geometry, **lists: Sequence[int]) -> None:
    with op.at_run():
        for name, numbers in lists.items():
            if numbers[0] != 1 or numbers[geometry.channels] != 1:
                needed = f"{name} of 1 on the batch and the channels of {geometry.layout}"
                raise bad_operand(name, f"{needed}, but has {list(numbers)}")


def _slide(op: Op, x: Tensor, geometry: Geometry, kernel: Sequence[Dim], channels: Dim) -> Tensor:
    window = geometry.window(kernel)
    check_window(window._replace(kernel=()))
    with op.at_run():
        check_window(Window(window.kernel))
    return slide(x, window, geometry.axes, channels=(geometry.channels, channels), smallest=0)


def _slide_loosely(op: Op, x: Tensor, geometry: Geometry, kernel: Sequence[Dim], channels: Dim) -> Tensor:
    """For operators whose import checks only a window of known sizes, and only that the result is not negative."""
    window = geometry.window(kernel)
    sizes: list[Dim] = [None] * len(kernel)
    if all(isinstance(size, int) for size in (*kernel, *map(x.dim, geometry.axes))):
        check_window(window._replace(kernel=()))
        sizes = [truncated_size(window, i, x.dim(axis)) for i, axis in enumerate(geometry.axes)]
        if any(less(size, 0) for size in sizes):
            return _slide(op, x, geometry, kernel, channels)
    try:
        return _slide(op, x, geometry, kernel, channels)
    except Failure as failure:
        op.reports.append(failure.as_warning())
    return shaped(x.dim(0), *sizes, channels)


def _check_groups(x: Tensor, weights: Tensor, axis: int, result: Tensor) -> None:
    """There is no attribute for groups: they are the input's channels over the filter's."""
    have, takes, gives = x.dim(axis), weights.dim(-2), weights.dim(-1)
    if not (isinstance(have, int) and isinstance(takes, int)):
        return
    found = f"{operand(0)} has {have}"
    if takes == 0 or have % takes:
        message = f"{OP} needs {takes} input channels for {operand(1)}, or a multiple for groups, but {found}"
    elif isinstance(gives, int) and (have == 0 or gives % (have // takes)):
        split = f"{gives} output channels do not divide into {have // takes} groups"
        message = f"{OP} needs {counted(takes, 'input channel')} for {operand(1)}, but {found}, and {split}"
    else:
        return
    sides = [Side(0, axis), Side(1, len(weights.shape or ()) - 2)]
    raise Failure("shape-mismatch", message, input=0, sides=sides, likely=[result], certain=[result])


@rules("Conv2D", "Conv3D", "_FusedConv2D", "DepthwiseConv2dNative")
def convolution(op: Op, *inputs: Tensor) -> Tensor:
    geometry = _geometry(op)
    x, weights = _image(op, 0, geometry.layout), op.ranked(1, len(geometry.layout))
    _only_spatial(op, geometry, strides=geometry.strides, dilations=geometry.dilations)
    axis, depthwise = geometry.channels, op.name == "DepthwiseConv2dNative"
    takes, gives = weights.dim(-2), weights.dim(-1)
    if depthwise:
        gives = mul(merge(takes, x.dim(axis)), gives)
    try:
        result = _slide(op, x, geometry, (weights.shape or ())[:-2], gives)
        if depthwise:
            require_dim(x, axis, takes, other=Side(1, 2), likely=[result])
        else:
            _check_groups(x, weights, axis, result)
    except Failure as failure:
        other = OTHER_LAYOUT[geometry.layout]
        if differ(x.dim(axis), takes) and x.dim(other.index("C")) == takes and failure.sides:
            fits = f"{show_shape(x.shape)} is read as {geometry.layout}, and would fit as {other}"
            failure.message += f"; {fits} (see data_format)"
        raise
    return result


@rules("Conv2DBackpropInput", "Conv3DBackpropInputV2")
def transposed_convolution(op: Op, sizes: Tensor, weights: Tensor, x: Tensor) -> Tensor:
    """The result is what `sizes` says. Only the kernel checks that a convolution of it gives `x`."""
    layout = _layout(op)
    rank, channels = len(layout), layout.index("C")
    shape = op.shape(0, None if rank == 4 else rank) or (None,) * (0 if sizes.size == 0 else rank)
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
    with op.at_run():
        _check_forward(op, result, op.ranked(1, rank), _image(op, 2, layout))
    return result


def _check_forward(op: Op, result: Tensor, weights: Tensor, x: Tensor) -> None:
    geometry = _geometry(op)
    window = geometry.window((weights.shape or ())[:-2])
    check_window(window)
    for i, axis in enumerate(geometry.axes):
        size = result.dim(axis)
        if differ(needed := output_size(window, i, size), x.dim(axis)):
            sums = f"{arithmetic(window, i, size)} = {show(needed)}"
            found = f"{operand(2)} has {show(x.dim(axis))}"
            message = f"{OP} needs {sized(x, axis, show(needed))} for an output of {show(size)} ({sums}), but {found}"
            raise Failure("shape-mismatch", message, input=2, sides=[Side(2, axis)])


@rules("Conv2DBackpropFilter", "Conv3DBackpropFilterV2", "DepthwiseConv2dNativeBackpropFilter")
def filter_gradient(op: Op, x: Tensor, sizes: Tensor, gradient: Tensor) -> Tensor:
    return Tensor(None, op.shape(1, 5 if "3D" in op.name else 4))


def _pool(op: Op, geometry: Geometry, ksize: Sequence[int]) -> Tensor:
    x = _image(op, 0, geometry.layout)
    axis = geometry.channels
    if op.name not in ("MaxPool", "MaxPoolV2", "MaxPoolWithArgmax"):
        if "3D" not in op.name:
            _only_spatial(op, geometry, ksize=ksize, strides=geometry.strides)
        return _slide(op, x, geometry, geometry.spatial(ksize), x.dim(axis))
    if op.name == "MaxPoolWithArgmax":
        check_window(Window(tuple(ksize)))
    # MaxPool also pools over the channels.
    across = geometry.window(())._replace(kernel=(ksize[axis],), stride=(geometry.strides[axis],), pads=())
    check_window(across._replace(kernel=()))
    channels = slide(x, across, (axis,), smallest=0).dim(axis)
    return _slide(op, x, geometry, geometry.spatial(ksize), channels)


@rules("MaxPool", "AvgPool", "MaxPool3D", "AvgPool3D", "MaxPoolWithArgmax")
def pool(op: Op, x: Tensor) -> list[Tensor]:
    geometry = _geometry(op)
    return [_pool(op, geometry, _per_axis(op, "ksize", geometry.layout)).with_dtype(None)] * 2


@rules("MaxPoolV2")
def pool_by_inputs(op: Op, x: Tensor, ksize: Tensor, strides: Tensor) -> Tensor:
    op.vector(1, 4)
    op.vector(2, 4)
    kernel, steps = ints(ksize), ints(strides)
    if kernel is None or steps is None:
        return _image(op, 0, _layout(op)).with_shape((None,) * 4)
    return _pool(op, _geometry(op, steps), kernel)


@rules("MaxPoolGrad", "MaxPoolGradV2", "MaxPool3DGrad", "MaxPoolGradWithArgmax", "Conv2DBackpropInputV2")
@rules("Conv3DBackpropInput", "FractionalMaxPoolGrad")
def input_gradient(op: Op, x: Tensor, *others: Tensor) -> Tensor:
    result = op.ranked(0, 5 if "3D" in op.name else 4).plain()
    if op.name in ("MaxPoolGrad", "MaxPool3DGrad"):
        with op.at_run():
            same_shape(others, (1, 2))
    return result


@rules("Dilation2D")
def dilation(op: Op, x: Tensor, weights: Tensor) -> Tensor:
    geometry = _geometry(op)
    x, weights = _image(op, 0, "NHWC"), op.ranked(1, 3)
    channels = require_dim(x, 3, weights.dim(2), other=Side(1, 2))
    return _slide_loosely(op, x, geometry, (weights.dim(0), weights.dim(1)), channels)


@rules("Dilation2DBackpropInput")
def dilation_gradient(op: Op, x: Tensor, *others: Tensor) -> Tensor:
    with op.at_run():
        x = op.ranked(0, 4)
    return x.plain()


@rules("ExtractImagePatches", "ExtractVolumePatches")
def patches(op: Op, x: Tensor) -> Tensor:
    geometry = _geometry(op)
    kernel = geometry.spatial(_per_axis(op, "ksizes", geometry.layout))
    x = _image(op, 0, geometry.layout)
    return _slide_loosely(op, x, geometry, kernel, product((*kernel, x.dim(-1))))


@rules("FractionalMaxPool", "FractionalAvgPool")
def fractional_pool(op: Op, x: Tensor) -> list[Tensor]:
    ratios = op["pooling_ratio"]
    if len(ratios) != 4:
        raise bad_operand("pooling_ratio", f"4 ratios, but has {len(ratios)}")
    sizes = zip(op.ranked(0, 4).shape or (), ratios, strict=True)
    dims = [n if ratio == 1 else int(n / ratio) if isinstance(n, int) and ratio > 1 else None for n, ratio in sizes]
    return [shaped(*dims), shaped(None), shaped(None)]
