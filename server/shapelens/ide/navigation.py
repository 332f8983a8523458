"""Definitions, references and highlights."""

from __future__ import annotations

from typing import NamedTuple

from shapelens.engine.places import find_mark
from shapelens.graph.model import Graph, Node
from shapelens.graph.positions import PositionNaming
from shapelens.ide import names
from shapelens.ide.index import Index, Span


class Occurrence(NamedTuple):
    span: Span
    writes: bool


def definition(index: Index, offset: int) -> Span | None:
    """From a tensor's name to its producer, or else to its record; from a call to the function."""
    use = names.use_at(index, offset)
    if use is None:
        return _called(index, offset)
    if found := names.source(index, use):
        node, output = found.site.node, found.output
        own = [("op", None)] if isinstance(index.dialect.naming, PositionNaming) else []
        mark = find_mark(index.dialect, node, *own, ("output", output), ("name", None), ("output", 0))
        return index.span((mark.word or mark.place) if mark else node.at.name_place)
    for record in names.records(index, use):
        mark = find_mark(index.dialect, record, ("mention", use.name))
        return index.span((mark.word or mark.place) if mark else record.at.name_place)
    return None


def _called(index: Index, offset: int) -> Span | None:
    nested = index.item_at(offset)
    if nested is None or not isinstance(nested.item, Node):
        return None
    graphs = [graph for graph in map(index.snapshot.fact, nested.item.calls) if isinstance(graph, Graph)]
    buffer = index.document.buffer
    number, column = buffer.position(offset)
    line = buffer.line(number)
    named = [graph for graph in graphs if graph.name in line]
    under = [
        graph for graph in named if graph.name in line[max(column - len(graph.name), 0) : column + len(graph.name)]
    ]
    graph = max(under or named[:1], key=lambda graph: len(graph.name), default=None)
    return index.span(graph.at.name_place) if graph else None


def references(index: Index, offset: int) -> list[Occurrence]:
    return _occurrences(index, offset, everywhere=True)


def highlights(index: Index, offset: int) -> list[Occurrence]:
    return _occurrences(index, offset, everywhere=False)


def _occurrences(index: Index, offset: int, everywhere: bool) -> list[Occurrence]:
    use = names.use_at(index, offset)
    uses = names.same_tensor(index, use, everywhere=everywhere) if use else []
    return [Occurrence(index.span(use.marked.word), use.writes) for use in uses]
