"""Convolutions, and the modules that are little more than one."""

from __future__ import annotations

from math import prod

from shapelens.dialects.yolo.ops import rule
from shapelens.dialects.yolo.row import SPATIAL, Row, booked, booked_as, pixels, with_channels
from shapelens.dialects.yolo.work import gcd
from shapelens.graph.arguments import Undecided
from shapelens.graph.uses import WindowUse
from shapelens.shapes.checks import same_shape
from shapelens.shapes.dims import Dim, floordiv, mul, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.layout import sized
from shapelens.shapes.requirements import indivisible
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.window import Window, check_window, slide
from shapelens.syntax.yolo.values import OPAQUE


def square(kernel: int, stride: int = 1) -> Window:
    return Window((kernel, kernel), (stride, stride), (1, 1), padding="half")


def taps(window: Window) -> int:
    return prod(size for size in window.kernel if isinstance(size, int))


def _dilation(op: Row) -> tuple[int, int]:
    if "dilation" not in op.module.parameters:
        return 1, 1
    written = op.values.get("dilation")
    # In yolov7, and in yolov5 before 6.2, the activation stands in this place.
    if op.yolov5 and (written is OPAQUE or isinstance(written, bool)):
        return 1, 1
    return op.pair("dilation")


def window_of(op: Row, *, transposed: bool = False) -> Window:
    kernel, stride, dilation = op.pair("kernel"), op.pair("stride"), _dilation(op)
    window = Window(kernel, stride, dilation, transposed=transposed)
    pad = op.value("pad")
    if pad is None and op.module.defaults.get("pad") is None:
        return window._replace(padding="half")  # so an even kernel adds a pixel
    if pad in ("same", "valid") and not transposed:
        if pad == "same" and stride != (1, 1):
            raise op.invalid("stride", "1, with the pad 'same',")
        return window._replace(padding=pad)
    extra = op.pair("output_padding") if "output_padding" in op.module.parameters else (0, 0) * transposed
    return window._replace(pads=tuple((amount, amount) for amount in op.pair("pad")), output_padding=extra)


def slid(op: Row, window: Window, channels: Dim, x: Tensor | None = None) -> Tensor:
    """The output of the window that the row's arguments describe."""
    op.likely = Tensor(op[0].dtype, (op[0].dim(0), channels, None, None), "NCHW")
    op.note(WindowUse(window, SPATIAL, learned=True))
    check_window(window)
    return op.gives(slide(x or op.image(), window, SPATIAL, channels=(1, channels)))


def require_multiple(op: Row, axis: int, divisor: int, attribute: str | None = None) -> None:
    x = op.image()
    if indivisible(x.dim(axis), divisor):
        message = f"{OP} needs a multiple of {divisor}, but {operand(0)} has {sized(x, axis, show(x.dim(axis)))}"
        raise Failure("shape-mismatch", message, attribute=attribute, input=0, sides=[Side(0, axis)])


@rule("Conv")
def conv(op: Row) -> Tensor:
    y = slid(op, window := window_of(op), channels := op.scaled())
    op.work.conv(op.fed(), channels, taps(window), op.groups())
    return y


@rule("DWConv")
def depthwise_conv(op: Row) -> Tensor:
    y = slid(op, window := window_of(op), channels := op.scaled())
    op.work.conv(op.fed(), channels, taps(window), gcd(op.fed(), channels))
    return y


