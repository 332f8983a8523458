"""Convolution over three axes."""

from __future__ import annotations

from shapelens.dialects.ge.geometry import with_open_groups
from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.arguments import Undecided
from shapelens.shapes.checks import require_dim
from shapelens.shapes.convolution import Convolution, filter_of
from shapelens.shapes.dims import Dim
from shapelens.shapes.failure import Side
from shapelens.shapes.lists import fitted, paired
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.window import Window, check_window

_LAYOUTS = ("NCDHW", "NDHWC")


def _layout(op: Operation, name: str, layouts: tuple[str, ...]) -> str:
    for layout in (op.desc(name).layout, op.input(name).layout):
        if layout in layouts:
            return layout
    raise Undecided(f"the layout of {name}")


def _window(op: Operation, kernel: tuple[Dim, ...], axes: tuple[int, ...]) -> Window:
    """The window as written, faults included."""
    lists = op.integers("strides"), op.integers("dilations")
    stride, dilation = (tuple(v[axis] for axis in axes) if len(v) == 5 else fitted(v[-3:], 3, 1) for v in lists)
    window, pads, mode = Window(kernel, stride, dilation), op.integers("pads"), op.value("padding")
    # GE writes pads of -1 for SAME where it cannot know the sizes.
    if mode == "SAME" or set(pads) == {-1}:
        return window._replace(padding="same")
    pairs = tuple((pad, pad) for pad in pads) if len(pads) == 3 else paired(fitted(pads, 6, 0))
    return window._replace(padding="valid") if mode == "VALID" else window._replace(pads=pairs)


def _check_window(op: Operation, window: Window) -> None:
    for name, count in (("strides", 5), ("dilations", 5), ("pads", 6)):
        if len(op.integers(name)) != count:
            raise op.invalid(name, f"{count} values")
    if op.strings_dropped() and not any(op.integers("pads")) and not op.is_recorded():
        raise Undecided("the padding")
    check_window(window)


def _read(op: Operation) -> tuple[Convolution, str]:
    """The convolution and the layout of x, with their uses noted."""
    op.estimate(None)
    weights, order = op[1], _layout(op, "filter", (*_LAYOUTS, "DHWCN"))
    op.estimate(*(weights.dim(order.index(letter)) for letter in "CDHW"))
    layout = _layout(op, "x", _LAYOUTS)
    axes = tuple(layout.index(letter) for letter in "DHW")
    window = _window(op, tuple(weights.dim(order.index(letter)) for letter in "DHW"), axes)
    taker = filter_of(weights, 1, order.index("N"), order.index("C"))
    c = Convolution(window, axes, layout.index("C"), taker, op.number("groups", "group"), groups_attribute="groups")
    op.note_window(c)
    return c, layout


@rule("Conv3D")
def conv3d(op: Operation) -> Tensor:
    """As Conv3DV2 in conv_forward_infershape.cpp, but groups that only the channels imply are let pass."""
    x, _ = op.ranked(0, 5), op.ranked(1, 5)
    c, layout = _read(op)
    _check_window(op, c.window)
    channels, share = x.dim(c.channels), c.filter.share
    if c.groups == 1 and isinstance(channels, int) and isinstance(share, int) and 0 < share < channels:
        c = c._replace(groups=1 if channels % share else channels // share)
    c = with_open_groups(c, channels)
    y = op.convolve(Tensor("int32" if x.dtype == "int8" else x.dtype, x.shape, layout), c)
    bias = op.optional("bias")
    if bias and bias.rank == 1 and not op.compiled:
        require_dim(bias, 0, c.filter.whole, input=2, other=Side(1, c.filter.whole_axis), likely=[y], certain=[y])
    return y
