"""A node's attributes as a sliding window. Rules and fixes both read it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shapelens.dialects.tensorflow.opdefs import OpDef
from shapelens.dialects.tensorflow.operation import Op
from shapelens.graph.model import Node
from shapelens.graph.uses import LayoutUse
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import ints
from shapelens.shapes.window import Window

OTHER_LAYOUT = {"NHWC": "NCHW", "NCHW": "NHWC", "NDHWC": "NCDHW", "NCDHW": "NDHWC"}

POOLS_CHANNELS = ("MaxPool", "MaxPoolV2")  # their kernels also take a ksize and a stride on the channels


class Geometry(NamedTuple):
    """The lists as they are written, with an entry for each axis of the layout, or two in `pads`."""

    layout: str
    padding: str
    strides: Sequence[int]
    dilations: Sequence[int]
    pads: Sequence[int]
    ksize: Sequence[int]

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple([axis for axis, letter in enumerate(self.layout) if letter not in "NC"])

    @property
    def channels(self) -> int:
        return self.layout.index("C")

    def spatial(self, numbers: Sequence[int]) -> tuple[int, ...]:
        """The entries for the spatial axes. A list of the wrong length is read as its author likely meant it."""
        axes = self.axes
        if len(numbers) == len(axes):
            return tuple(numbers)
        return tuple([numbers[min(axis, len(numbers) - 1)] if numbers else 1 for axis in axes])

    def window(self, weights: Tensor | None = None) -> Window:
        kernel = tuple(map(weights.dim, range(len(self.axes)))) if weights else self.spatial(self.ksize)
        window = Window(kernel, self.spatial(self.strides), self.spatial(self.dilations))
        if self.padding != "EXPLICIT":
            return window._replace(padding="same" if self.padding.upper() == "SAME" else "valid")
        pads = [*self.pads, *[0] * 2 * len(self.layout)]
        return window._replace(pads=tuple([(pads[2 * axis], pads[2 * axis + 1]) for axis in self.axes]))

    def reordered(self, numbers: Sequence[int], layout: str, group: int = 1) -> list[int]:
        """A list that follows this layout, in the order of another."""
        if len(numbers) != group * len(self.layout):
            return list(numbers)
        return [numbers[group * self.layout.index(letter) + i] for letter in layout for i in range(group)]


def list_names(definition: OpDef) -> tuple[str, str, str, str]:
    """What an operator calls the lists of its Geometry."""
    dilations = "rates" if "rates" in definition.attrs else "dilations"
    return "strides", dilations, "explicit_paddings", "ksizes" if "ksizes" in definition.attrs else "ksize"


def list_input(definition: OpDef, name: str) -> int | None:
    """The input that holds a list, where no attribute does."""
    return next((index for index, arg in enumerate(definition.inputs) if arg.name == name), None)


def _word(node: Node, definition: OpDef, name: str) -> str:
    written = node.attrs.get(name, {}) if name in definition.attrs else {}
    return str(written["s"].text) if "s" in written else ""


def _layout(node: Node, definition: OpDef) -> str:
    return _word(node, definition, "data_format") or ("NDHWC" if "3D" in node.op or "Volume" in node.op else "NHWC")


def geometry_of(node: Node, definition: OpDef, inputs: Sequence[Tensor | None]) -> Geometry:
    """Reads the attributes sound or not, since a faulty window needs its fixes."""

    def listed(name: str) -> tuple[int, ...]:
        if name in definition.attrs:
            return tuple(node.attrs.get(name, {}).get("list", {}).get("i", ()))
        index = list_input(definition, name)
        return () if index is None else ints(inputs[index]) or ()

    return Geometry(_layout(node, definition), _word(node, definition, "padding"), *map(listed, list_names(definition)))


def note_layout(op: Op) -> None:
    """For any operator with a data_format, whether it has a rule or not."""
    if spec := op.definition.attrs.get("data_format"):
        layout = _layout(op.node, op.definition)
        if OTHER_LAYOUT.get(layout) in spec.allowed:
            op.note(LayoutUse(layout, (OTHER_LAYOUT[layout],)))
