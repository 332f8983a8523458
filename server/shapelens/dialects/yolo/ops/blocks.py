"""Blocks of convolutions and pools that keep the size."""

from __future__ import annotations

from shapelens.dialects.yolo.ops import rule
from shapelens.dialects.yolo.ops.convolutions import ghost, square, taps
from shapelens.dialects.yolo.row import SPATIAL, Row, with_channels
from shapelens.dialects.yolo.work import Work
from shapelens.graph.arguments import Undecided
from shapelens.graph.uses import WindowUse
from shapelens.shapes.dims import Dim, add, floordiv, mul
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.window import Window, check_window, slide


def bottleneck(work: Work, channels: int, hidden: int, groups: int, first: int = 9, second: int = 9) -> None:
    work.conv(channels, hidden, first)
    work.conv(hidden, channels, second, groups)


def around_c3(work: Work, inputs: Dim, hidden: int, outputs: int) -> None:
    with work.times(2):
        work.conv(inputs, hidden)
    work.conv(2 * hidden, outputs)


def c3k(work: Work, channels: int, groups: int) -> None:
    around_c3(work, channels, channels // 2, channels)
    with work.times(2):
        bottleneck(work, channels // 2, channels // 2, groups)


def around_c2f(op: Row, joined: int) -> int:
    """The two Convs around a chain of blocks, of whose tensors so many are joined. Gives the blocks' channels."""
    inputs, outputs = op.same_size()
    hidden = op.hidden(outputs)
    op.work.conv(inputs, 2 * hidden)
    op.work.conv(joined * hidden, outputs)
    return hidden


def inner_groups(op: Row) -> int:
    """They are not read where there is no inner block."""
    return op.groups() if op.repeats else 1


def check_replaced(op: Row, hidden: int) -> None:
    """Of the Bottlenecks that a base class builds, and that never run. Only running refuses True for the groups."""
    if op.value("group") is not True:
        bottleneck(Work(), hidden, hidden, inner_groups(op))


@rule("C2f", "C2")
def c2f(op: Row) -> Tensor:
    hidden = around_c2f(op, 2 if op.name == "C2" else 2 + op.repeats)
    with op.work.times(op.repeats):
        bottleneck(op.work, hidden, hidden, inner_groups(op))
    return op.likely


@rule("C2fCIB")
def c2f_inverted(op: Row) -> Tensor:
    hidden, work = around_c2f(op, 2 + op.repeats), op.work
    check_replaced(op, hidden)
    with work.times(op.repeats):
        for size in (49, 9) if op.flag("large_kernel") else (9,):
            work.depthwise(2 * hidden, size)
        with work.times(2):
            work.depthwise(hidden, 9)
        bottleneck(work, hidden, 2 * hidden, 1, 1, 1)
    return op.likely


@rule("C1")
def c1(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    op.work.conv(inputs, channels)
    with op.work.times(op.repeats):
        op.work.conv(channels, channels, 9)
    return op.likely


@rule("C3", "C3x")
def c3(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    around_c3(op.work, inputs, hidden := op.hidden(channels), channels)
    with op.work.times(op.repeats):
        bottleneck(op.work, hidden, hidden, inner_groups(op), *((1, 9) if op.name == "C3" else (3, 3)))
    return op.likely


def replaced_c3(op: Row) -> int:
    """A C3 with other inner blocks. Gives their channels."""
    inputs, channels = op.same_size()
    around_c3(op.work, inputs, hidden := op.hidden(channels), channels)
    check_replaced(op, hidden)
    return hidden


@rule("C3Ghost")
def c3_ghost(op: Row) -> Tensor:
    hidden = replaced_c3(op)
    if op.repeats and hidden % 4:
        raise op.invalid("expansion" if op.has("expansion") else "channels", "hidden channels that divide by 4")
    with op.work.times(op.repeats):
        ghost(op, hidden, hidden // 2)
        ghost(op, hidden // 2, hidden)
    return op.likely


@rule("BottleneckCSP")
def bottleneck_csp(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    hidden = op.hidden(channels)
    around_c3(op.work, inputs, hidden, channels)
    op.work.conv(hidden, hidden)  # with the bypass, it shares one normalisation of both halves
    with op.work.times(op.repeats):
        bottleneck(op.work, hidden, hidden, inner_groups(op), 1 if op.yolov5 else 9)
    return op.likely


@rule("RepC3")
def rep_c3(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    hidden, work = op.hidden(channels), op.work
    with work.times(2):
        work.conv(inputs, hidden)
    with work.times(op.repeats):
        bottleneck(work, hidden, hidden, 1, 9, 1)
    if hidden != channels:
        work.conv(hidden, channels)
    return op.likely


@rule("Bottleneck")
def lone_bottleneck(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    kernels = op.value("kernels") if "kernels" in op.module.parameters else (1, 3)
    if type(kernels) is not tuple or len(kernels) < 2:
        raise op.invalid("kernels", "two sizes")
    y, hidden = op.likely, op.hidden(channels)
    for kernel, layer in zip(kernels, [(inputs, hidden, 1), (hidden, channels, op.groups())], strict=False):
        pair = op.as_pair(kernel, "kernels")
        check_window(window := Window(pair, padding="half"))
        y = op.gives(slide(y, window, SPATIAL))
        op.work.conv(layer[0], layer[1], taps(window), layer[2])
    if op.flag("shortcut") and inputs == channels and y.shape != op.image().shape:
        if 1 in (op.image().dim(axis) for axis in SPATIAL):
            raise Undecided
        raise op.invalid("kernels", "odd sizes, to add its input,")
    return y


def _odd(op: Row, name: str = "kernel") -> None:
    """A window at stride 1 whose output is joined with its input."""
    sizes = op.integers(name, least=1) if name == "kernels" else (op.integer(name, least=1),)
    if name == "kernel":
        op.note(WindowUse(square(sizes[0]), SPATIAL))
    if any(size % 2 == 0 for size in sizes):
        raise op.invalid(name, "an odd size" if name == "kernel" else "odd sizes")


def _pyramid(work: Work, inputs: Dim, hidden: Dim, pools: int, outputs: int) -> None:
    work.conv(inputs, hidden)
    work.conv(mul(hidden, pools + 1), outputs)


@rule("SPP")
def spp(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    _odd(op, "kernels")
    _pyramid(op.work, inputs, floordiv(inputs, 2), len(op.integers("kernels")), channels)
    return op.likely


@rule("SPPF", "SPPELAN")
def chained_pools(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    pools = op.integer("count", least=0) if op.has("count") else 3
    if pools:
        _odd(op)
    hidden = op.integer("hidden", least=1) if op.name == "SPPELAN" else floordiv(inputs, 2)
    _pyramid(op.work, inputs, hidden, pools, channels)
    return op.likely


@rule("C3SPP")
def c3_spp(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    around_c3(op.work, inputs, hidden := op.hidden(channels), channels)
    _odd(op, "kernels")
    _pyramid(op.work, hidden, hidden // 2, len(op.integers("kernels")), hidden)
    return op.likely


@rule("RepNCSPELAN4", "ELAN1")
def elan(op: Row) -> Tensor:
    inputs, channels = op.same_size()
    hidden, branch, work = op.integer("hidden", least=2), op.integer("branch", least=1), op.work
    work.conv(inputs, hidden)
    for fed in (hidden // 2, branch):
        if op.name == "ELAN1":
            work.conv(fed, branch, 9)
            continue
        around_c3(work, fed, half := branch // 2, branch)
        with work.times(max(op.integer("count"), 0)):
            bottleneck(work, half, half, 1)
            work.conv(half, half)
        work.conv(branch, branch, 9)
    work.conv(hidden + 2 * branch, channels)
    return op.likely


@rule("HGBlock")
def hg_block(op: Row) -> Tensor:
    y = op.gives(with_channels(op.image(), channels := op.width("out_channels")))
    inputs, hidden, count, work = op.fed(), op.integer("hidden", least=1), op.repeats, op.work
    if type(op.value("kernel")) is tuple:
        raise Undecided
    if count:
        _odd(op)
    size = op.integer("kernel") ** 2
    for fed, times in ((inputs, min(count, 1)), (hidden, max(count - 1, 0))):
        with work.times(times):
            work.conv(fed, hidden, 1 if op.flag("light") else size)
            if op.flag("light"):
                work.depthwise(hidden, size)
    work.conv(add(inputs, count * hidden), channels // 2)
    work.conv(channels // 2, channels)
    return y
