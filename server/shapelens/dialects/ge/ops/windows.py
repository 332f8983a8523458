"""Convolutions, pools and resizes."""

from __future__ import annotations

from shapelens.dialects.ge.geometry import checked_window, filter_dims, filter_layout, spatial_axes, x_layout
from shapelens.dialects.ge.operation import IMAGE_LAYOUTS, LeftOut, Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.context import Context
from shapelens.shapes.checks import blank, require_dim, require_rank
from shapelens.shapes.dims import Dim, differ, less, merge, mod, mul, show
from shapelens.shapes.failure import OP, Failure, Side, at, operand, refused
from shapelens.shapes.layout import axis_word, sized
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.window import Window, arithmetic, check_groups, check_window, output_size, slide, unread
from shapelens.text.wording import alternatives


def _image(op: Operation) -> tuple[Tensor, str]:
    x = require_rank(op.input(), 4, input=op.port("x"))
    if "filter" in op.prototype.inputs:
        require_rank(op.input("filter"), 4, input=op.port("filter"))
    layout = x_layout(op)
    return Tensor(x.dtype, x.shape, layout), layout


def _window(op: Operation, x: Tensor, layout: str, channels: Dim) -> Window:
    """A faulty window still leaves the batch and the channels known."""
    try:
        window = checked_window(op, layout)
        check_window(window)
    except Failure as failure:
        failure.likely = failure.certain = (_sized(x, layout, channels, None, None),)
        raise
    return window


def _sized(x: Tensor, layout: str, channels: Dim, height: Dim, width: Dim) -> Tensor:
    dims = {"N": x.dim(0), "C": channels, "H": height, "W": width}
    return x.with_shape(tuple(dims[letter] for letter in layout))


def _filter_side(op: Operation, letter: str) -> Side:
    return Side(op.port("filter"), filter_layout(op).index(letter))


def _convolve(op: Operation, x: Tensor, layout: str, channels: Dim) -> tuple[Tensor, Window]:
    x = x.with_dtype("int32") if x.dtype == "int8" else x
    window = _window(op, x, layout, channels)
    y = slide(x, window, spatial_axes(layout), channels=(layout.index("C"), channels), input=op.port("x"))
    op.same_dtype("x", "filter", likely=y)
    return y, window


def _check_bias(op: Operation, y: Tensor, channels: Dim, letter: str) -> Tensor:
    """The compiler pads a bias to whole blocks of channels."""
    bias = op.optional("bias")
    # Beside a vector, conv_forward_infershape.cpp takes the output's rank with 1 on all axes but the channels'.
    if bias is not None and not op.compiled and not (bias.rank == 4 and not differ(bias.size, channels)):
        port = op.port("bias")
        require_rank(bias, 1, input=port)
        require_dim(bias, 0, channels, input=port, other=_filter_side(op, letter), likely=[y], certain=[y])
    return y


