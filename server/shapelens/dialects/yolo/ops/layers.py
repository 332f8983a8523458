"""PyTorch's own layers. They get their arguments as written, and the parser takes them to keep the channels."""

from __future__ import annotations

from fractions import Fraction

from shapelens.dialects.yolo.catalog import ELEMENTWISE
from shapelens.dialects.yolo.ops import rule
from shapelens.dialects.yolo.ops.convolutions import require_multiple
from shapelens.dialects.yolo.row import SPATIAL, Row, booked, booked_as
from shapelens.dialects.yolo.scaling import is_number
from shapelens.graph.arguments import Undecided
from shapelens.graph.uses import NumberUse, WindowUse
from shapelens.shapes.checks import normalise_axis, require_dim
from shapelens.shapes.dims import Dim, add, floordiv, mul, product, show
from shapelens.shapes.failure import OP, Failure, Side, bad_operand
from shapelens.shapes.requirements import below
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.window import Window, check_window, slide

_MODES = ("nearest", "nearest-exact", "bilinear", "bicubic", "area", "lanczos")


def _image(op: Row) -> Tensor:
    """These layers also take other ranks."""
    if op[0].rank not in (None, 4):
        raise Undecided
    x = op.image()
    op.likely = x._replace(shape=(x.dim(0), x.dim(1), None, None))
    return x


def _resized(op: Row, height: Dim, width: Dim, attribute: str) -> Tensor:
    for axis, size in zip(SPATIAL, (height, width), strict=True):
        if below(size, 1):
            message = f"{OP} needs an output of at least 1x1, but it is {show(height)}x{show(width)}"
            raise Failure("shape-mismatch", message, attribute=attribute, sides=[Side(0, axis)])
    x = op.image()
    return x._replace(shape=(x.dim(0), x.dim(1), height, width))


@rule(*ELEMENTWISE)
def elementwise(op: Row) -> Tensor:
    return op[0]


@rule("nn.BatchNorm2d")
def batch_norm(op: Row) -> Tensor:
    y = op.gives(op.image())
    op.work.learn(2, op.fed())
    return y


@rule("nn.GroupNorm")
def group_norm(op: Row) -> Tensor:
    y, channels = op.gives(_image(op)), op.width("in_channels")
    if channels % op.groups():
        raise op.invalid("group", f"a divisor of {channels}")
    if op.flag("affine"):
        op.require_channels(channels, "in_channels", ", as written")
        op.work.learn(2, channels)
    require_multiple(op, 1, op.groups(), "group")
    return y


@rule("nn.Upsample")
def upsample(op: Row) -> Tensor:
    x, factor = _image(op), op.value("factor")
    if op.value("size") is not None:
        size = op.pair("size")
        if factor is not None:
            raise op.invalid("size", "None, since there is a factor,")
        y = _resized(op, *size, "size")
    else:
        factors = factor if type(factor) is tuple else (factor, factor)
        if len(factors) != 2 or not all(map(is_number, factors)):
            raise op.invalid("factor", "a number or a pair of them")
        if type(factor) is not tuple and factor == int(factor):
            op.note(NumberUse("scale", int(factor), "factor"))
        height, width = (_times(x.dim(axis), one) for axis, one in zip(SPATIAL, factors, strict=True))
        y = _resized(op, height, width, "factor")
    op.likely = y
    op.choice("mode", *_MODES)
    return y


def _times(size: Dim, factor: float) -> Dim:
    if isinstance(size, int):
        return int(size * factor)
    ratio = Fraction(factor)
    return floordiv(mul(size, ratio.numerator), ratio.denominator) if ratio.denominator <= 1024 else None


@rule("nn.MaxPool2d", "nn.AvgPool2d")
def pool(op: Row) -> Tensor:
    x, kernel, pads = _image(op), op.pair("kernel"), op.pair("pad")
    stride = kernel if op.value("stride") is None else op.pair("stride")
    dilation = op.pair("dilation") if op.has("dilation") else (1, 1)
    rounds_up = op.flag("ceil_mode")
    window = Window(kernel, stride, dilation, tuple((pad, pad) for pad in pads))
    window = window._replace(rounding="ceil", drop_last=True) if rounds_up else window
    op.note(WindowUse(window, SPATIAL))
    check_window(window)
    for size, pad in zip(kernel, pads, strict=True):
        if pad > size // 2:
            raise bad_operand("pad", f"a pad of at most half the kernel, but the pad is {pad} and the kernel {size}")
    if op.flag("return_indices"):
        raise Undecided
    return slide(x, window, SPATIAL, overhang=rounds_up)._replace(extra=x.extra)


@rule("nn.AdaptiveAvgPool2d", "nn.AdaptiveMaxPool2d")
def adaptive_pool(op: Row) -> Tensor:
    x, size = _image(op), op.value("size")
    if op.flag("return_indices") or size == 0 or (type(size) is tuple and (None in size or 0 in size)):
        raise Undecided
    return _resized(op, *op.pair("size"), "size")._replace(extra=x.extra)


@rule("nn.ZeroPad2d")
def zero_pad(op: Row) -> Tensor:
    x = _image(op)
    sides = op.integers("sides") if type(op.value("sides")) is tuple else (op.integer("sides"),) * 4
    if len(sides) != 4:
        raise Undecided
    left, right, top, bottom = sides
    return _resized(op, add(x.dim(2), top + bottom), add(x.dim(3), left + right), "sides")


@rule("nn.PixelShuffle", "Expand")
def channels_to_pixels(op: Row) -> Tensor:
    x, gain = _image(op), op.integer("gain", least=1)
    op.note(NumberUse("scale", gain, "gain"))
    require_multiple(op, 1, gain * gain)
    y = x.with_shape((x.dim(0), floordiv(x.dim(1), gain * gain), mul(x.dim(2), gain), mul(x.dim(3), gain)))
    return booked_as(y, floordiv(booked(x), gain * gain) if op.name == "Expand" else booked(x))


@rule("nn.PixelUnshuffle", "Contract")
def pixels_to_channels(op: Row) -> Tensor:
    x, gain = _image(op), op.integer("gain", least=1)
    op.note(NumberUse("scale", gain, "gain"))
    for axis in SPATIAL:
        require_multiple(op, axis, gain)
    y = x.with_shape((x.dim(0), mul(x.dim(1), gain * gain), floordiv(x.dim(2), gain), floordiv(x.dim(3), gain)))
    return booked_as(y, mul(booked(x), gain * gain) if op.name == "Contract" else booked(x))


@rule("nn.Flatten")
def flatten(op: Row) -> Tensor:
    x = op[0]
    if x.shape is None:
        return Tensor(x.dtype)
    start, end = (normalise_axis(op.integer(name), len(x.shape), source=name) for name in ("start", "end"))
    if end < start:
        raise op.invalid("end", "an axis that is not before the start")
    y = x.with_shape((*x.shape[:start], product(x.shape[start : end + 1]), *x.shape[end + 1 :]))
    return booked_as(y, booked(x))


@rule("nn.Linear")
def linear(op: Row) -> Tensor:
    x, inputs, outputs = op[0], op.width("in_channels"), op.width("out_channels")
    op.work.pixels = product(x.shape[:-1]) if x.shape else None
    op.work.bare(inputs, outputs, bias=op.flag("bias"))
    if not x.shape:
        return Tensor(x.dtype)
    y = op.likely = booked_as(x.with_shape((*x.shape[:-1], outputs)), booked(x))
    require_dim(x, len(x.shape) - 1, inputs)
    return y
