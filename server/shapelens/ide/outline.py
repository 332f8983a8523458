"""A file's nodes and functions, with their shapes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shapelens.graph.model import Graph, Item, Node
from shapelens.graph.nesting import Nested, graphs_of, written
from shapelens.ide.index import Index, Span, title
from shapelens.ide.markup import one_line

MAX_TEXT = 200


class Symbol(NamedTuple):
    name: str
    detail: str
    kind: str  # a node's role, or "graph"
    span: Span
    head: Span
    children: list[Symbol]


def outline(index: Index) -> Iterator[Symbol]:
    for block in index.document.blocks:
        yield from _symbols(index, index.snapshot.items.get(block, ()), None)


def _symbols(index: Index, items: Iterable[Item], graph: Graph | None) -> Iterator[Symbol]:
    """Recurses only as deep as the text nests, which the parsers limit."""
    for item in written(items):
        graphs = [_graph_symbol(index, inner) for inner in graphs_of(item)]
        if not isinstance(item, Node):
            yield from graphs
            continue
        tensors = [listed.tensor for listed in index.outputs(Nested(item, graph))]
        shapes = ", ".join(str(tensor) for tensor in tensors if tensor.shape is not None)
        name, detail = one_line(title(item), MAX_TEXT), one_line(f"{item.written_op} {shapes}".strip(), MAX_TEXT)
        yield Symbol(name, detail, item.role.value, index.span(item.at.place), index.span(item.at.name_place), graphs)


def _graph_symbol(index: Index, graph: Graph) -> Symbol:
    children = sorted(_symbols(index, graph.items, graph), key=lambda symbol: symbol.span)
    name = one_line(graph.name, MAX_TEXT).strip() or "graph"
    return Symbol(name, "", "graph", index.span(graph.at.place), index.span(graph.at.name_place), children)
