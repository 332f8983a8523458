"""A node's attributes as a sliding window. Rules and fixes both read it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shapelens.shapes.dims import Dim
from shapelens.shapes.window import Window

OTHER_LAYOUT = {"NHWC": "NCHW", "NCHW": "NHWC", "NDHWC": "NCDHW", "NCDHW": "NDHWC"}


class Geometry(NamedTuple):
    """The lists as they are written, with an entry for each axis of the layout, or two in `pads`."""

    layout: str
    padding: str
    strides: Sequence[int]
    dilations: Sequence[int] = ()
    pads: Sequence[int] = ()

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

    def window(self, kernel: Sequence[Dim]) -> Window:
        window = Window(tuple(kernel), self.spatial(self.strides), self.spatial(self.dilations))
        if self.padding != "EXPLICIT":
            return window._replace(padding="same" if self.padding.upper() == "SAME" else "valid")
        pads = [*self.pads, *[0] * 2 * len(self.layout)]
        return window._replace(pads=tuple([(pads[2 * axis], pads[2 * axis + 1]) for axis in self.axes]))

    def reordered(self, numbers: Sequence[int], layout: str, group: int = 1) -> list[int]:
        """A list that follows this layout, in the order of another."""
        if len(numbers) != group * len(self.layout):
            return list(numbers)
        return [numbers[group * self.layout.index(letter) + i] for letter in layout for i in range(group)]
