"""The parts of a node that a fix may change, in terms that no dialect owns."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from shapelens.graph.rewrite import Rewrite
from shapelens.graph.uses import Adjustable, DimsUse, LayoutUse, NumberUse, PadUse, WindowUse
from shapelens.graph.uses import DimsKind as DimsKind
from shapelens.graph.uses import NumberKind as NumberKind
from shapelens.shapes.tensor import Shape
from shapelens.shapes.window import Window


class WindowSetting(NamedTuple):
    """A sliding window over `axes` of one input, which are the same axes of output 0.

    It is given for a faulty node too: a zero stride stays zero, and a list of the wrong length is cut or filled, so
    that writing the same window back mends the list. `write` changes only what differs from the text, and gives None
    for what the format cannot say. Where the input's sizes do not follow from the window (a transposed convolution that
    is told its output's shape), the window is still given.
    """

    window: Window
    input: int
    axes: tuple[int, ...]
    write: Callable[[Window], Rewrite | None]
    learned: bool  # trained weights have the kernel's shape


class PadSetting(NamedTuple):
    """The amounts of a separate Pad: before and after each axis of input 0, wherever they are written."""

    pads: tuple[tuple[int, int], ...]
    write: Callable[[tuple[tuple[int, int], ...]], Rewrite | None]


class DimsSetting(NamedTuple):
    """Dims as they are written: a graph input's, a Reshape's target (with its 0 and -1), a constant's, an output size
    (of a resize or a transposed convolution), or the order of a transpose. An unknown dim is left as written."""

    kind: DimsKind
    dims: Shape
    write: Callable[[Shape], Rewrite | None]
    output: int = 0


class NumberSetting(NamedTuple):
    """A number of output channels or features, a group count, an axis or an integer scale."""

    kind: NumberKind
    value: int
    write: Callable[[int], Rewrite | None]


class LayoutSetting(NamedTuple):
    """`write` also reorders the lists that follow the layout."""

    value: str
    others: tuple[str, ...]
    write: Callable[[str], Rewrite | None]


Setting: TypeAlias = WindowSetting | PadSetting | DimsSetting | NumberSetting | LayoutSetting


def as_use(setting: Setting) -> Adjustable:
    if isinstance(setting, WindowSetting):
        return WindowUse(setting.window, setting.axes, setting.input, setting.learned)
    if isinstance(setting, PadSetting):
        return PadUse(setting.pads, "")
    if isinstance(setting, DimsSetting):
        return DimsUse(setting.kind, setting.dims, None, setting.output)
    if isinstance(setting, NumberSetting):
        return NumberUse(setting.kind, setting.value, "")
    return LayoutUse(setting.value, setting.others)
