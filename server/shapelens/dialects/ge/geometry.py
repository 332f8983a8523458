"""From each operator's spelling of a sliding window to the shared description."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from shapelens.dialects.ge.operation import IMAGE_LAYOUTS, Operation
from shapelens.dialects.ge.prototypes import prototype
from shapelens.graph.arguments import Undecided
from shapelens.graph.uses import LayoutUse, WindowUse
from shapelens.shapes.convolution import Convolution
from shapelens.shapes.dims import Dim, differ, mod
from shapelens.shapes.failure import OP, Failure, operand
from shapelens.shapes.requirements import unstated
from shapelens.shapes.window import Padding, Window
from shapelens.text.wording import alternatives

FILTER_LAYOUTS = ("NCHW", "NHWC", "HWCN")
# Attributes that name a padding, with their words. The first that overwrites `pads` wins.
MODES: Mapping[str, Mapping[str, Padding]] = {
    "auto_pad": {"NOTSET": "explicit", "SAME_UPPER": "same", "SAME_LOWER": "same_lower", "VALID": "valid"},
    "padding": {"EXPLICIT": "explicit", "SAME": "same", "VALID": "valid"},
    "padding_mode": {"CALCULATED": "explicit", "SAME": "same", "VALID": "valid"},
}


class Spelling(NamedTuple):
    """The attribute for each role. Lists have a value for each axis of x, unless only the `spatial` two."""

    kernel: str | None  # else the filter has it
    stride: str | None  # None if the operator has no window
    dilation: str | None
    pad: str | None
    output_padding: str | None
    spatial: bool  # as in Caffe
    torch: bool  # each list, the pads too, is (1, height, width, 1) in any layout


_ROLES = ("ksize", "window"), ("strides", "stride"), ("dilations", "dilation"), ("pads", "pad"), ("output_padding",)


@lru_cache(256)
def spelling_of(op: str) -> Spelling:
    """The names of the prototype's attributes tell it."""
    names = known.attributes if (known := prototype(op)) else {}
    kernel, stride, dilation, pad, extra = (next((name for name in role if name in names), None) for role in _ROLES)
    return Spelling(kernel, stride, dilation, pad, extra, kernel == "window", dilation == "dilation")


def x_layout(op: Operation) -> str:
    """MaxPool and DepthwiseConv2D read `data_format`. The others go by their own descs, where those name a layout."""
    by_desc = spelling_of(op.name).kernel != "ksize" and not (op.name == "DepthwiseConv2D" and op.has("data_format"))
    own = op.layout()
    if op.name in ("AvgPool", "AvgPoolV2", "MaxPoolV3") and op.desc("x").layout in IMAGE_LAYOUTS:
        return op.desc("x").layout
    if own and by_desc:
        return _one_of(op, "x", own, IMAGE_LAYOUTS)
    layout = op.data_format()
    if layout is None:
        raise Undecided("data_format")
    if layout not in IMAGE_LAYOUTS:
        if op.compiled or layout == "NC1HWC0":
            raise Undecided("the origin layout")
        raise op.invalid("data_format", "NCHW or NHWC")
    return layout


def filter_layout(op: Operation) -> str:
    layout = op.layout("filter")
    if layout is None:
        raise Undecided("the filter's layout")
    return _one_of(op, "filter", layout, FILTER_LAYOUTS)


def _one_of(op: Operation, name: str, layout: str, layouts: Sequence[str]) -> str:
    if layout in layouts:
        return layout
    port, wanted = op.port(name), alternatives(layouts)
    raise Failure("invalid-input", f"{OP} needs its {name} in {wanted}, but {operand(port)} is in {layout}", input=port)


def filter_dims(op: Operation) -> dict[str, Dim]:
    """The filter's N, C, H and W."""
    weights = op.input("filter")
    return {letter: weights.dim(axis) if weights.rank == 4 else None for axis, letter in enumerate(filter_layout(op))}


def spatial_axes(layout: str) -> tuple[int, int]:
    return layout.index("H"), layout.index("W")


def overriding_mode(attrs: Mapping[str, object]) -> str | None:
    """The attribute that overwrites the pads, if any does."""
    return next((name for name in MODES if MODES[name].get(str(attrs.get(name)), "explicit") != "explicit"), None)


def _padding(op: Operation) -> Padding:
    for name, words in MODES.items():
        if name in op.prototype.required or op.has(name):
            allowed = [word for word in words if spelling_of(op.name).pad or words[word] != "explicit"]
            if op.text(name) not in allowed and (op.text(name) or name in op.prototype.required):
                raise op.invalid(name, alternatives(allowed))
    mode = overriding_mode(op.node.attrs)
    return MODES[mode][op.text(mode)] if mode else "explicit"


