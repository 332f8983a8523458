"""The parts of a node that a fix may change, in terms that no dialect owns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple, Protocol, TypeAlias

from shapelens.graph.context import FileFacts
from shapelens.graph.model import Fact, Node, Record
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor
from shapelens.shapes.window import Window
from shapelens.syntax.tree import Block, Edit

DimsKind: TypeAlias = Literal["input", "reshape", "constant", "size", "order"]
NumberKind: TypeAlias = Literal["width", "group", "axis", "scale"]


class Rewrite(NamedTuple):
    """The least text that gives a setting a new value. Each edit stays inside one block."""

    edits: Sequence[Edit]
    words: str  # the new value as the file spells it, for a title: "pad: 1"


def rewrite_of(edits: Sequence[Edit] | None, words: str) -> Rewrite | None:
    return None if edits is None else Rewrite(edits, words)


def combined(rewrites: Sequence[Rewrite | None]) -> Rewrite | None:
    """All of the changes, or None if one cannot be made. One without edits adds no words."""
    if None in rewrites:
        return None
    made = [part for part in rewrites if part and part.edits]
    return Rewrite([edit for part in made for edit in part.edits], ", ".join(part.words for part in made if part.words))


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


class Site(FileFacts, Protocol):
    """A node with its surroundings."""

    @property
    def node(self) -> Node: ...

    @property
    def inputs(self) -> tuple[Tensor | None, ...]: ...

    @property
    def outputs(self) -> tuple[Tensor, ...]: ...

    def producer(self, input: int) -> Site | None: ...

    def readers(self) -> Iterator[Site]:
        """A node for each use of this one's outputs: as an input, as a graph's result, or inside a node's graphs."""

    def is_taken(self, name: str) -> bool:
        """Whether a name may already mean something, anywhere in the file."""

    def record(self, output: int) -> Record | None: ...

    def declarations(self, key: object) -> Sequence[Fact]:
        """The facts with this key, with where they are written."""

    def text(self, block: Block) -> str: ...


def inputs_of(site: Site, count: int) -> list[Tensor]:
    """The first `count` inputs; unknown where one is absent."""
    return [x or UNKNOWN for x in (*site.inputs, *[None] * count)[:count]]


def way_to_origin(site: Site, input: int, past: Collection[str], hops: int) -> list[Site]:
    """The producers of an input, nearest first, past at most `hops` of these operators, which only hand it on.

    Empty if the last is not in this graph.
    """
    way: list[Site] = []
    source = site.producer(input)
    while source is not None:
        way.append(source)
        if len(way) > hops or source.node.op not in past:
            return way
        source = source.producer(0)
    return []


def is_shared(*way: Site) -> bool:
    """Whether any of these nodes is read twice, so that a change to it for one reader would reach another."""
    return any(len(list(islice(site.readers(), 2))) > 1 for site in way)