@rule("Conv2D")
def conv2d(op: Operation, context: Context) -> Tensor:
    x, layout = _image(op)
    weights, depth, groups = filter_dims(op), layout.index("C"), op.number("groups")
    y, _ = _convolve(op, x, layout, weights["N"])
    channels, per_group = x.dim(depth), weights["C"]
    if groups == 1 and isinstance(per_group, int) and per_group > 0 and not differ(mod(channels, per_group), 0):
        # GE silently sets groups where the input has a multiple of the filter's channels (Conv2DInfer).
        if not isinstance(channels, int):
            return _check_bias(op, y, weights["N"], "N")
        if channels > per_group and not differ(mod(weights["N"], channels // per_group), 0):
            groups = channels // per_group
            context.remark(f"GE sets groups to {groups}: {channels} channels, and {per_group} in the filter")
    taker = _filter_side(op, "C")
    check_groups(
        channels,
        weights["N"],
        groups,
        per_group=per_group,
        x=Side(0, depth),
        weights=taker,
        attribute="groups",
        likely=[y],
    )
    return _check_bias(op, y, weights["N"], "N")


@rule("DepthwiseConv2D")
def depthwise(op: Operation, context: Context) -> Tensor:
    x, layout = _image(op)
    weights, depth = filter_dims(op), layout.index("C")
    channels = mul(weights["N"], weights["C"])
    y, _ = _convolve(op, x, layout, channels)
    if isinstance(x.dim(depth), int) and differ(mod(channels, x.dim(depth)), 0):
        found = f"{operand(1)} gives {show(channels)} and {operand(0)} has {show(x.dim(depth))}"
        message = f"{OP} needs a filter for a multiple of the input's channels, but {found}"
        sides = [Side(0, depth), _filter_side(op, "C")]
        raise Failure("shape-mismatch", message, input=0, sides=sides, likely=[y], certain=[blank(y, [depth])])
    return _check_bias(op, y, channels, "C")


@rule("Conv2DTranspose", "Conv2DTransposeD", "Conv2DBackpropInput", "Conv2DBackpropInputD")
def conv2d_transpose(op: Operation, context: Context) -> Tensor:
    """The filter's N is the input's channels. `input_size` is the output's shape, unless it is all zeros."""
    x, layout = _image(op)
    weights, depth, groups = filter_dims(op), layout.index("C"), op.number("groups")
    if groups < 1:
        raise op.invalid("groups", "at least 1")
    channels, size = mul(weights["C"], groups), op.dims("input_size")
    y, window = _convolve(op, x, layout, channels)
    if size is not None and len(size) != 4:
        where = op.source("input_size")
        message = f"{OP} needs 4 values for input_size, but it is {show_shape(size)}"
        raise refused(message, where)
    computed = y
    if size != (0, 0, 0, 0):
        size = tuple(None if less(dim, 0) else dim for dim in size or (None,) * 4)
        y = y.with_shape(tuple(map(merge, size, _sized(y, layout, channels, None, None).shape or ())))
    require_dim(x, depth, weights["N"], input=op.port("x"), other=_filter_side(op, "N"), likely=[y], certain=[y])
    check_groups(x.dim(depth), channels, groups, x=Side(op.port("x"), depth), attribute="groups", likely=[y])
    if y is not computed:
        _check_input_size(op, x, window, size or (), computed, y)
    return _check_bias(op, y, channels, "C")


def _check_input_size(op: Operation, x: Tensor, window: Window, size: Shape, computed: Tensor, y: Tensor) -> None:
    """The output must convolve back to the input."""
    forward, axes, port = window._replace(transposed=False), spatial_axes(x.layout or ""), op.port("x")
    where = op.source("input_size")
    for axis, dim in enumerate(size):
        if not differ(dim, computed.dim(axis)):
            continue
        found = f"input_size has {sized(y, axis, show(dim))}"
        if axis not in axes:
            message = f"{OP} gives {sized(y, axis, show(computed.dim(axis)))}, but {found}"
        elif differ(back := output_size(forward, axes.index(axis), dim), x.dim(axis)):
            wanted = f"an output {axis_word(y, axis)} that convolves back to the {show(x.dim(axis))} of {operand(port)}"
            message = f"{OP} needs {wanted}, but {found}: {arithmetic(forward, axes.index(axis), dim)} = {show(back)}"
        else:
            continue
        raise Failure(
            "shape-mismatch",
            message,
            **at(where),
            sides=[Side(port, axis)],
            likely=[y],
            certain=[blank(y, [axis])],
        )


@rule("Conv2DBackpropFilter")
def filter_gradient(op: Operation, context: Context) -> Tensor:
    """`filter_size` is the output's shape."""
    size = op.dims("filter_size")
    if size is not None and len(size) != 4:
        raise refused(f"{OP} needs 4 values for filter_size, but it is {show_shape(size)}", 1)
    shape = tuple(None if less(dim, 0) else dim for dim in size or (None,) * 4)
    return Tensor(None if op.is_recorded() else "float32", shape)


@rule("MaxPool", "AvgPool", "MaxPoolV3", "AvgPoolV2", "Pooling")
def pool(op: Operation, context: Context) -> Tensor:
    x, layout = _image(op)
    channels = x.dim(layout.index("C"))
    if is_global(op):
        return _sized(x, layout, channels, 1, 1)
    window = _window(op, x, layout, channels)
    if op.type == "Pooling" and any(before != after for before, after in window.pads):
        failure = op.invalid("pad", "equal values on opposite sides")
        failure.likely = failure.certain = (_sized(x, layout, channels, None, None),)
        raise failure
    y = slide(x, window, spatial_axes(layout), overhang=window.rounding == "ceil")
    if op.type == "AvgPoolV2" and window.padding == "same":
        _check_covered(x, window, y)
    return y


def _check_covered(x: Tensor, window: Window, y: Tensor) -> None:
    """Where SAME works out to a pad below 0, AvgPoolV2 refuses and does not take 0 (avg_pool_v2_infershape.cpp)."""
    for i, axis in enumerate(spatial_axes(x.layout or "")):
        left = unread(window, i, x.dim(axis))
        if isinstance(left, int) and left > 0:
            found = f"they leave out the last {left} where {operand(0)} has {sized(x, axis, show(x.dim(axis)))}"
            message = f"{OP} needs windows that reach the end of the input under SAME, but {found}"
            raise Failure("invalid-attribute", message, attribute="kernel", likely=[y], certain=[y])


@rule("MaxPoolWithArgmaxV1")
def pool_with_argmax(op: Operation, context: Context) -> list[Tensor]:
    """The second output is an index or a bit mask, whose shape and type depend on the chip."""
    x, layout = require_rank(op.input(), 4), op.layout()
    if layout not in IMAGE_LAYOUTS:
        raise LeftOut("the layout")
    names = ("ksize", "strides", "dilation", "pads")
    for name in names:
        if len(op.numbers(name)) != 4:
            raise op.invalid(name, "4 values (1, height, width, 1)")
    kernel, stride, dilation, pads = (op.numbers(name)[1:3] for name in names)
    window = Window(kernel, stride, dilation, tuple((pad, pad) for pad in pads))
    if op.flag("ceil_mode"):
        window = window._replace(rounding="ceil", drop_last=True)
    check_window(window)
    return [slide(x._replace(layout=layout), window, spatial_axes(layout), overhang=op.flag("ceil_mode")), Tensor()]


@rule("AdaptiveAvgPool2d")
def adaptive_pool(op: Operation, context: Context) -> Tensor:
    x, size = require_rank(op.input(), min=3, max=4).plain(), op.numbers("output_size")
    if len(size) != 2:
        raise op.invalid("output_size", "2 values (height, width)")
    return x.with_shape(x.shape and (*x.shape[:-2], *(dim if dim >= 0 else None for dim in size)))


def is_global(op: Operation) -> bool:
    return "global_pooling" in op.prototype.attributes and op.flag("global_pooling")


@rule("ResizeBilinearV2", "ResizeNearestNeighborV2", "ResizeBilinearV2D", "ResizeNearestNeighborV2D")
def resize(op: Operation, context: Context) -> Tensor:
    x, layout, size = require_rank(op.input(), 4), op.layout(), op.dims("size") or (None, None)
    if len(size) != 2:
        where = op.source("size")
        message = f"{OP} needs 2 values for size (height, width), but it is {show_shape(size)}"
        raise refused(message, where)
    if layout not in IMAGE_LAYOUTS:
        raise LeftOut("the layout")
    height, width = (None if less(dim, 0) else dim for dim in size)
    y = _sized(x._replace(layout=layout), layout, x.dim(layout.index("C")), height, width)
    return y.with_dtype(_bilinear_type(op, x)) if "Bilinear" in op.type else y


def _bilinear_type(op: Operation, x: Tensor) -> str | None:
    """Releases from before the attribute `dtype` differ, so there a record decides."""
    if not op.has("dtype"):
        return "float32" if x.dtype == "float32" or not (op.is_recorded() or op.type.endswith("D")) else None
    halves = ("float16", "bfloat16")
    allowed = ["float32", "uint8", *(half for half in halves if x.dtype == half or x.dtype not in ("float32", *halves))]
    if op.dtype("dtype") not in allowed and not op.compiled:
        raise op.invalid("dtype", f"the number of {alternatives(allowed)}")
    return op.dtype("dtype")
