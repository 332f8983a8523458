"""A node with its surroundings, as the writer of a fix sees it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Protocol

from shapelens.graph.context import FileFacts
from shapelens.graph.model import Fact, Node, Record
from shapelens.graph.uses import Use
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.syntax.tree import Block


class Site(FileFacts, Protocol):
    """A node with its surroundings."""

    @property
    def node(self) -> Node: ...

    @property
    def inputs(self) -> tuple[Tensor | None, ...]: ...

    @property
    def outputs(self) -> tuple[Tensor, ...]: ...

    @property
    def uses(self) -> Sequence[Use]: ...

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
