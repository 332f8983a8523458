"""The items of a block, with those of the graphs that they hold."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Graph, Item, Node, Record, Role


class Nested(NamedTuple):
    item: Node | Record | Fact
    graph: Graph | None  # None is the main graph


def graphs_of(item: Node | Record | Fact) -> tuple[Graph, ...]:
    if isinstance(item, Node):
        return item.bodies
    return (item.value,) if isinstance(item, Fact) and isinstance(item.value, Graph) else ()


def written(items: Iterable[Item]) -> list[Node | Record | Fact]:
    """Without diagnostics, and without the nodes that the engine makes."""
    kept = (item for item in items if not isinstance(item, Diagnostic))
    return [item for item in kept if not (isinstance(item, Node) and item.role is Role.DEFINITION)]


def touches(item: Node | Record | Fact | Graph, start: int, end: int) -> bool:
    return item.at.start <= end and start <= item.at.start + item.at.field.size


def walk(items: Iterable[Item], start: int = 0, end: int = sys.maxsize) -> Iterator[Nested]:
    """A block's own items, then those inside them that touch a span of the block."""
    found = [Nested(item, None) for item in written(items)]
    for nested in found:
        yield nested
        for graph in graphs_of(nested.item):
            found += [Nested(item, graph) for item in graph.items if touches(item, start, end)]


def innermost(items: Iterable[Item], offset: int) -> Nested | None:
    """The smallest item around an offset of its block; a node rather than a record in the same text."""
    around = [nested for nested in walk(items, offset, offset) if touches(nested.item, offset, offset)]
    return min(around, key=lambda found: (found.item.at.field.size, not isinstance(found.item, Node)), default=None)
