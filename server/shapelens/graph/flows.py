"""What a dialect tells of where a node takes its inputs' axes, and the changes that resizing asks it to write."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from shapelens.graph.site import Site
from shapelens.shapes.dims import Dim
from shapelens.shapes.failure import Operand
from shapelens.shapes.tensor import Shape
from shapelens.syntax.tree import Edit

Keys: TypeAlias = Sequence[Hashable]


class Mapped(NamedTuple):
    """A key for each axis, as in an einsum. A key that no output has is summed over. Other inputs may not move."""

    inputs: Mapping[int, Keys]
    outputs: Sequence[Keys]
    mixed: Collection[Hashable] = ()  # an element depends on its neighbours or its place along these
    resized: Collection[Hashable] = ()  # mixed, and the rule gives them another size
    rigid: Collection[Hashable] = ()  # weights or settings give these their size
    broadcast: bool = False  # a size of 1 stretches
    why_rigid: str = ""  # where that is not plain


class Regrouped(NamedTuple):
    """The elements of input 0 in their order, under other dims. Without an `operand`, the rule alone picks them."""

    operand: Operand | None = None
    written: Shape = ()
    zero_copies: bool = True  # whether a 0 can be written for the input's dim at that place


class Sized(NamedTuple):
    """A list states the output's size along `axes`. Input 0 is interpolated or broadcast to it, or there is none."""

    kind: Literal["interpolate", "broadcast", "fill"]
    operand: Operand
    written: Shape
    axes: Sequence[int]


class Sliced(NamedTuple):
    """Input 0, cut along some axes. `bounds` hold the starts and the ends."""

    axes: Sequence[int]
    starts: Shape
    ends: Shape
    steps: Shape
    bounds: tuple[Operand, Operand]


class Picked(NamedTuple):
    """Input 1 holds indices into some neighbouring axes of input 0; with `coordinates`, along its own last axis."""

    axes: range
    coordinates: bool = False


class Measured(NamedTuple):
    """It reads only the shape of its input."""


Flow: TypeAlias = Mapped | Regrouped | Sized | Sliced | Picked | Measured


class Measure(NamedTuple):
    """A dim of a named tensor as the graph runs, divided by a number."""

    tensor: str
    axis: int
    divisor: int = 1


class Product(NamedTuple):
    times: int
    measures: tuple[Measure, ...]


Entry: TypeAlias = int | Product


class NewList(NamedTuple):
    """Other dims or bounds for an operand."""

    operand: Operand
    dims: Shape


class Repeat(NamedTuple):
    """An input that all samples share is repeated, so many times along each axis."""

    input: int
    dims: Shape


class Offset(NamedTuple):
    """The indices of a `Picked` are repeated along their first axis, and rise by `steps` from sample to sample."""

    dims: Shape  # the number of samples
    steps: tuple[int, ...]
    sizes: tuple[int, ...]  # of the axes that they point into, for one sample


class Swap(NamedTuple):
    """Input 0 is viewed with these four dims, and the middle two change places."""

    dims: Shape


Change: TypeAlias = NewList | Repeat | Offset | Swap


class Flows:
    """A dialect overrides what it can tell. Nothing that moves gets past a node without a flow."""

    open_dim: int | None = None  # what stands for a free dim of an input, where the format has no names for them

    def flow(self, site: Site) -> Flow | None:
        return None

    def write(self, site: Site, changes: Sequence[tuple[Change, Sequence[Entry]]]) -> Sequence[Edit] | None:
        """All the changes to one node, each with its dims as entries. None for what the format cannot say."""
        return None


def aligned(site: Site, inputs: Collection[int] | None = None) -> Mapped:
    """Element by element, with NumPy's broadcasting. The keys are the axes of output 0."""
    rank = site.outputs[0].rank or 0
    given = {i: x for i, x in enumerate(site.inputs) if x and (inputs is None or i in inputs)}
    keys = {i: range(rank - (x.rank or 0), rank) for i, x in given.items()}
    return Mapped(keys, [range(rank)] * len(site.outputs), broadcast=True)


def joined(site: Site, axis: int, inputs: Collection[int] | None = None) -> Mapped:
    """A join or a split along one axis."""
    return aligned(site, inputs)._replace(resized=[axis % (site.outputs[0].rank or 1)], broadcast=False)


def windowed(site: Site, axes: Collection[int], channels: int | None) -> Mapped:
    """Windows over some axes of input 0. With `channels`, weights combine that axis."""
    return aligned(site, [0])._replace(resized=axes, rigid=() if channels is None else [channels])


def permuted(order: Sequence[Dim]) -> Mapped:
    return Mapped({0: range(len(order))}, [order])


def reduced(site: Site, axes: Collection[int]) -> Mapped:
    """Input 0 without some axes, or with 1 in their place."""
    rank = (site.inputs[0] and site.inputs[0].rank) or 0
    gone, kept = {axis % rank for axis in axes if rank}, site.outputs[0].rank == rank
    return Mapped({0: range(rank)}, [[("one", i) if i in gone else i for i in range(rank) if kept or i not in gone]])


def multiplied(site: Site, second: int = 1, transposed: tuple[bool, bool] = (False, False)) -> Mapped:
    """A matrix product of input 0 and another, as NumPy's."""
    a, b = ((x and x.rank) or 0 for x in (site.inputs[0], site.inputs[second]))
    left = ["k"] if a == 1 else [*range(2 - a, 0), *("km" if transposed[0] else "mk")]
    right = ["k"] if b == 1 else [*range(2 - b, 0), *("nk" if transposed[1] else "kn")]
    result = [*range(2 - max(a, b), 0), *"m" * (a > 1), *"n" * (b > 1)]
    return Mapped({0: left, second: right}, [result], broadcast=True)
