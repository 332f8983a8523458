"""Convolution over three axes."""

from __future__ import annotations

from shapelens.dialects.ge.operation import LeftOut, Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.context import Context
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.dims import Dim, floordiv
from shapelens.shapes.failure import Side
from shapelens.shapes.lists import paired
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.window import Window, check_groups, check_window, slide

_LAYOUTS = ("NCDHW", "NDHWC")


def _layout(op: Operation, name: str, layouts: tuple[str, ...]) -> str:
    for layout in (op.desc(name).layout, op.input(name).layout):
        if layout in layouts:
            return layout
    raise LeftOut(f"the layout of {name}")


def _filter_layout(op: Operation) -> str:
    return _layout(op, "filter", (*_LAYOUTS, "DHWCN"))


def weights_an_output(op: Operation) -> Dim:
    weights = op.input("filter")
    return floordiv(weights.size, weights.dim(_filter_layout(op).index("N"))) if weights.rank == 5 else None


def _window(op: Operation, kernel: tuple[Dim, ...], axes: list[int]) -> Window:
    for name, count in (("strides", 5), ("dilations", 5), ("pads", 6)):
        if len(op.numbers(name)) != count:
            raise op.invalid(name, f"{count} values")
    stride, dilation = (tuple(op.numbers(name)[axis] for axis in axes) for name in ("strides", "dilations"))
    window, pads, mode = Window(kernel, stride, dilation), op.numbers("pads"), op.node.attrs.get("padding")
    # GE writes pads of -1 for SAME where it cannot know the sizes.
    if mode == "SAME" or set(pads) == {-1}:
        return window._replace(padding="same")
    if op.strings_dropped() and not any(pads) and not op.is_recorded():
        raise LeftOut("the padding")
    return window._replace(padding="valid") if mode == "VALID" else window._replace(pads=paired(pads))


@rule("Conv3D")
def conv3d(op: Operation, context: Context) -> Tensor:
    """As Conv3DV2 in conv_forward_infershape.cpp, but groups that only the channels imply are let pass."""
    x, weights = require_rank(op.input(), 5), require_rank(op.input("filter"), 5, input=1)
    layout, order = _layout(op, "x", _LAYOUTS), _filter_layout(op)
    axes, depth = [layout.index(letter) for letter in "DHW"], layout.index("C")
    window = _window(op, tuple(weights.dim(order.index(letter)) for letter in "DHW"), axes)
    check_window(window)
    outputs, per_group = (weights.dim(order.index(letter)) for letter in "NC")
    x = Tensor("int32" if x.dtype == "int8" else x.dtype, x.shape, layout)
    y = slide(x, window, axes, channels=(depth, outputs))
    channels, groups = x.dim(depth), op.number("groups")
    if groups == 1 and isinstance(channels, int) and isinstance(per_group, int) and 0 < per_group < channels:
        groups = 1 if channels % per_group else channels // per_group
    taker = Side(1, order.index("C"))
    check_groups(
        channels, outputs, groups, per_group=per_group, x=Side(0, depth), weights=taker, attribute="groups", likely=[y]
    )
    bias = op.optional("bias")
    if bias and bias.rank == 1 and not op.compiled:
        require_dim(bias, 0, outputs, input=2, other=Side(1, order.index("N")), likely=[y], certain=[y])
    return y