def pair_of(op: Operation, name: str | None, axes: Sequence[int], fill: int) -> tuple[int, ...]:
    """The height and width in a list. One of the wrong length is read as its author most likely meant it."""
    if name is None:
        return ()
    values = op.integers(name)
    if len(values) == 4:
        return tuple(values[axis] for axis in axes)
    return (*values, *values, fill, fill)[:2] if len(values) <= 2 else values[-2:]


def _pads(values: tuple[int, ...]) -> tuple[tuple[int, int], ...]:
    if len(values) <= 2:
        return tuple((value, value) for value in (*values, *values, 0, 0)[:2])
    top, bottom, left, right = (*values, values[-1])[:4]
    return (top, bottom), (left, right)


def read_window(op: Operation, layout: str) -> Window:
    """The window as written, faults included."""
    spelling, axes, padding = spelling_of(op.name), spatial_axes(layout), _padding(op)
    if op.name == "AvgPoolV2" and padding == "valid" and op.flag("ceil_mode"):
        # In ceil mode it counts the pads even under VALID (avg_pool_v2_infershape.cpp).
        padding = "explicit"
    pads = _pads(op.integers(spelling.pad)) if spelling.pad and padding == "explicit" else ((0, 0), (0, 0))
    if pads == ((-1, -1), (-1, -1)) and spelling.kernel is None and _is_dynamic(op):
        padding = "same"
    ceil = False
    if op.name == "Pooling":
        ceil = op.integer("ceil_mode") == 0
    elif "ceil_mode" in op.prototype.attributes:
        ceil = padding == "explicit" and op.flag("ceil_mode")
    return Window(
        pair_of(op, spelling.kernel, axes, 1) or tuple(filter_dims(op)[letter] for letter in "HW"),
        pair_of(op, spelling.stride, axes, 1),
        pair_of(op, spelling.dilation, axes, 1) or (1, 1),
        pads,
        padding,
        "ceil" if ceil else "floor",
        # Pooling follows Caffe, which drops a last window only when there is padding. AvgPoolV2 never drops one.
        drop_last=any(map(any, pads)) if op.name == "Pooling" else op.name != "AvgPoolV2",
        transposed=spelling.output_padding is not None,
        output_padding=pair_of(op, spelling.output_padding, axes, 0),
    )


def note_window(op: Operation) -> None:
    """Notes the window and the layout, if they can be read. The rule's checks come later, in their own order."""
    with suppress(Undecided, Failure):
        layout, learned = x_layout(op), "filter" in op.prototype.inputs
        weights = op.port("filter") if learned else None
        op.note(WindowUse(read_window(op, layout), spatial_axes(layout), op.port("x"), learned, weights))
        if not op.compiled:
            op.note(LayoutUse(layout, tuple(other for other in IMAGE_LAYOUTS if other != layout)))


def _is_dynamic(op: Operation) -> bool:
    """GE writes pads of -1 for SAME where it cannot know the sizes."""
    shape = op.input().shape
    if shape is None or min(op.desc("x").dims, default=0) < 0:
        return True
    unstated(*shape)  # such pads are refused once the sizes are numbers
    return not all(isinstance(dim, int) for dim in shape)


def checked_window(op: Operation, layout: str) -> Window:
    """The window of a node whose lists have the right lengths."""
    spelling, window = spelling_of(op.name), read_window(op, layout)
    for name in filter(None, (spelling.kernel, spelling.stride, spelling.dilation, spelling.output_padding)):
        values = op.integers(name)
        if len(values) != (2 if spelling.spatial else 4):
            raise op.invalid(name, "2 values (height, width)" if spelling.spatial else f"4 values ({layout})")
        across = () if spelling.spatial or name == spelling.output_padding else (values[0], values[layout.index("C")])
        if any(value != 1 for value in across):
            op.warn(op.invalid(name, f"1 at N and C of {layout}"))
    if spelling.pad and window.padding == "explicit":
        if len(op.integers(spelling.pad)) != 4:
            raise op.invalid(spelling.pad, "4 values (top, bottom, left, right)")
        if spelling.kernel is None and min(op.integers(spelling.pad)) < 0 and _is_dynamic(op):
            raise Undecided("the pads")
        if _mode_may_be_dropped(op, window):
            raise Undecided("the padding")
    return window


def _mode_may_be_dropped(op: Operation, window: Window) -> bool:
    """A reduced `ge_onnx` dump has no strings, and zero pads may then stand in for SAME.

    A convolution's inference writes the real pads, so they are right once it has run.
    """
    if op.name == "Pooling" or not op.strings_dropped():
        return False
    if spelling_of(op.name).kernel is None and (window.kernel == (1, 1) or op.is_recorded()):
        return False
    return not any(map(any, window.pads))


def with_open_groups(c: Convolution, channels: Dim) -> Convolution:
    """Where GE would set the groups from channels that are not yet numbers, they are left implied."""
    share = c.filter.share
    if c.groups != 1 or not share or channels == share or (isinstance(channels, int) and isinstance(share, int)):
        return c
    unstated(share)
    return c if differ(mod(channels, share), 0) else c._replace(groups=None)
