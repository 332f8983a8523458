"""What a rule notes that it read. Fixes, costs and hovers come from these notes, and never from an operator's name.

A use holds operands and no places, since nodes that are alike share it. It is noted before any check, because a node
that fails needs fixes most.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Literal, NamedTuple, TypeAlias

from shapelens.shapes.failure import Operand
from shapelens.shapes.tensor import Shape
from shapelens.shapes.window import Window

DimsKind: TypeAlias = Literal["input", "reshape", "constant", "size", "order"]
NumberKind: TypeAlias = Literal["width", "group", "axis", "scale"]


class WindowUse(NamedTuple):
    """A sliding window over `axes` of one input, which are the same axes of output 0. Its value is a Window.

    A zero stride stays zero, and a list of the wrong length is cut or filled, so that writing the same window back
    mends the list. The window is noted even where the output is told otherwise, as in a transposed convolution.
    """

    window: Window
    axes: tuple[int, ...]
    input: int = 0
    learned: bool = False  # trained weights have the kernel's shape
    filter: int | None = None  # the input that holds them, if any does


class PadUse(NamedTuple):
    """The amounts of a separate Pad, before and after each axis of input 0."""

    pads: tuple[tuple[int, int], ...]
    operand: Operand


class DimsUse(NamedTuple):
    """Dims as they are written: a graph input's, a Reshape's target (with its 0 and -1), a constant's, an output size
    (of a resize or a transposed convolution), or the order of a transpose. An unknown dim is left as written."""

    kind: DimsKind
    dims: Shape
    operand: Operand | None = None  # None for the shape that the node itself declares
    output: int = 0


class NumberUse(NamedTuple):
    """A number of output channels or features, a group count, an axis or an integer scale."""

    kind: NumberKind
    value: int
    operand: Operand


class LayoutUse(NamedTuple):
    """Writing another layout also reorders the lists that follow it."""

    value: str
    others: tuple[str, ...]


class Contraction(NamedTuple):
    """Factors whose product is a count of multiply-adds. Those of one node add up."""

    factors: Shape


class WeightUse(NamedTuple):
    """A trained tensor that the file implies but does not list."""

    name: str
    shape: Shape | None
    key: Hashable = None  # nodes that share one weight give it one key
    trained: Shape | None = None  # as a file of weights has it

    @property
    def fits(self) -> bool:
        """Whether a file of weights is known to have just this shape."""
        return self.trained is not None and self.shape == self.trained


class Holder(NamedTuple):
    """The outputs are stored rather than computed, provided that the inputs are too: a constant or a variable."""

    literal: bool = False  # its elements are written in the node


class Untrained(NamedTuple):
    """A constant that only such inputs read is no parameter: the scales of a resize, or a variable's first value."""

    input: int


Adjustable: TypeAlias = WindowUse | PadUse | DimsUse | NumberUse | LayoutUse  # what a fix may give another value
Use: TypeAlias = Adjustable | Contraction | WeightUse | Holder | Untrained