def ghost(op: Row, inputs: Dim, outputs: int, size: int = 1, groups: int = 1) -> None:
    op.work.conv(inputs, outputs // 2, size, groups)
    op.work.depthwise(outputs // 2, 25)


@rule("GhostConv")
def ghost_conv(op: Row) -> Tensor:
    y = slid(op, window := window_of(op), channels := op.scaled())
    ghost(op, op.fed(), channels, taps(window), op.groups())
    return y


@rule("SCDown")
def pointwise_then_depthwise(op: Row) -> Tensor:
    y = slid(op, window := window_of(op), channels := op.scaled())
    op.work.depthwise(channels, taps(window))
    op.work.pixels = pixels(op.image())
    op.work.conv(op.fed(), channels)
    return y


@rule("Focus")
def focus(op: Row) -> Tensor:
    x = op.image()
    halved = x.with_shape((x.dim(0), None, *(floordiv(x.dim(axis), 2) for axis in SPATIAL)))
    for axis in SPATIAL:
        require_multiple(op, axis, 2)
    y = slid(op, window := window_of(op), channels := op.scaled(), halved)
    op.work.conv(mul(op.fed(), 4), channels, taps(window), op.groups())
    return y


@rule("ADown", "AConv")
def pooled_down(op: Row) -> Tensor:
    """A 2x2 mean at stride 1 and then a 3x3 Conv at stride 2 give what a 2x2 window at stride 2 does."""
    channels = op.scaled()
    y = op.gives(slide(op.image(), Window((2, 2), (2, 2)), SPATIAL, channels=(1, channels)))
    if op.name == "AConv":
        op.work.conv(op.fed(), channels, 9)
        return y
    require_multiple(op, 1, 2)
    for size in (9, 1):
        op.work.conv(floordiv(op.fed(), 2), channels // 2, size)
    return y


@rule("ConvTranspose", "nn.ConvTranspose2d", "DWConvTranspose2d")
def transposed_conv(op: Row) -> Tensor:
    y = slid(op, window := window_of(op, transposed=True), channels := op.scaled())
    for extra, stride, dilation in zip(window.output_padding, window.stride, window.dilation, strict=False):
        if extra >= max(stride, dilation):
            raise op.invalid("output_padding", "less than the stride or the dilation")
    op.work.pixels = pixels(op.image())
    if op.name == "DWConvTranspose2d":
        op.work.bare(op.fed(), channels, taps(window), gcd(op.fed(), channels))
    elif op.name == "nn.ConvTranspose2d":
        op.work.bare(op.fed(), channels, taps(window), op.groups(), bias=op.flag("bias"))
    else:
        (op.work.conv if op.flag("norm") else op.work.bare)(op.fed(), channels, taps(window))
    return y


@rule("nn.Conv2d", "Conv2", "RepConv")
def conv_as_written(op: Row) -> Tensor:
    inputs, outputs, window = op.width("in_channels"), op.width("out_channels"), window_of(op)
    if op.name == "RepConv":
        for name, needed in (("kernel", 3), ("pad", 1)):
            if op.value(name) != needed:
                raise op.invalid(name, str(needed))
        window = window._replace(dilation=(1, 1))
    elif op.name == "nn.Conv2d" and op[0].rank == 3:
        raise Undecided  # PyTorch takes it for one image without a batch
    y = slid(op, window, outputs)
    op.require_channels(inputs, "in_channels", ", as written")
    if op.name == "nn.Conv2d":
        op.work.bare(inputs, outputs, taps(window), op.groups(), bias=op.flag("bias"))
    elif op.name == "RepConv":
        for size in (9, 1):
            op.work.conv(inputs, outputs, size, op.groups())
        op.work.learn(2 * inputs * (op.flag("norm") and inputs == outputs and window.stride == (1, 1)))
    else:
        op.work.conv(inputs, outputs, taps(window), op.groups())
        op.work.bare(inputs, outputs, 1, op.groups(), bias=False)
        branch = window._replace(kernel=(1, 1), dilation=())
        _require_same(y, slide(op.image(), branch, SPATIAL, channels=(1, outputs)))
    return booked_as(y, booked(op[0]))


def _require_same(y: Tensor, other: Tensor) -> None:
    """Of two branches that are added, unless one broadcasts."""
    if 1 in (x.dim(axis) for x in (y, other) for axis in SPATIAL):
        return
    try:
        same_shape([y, other], (0, 0))
    except Failure:
        a, b = ("x".join(show(x.dim(axis)) for axis in SPATIAL) for x in (y, other))
        message = f"{OP} needs its two branches to give one size, but they give {a} and {b}"
        raise Failure("shape-mismatch", message, attribute="kernel") from None


@rule("RepVGGDW")
def depthwise_branches(op: Row) -> Tensor:
    op.gives(op.image())
    op.require_channels(channels := op.width("in_channels"), "in_channels", ", as written")
    for size in (49, 9):
        op.work.depthwise(channels, size)
    return op.likely


@rule("CrossConv")
def cross_conv(op: Row) -> Tensor:
    kernel, stride = op.integer("kernel"), op.integer("stride")
    y = slid(op, square(kernel, stride), channels := op.scaled())
    op.work.conv(op.hidden(channels), channels, kernel, op.groups())
    op.work.pixels = pixels(y.with_shape((y.dim(0), None, op.image().dim(2), y.dim(3))))
    op.work.conv(op.fed(), op.hidden(channels), kernel)
    if op.flag("shortcut") and op.fed() == channels:
        _require_same(y, op.image())
    return y


@rule("MixConv2d")
def mixed_conv(op: Row) -> Tensor:
    kernels, stride, channels = op.integers("kernels", least=1), op.integer("stride", least=1), op.scaled()
    if not kernels:
        raise op.invalid("kernels", "at least one size")
    y = slid(op, square(kernels[0], stride), channels)
    for kernel in kernels[1:]:
        _require_same(y, slide(op.image(), square(kernel, stride), SPATIAL, channels=(1, channels)))
    count = len(kernels)
    # Channel i of c goes to the kernel at the whole part of i * n / (c - 1), and the last to the last.
    starts = [*(i * (channels - 1) // count + (i > 0) for i in range(count)), channels]
    for kernel, start, end in zip(kernels, starts, starts[1:], strict=False):
        op.work.bare(op.fed(), end - start, kernel * kernel, gcd(op.fed(), end - start), bias=False)
    op.work.learn(2, channels)
    if not op.flag("equal"):
        op.work.untold()
    return y


@rule("GhostBottleneck")
def ghost_bottleneck(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    ghost(op, inputs, channels // 2)
    if op.value("stride") == 2:
        slid(op, window := window_of(op), channels)
        op.work.depthwise(channels // 2, taps(window))
        op.work.depthwise(inputs, taps(window))
        op.work.conv(inputs, channels)
    elif inputs != 1:
        op.require_channels(channels, "channels", " to add them to its output")
    ghost(op, channels // 2, channels)
    return op.likely


@rule("HGStem")
def hg_stem(op: Row) -> Tensor:
    hidden, channels, work = op.integer("hidden", least=2), op.width("out_channels"), op.work
    half = op.gives(slide(op.image(), square(3, 2), SPATIAL, channels=(1, channels)))
    y = op.likely = slide(half, square(3, 2), SPATIAL)
    work.conv(op.fed(), hidden, 9)
    work.conv(hidden, hidden // 2, 4)
    work.conv(hidden // 2, hidden, 4)
    op.gives(y)
    work.conv(2 * hidden, hidden, 9)
    work.conv(hidden, channels)
    return y


@rule("ResNetLayer")
def resnet_layer(op: Row) -> Tensor:
    inputs, channels, work = op.width("in_channels"), op.integer("out_channels", least=1), op.work
    if op.flag("first"):
        half = op.gives(slide(op.image(), square(7, 2), SPATIAL, channels=(1, channels)))
        y = op.likely = slide(half, square(3, 2), SPATIAL)
        op.require_channels(inputs, "in_channels", ", as written")
        work.conv(inputs, channels, 49)
        return y
    wide, window = channels * op.integer("widening", least=1), square(3)._replace(stride=op.pair("stride"))
    y = slid(op, window, wide)
    op.require_channels(inputs, "in_channels", ", as written")
    if window.stride != (1, 1) or inputs != wide:
        work.conv(inputs, wide)
    count = max(op.integer("count"), 1)
    with work.times(count):
        work.conv(channels, channels, 9)
        work.conv(channels, wide)
    with work.times(count - 1):
        work.conv(wide, channels)
    work.pixels = pixels(op.image())
    work.conv(inputs, channels)
    return booked_as(y, 4 * channels)


@rule("CBLinear")
def split_conv(op: Row) -> Tensor:
    parts = op.integers("parts", least=0)
    y = slid(op, window := window_of(op), sum(parts))
    op.likely = Tensor(y.dtype, inner=tuple(with_channels(y, part) for part in parts))
    op.work.bare(op.fed(), sum(parts), taps(window), op.groups())
    return op.likely
