"""From an offset to the item written there, and from an item or a name to what inference found."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

from shapelens.engine.analysis import Analysis
from shapelens.engine.site import NamedTensor, Net, Site
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.model import Graph, Mark, Node, Record
from shapelens.graph.nesting import Nested, graphs_of, innermost, touches, walk
from shapelens.graph.spot import Spot
from shapelens.ide.origins import Exports
from shapelens.repair.sizing.spelling import Spelling
from shapelens.syntax.tree import Block, Place

Span: TypeAlias = tuple[int, int]


class Marked(NamedTuple):
    nested: Nested
    mark: Mark

    @property
    def word(self) -> Place:
        return self.mark.word or self.mark.place


class Index:
    """Valid for one version of a settled analysis. Offsets count code points from the start of the text."""

    def __init__(self, analysis: Analysis, exports: Exports | None = None) -> None:
        self.exports = exports or Exports()
        self.snapshot = Snapshot(analysis)
        self.document = analysis.document
        self.dialect = analysis.dialect
        self.span = analysis.document.span
        self.spelling = Spelling(self.snapshot)

    def blocks_at(self, offset: int) -> list[tuple[Block, int]]:
        """The block at an offset and any that ends there, each with the offset in its own terms."""
        return [(block, offset - self.document.start(block)) for block in self.document.between(offset, offset)[::-1]]

    def items(self, block: Block, span: Span | None = None) -> Iterator[Nested]:
        items, base = self.snapshot.items.get(block, ()), self.document.start(block)
        return walk(items) if span is None else walk(items, span[0] - base, span[1] - base)

    def item_at(self, offset: int) -> Nested | None:
        found = (innermost(self.snapshot.items.get(block, ()), inner) for block, inner in self.blocks_at(offset))
        return next(filter(None, found), None)

    def marks_at(self, offset: int) -> list[Marked]:
        """The marks around an offset, the narrowest first."""
        found = [
            Marked(nested, mark)
            for block, inner in self.blocks_at(offset)
            for nested in self.items(block, (offset, offset))
            for mark in self.dialect.marks(nested.item)
            if mark.place.block is block and mark.place.start <= inner <= mark.place.end
        ]
        return sorted(found, key=lambda marked: marked.mark.place.end - marked.mark.place.start)

    def spot_at(self, offset: int) -> tuple[Spot, Place] | None:
        """What belongs at an offset, and the place of the word there."""
        document = self.document
        position = document.index_at(offset)
        block = document.blocks[position]
        base = document.start(block)
        if position:
            # Text that is being typed ends its block early, and the blank before the cursor goes to the next.
            before = document.blocks[position - 1]
            if offset == base or (before.parse_errors and document.buffer.slice(base, offset).isspace()):
                block, base = before, document.start(before)
        text = document.buffer.slice(base, max(base + block.size, offset))
        spot = self.dialect.spot(block, text, offset - base, self.snapshot)
        return (spot, Place(block, spot.start, spot.end)) if spot else None

    def graph_at(self, offset: int) -> Graph | None:
        around = [
            graph
            for block, inner in self.blocks_at(offset)
            for nested in self.items(block, (offset, offset))
            for graph in graphs_of(nested.item)
            if touches(graph, inner, inner)
        ]
        return min(around, key=lambda graph: graph.at.field.size, default=None)

    @cached_property
    def _nets(self) -> dict[Graph | None, Net]:
        return {net.graph: net for net in self.snapshot.nets()}

    def net(self, graph: Graph | None) -> Net:
        """A graph that was not inferred, such as a dead branch, still has its names bound."""
        if graph is None:
            return self.snapshot.main
        if graph not in self._nets:
            self._nets[graph] = self.snapshot.uninferred(graph)
        return self._nets[graph]

    @cached_property
    def _callers(self) -> dict[Graph, Graph | None]:
        callers: dict[Graph, Graph | None] = {}
        waiting = [self.snapshot.main]
        for net in waiting:
            for site in sorted(net.callers()):
                called = () if not site.node.calls else map(self.snapshot.fact, site.node.calls)
                for graph in (*site.node.bodies, *called):
                    if isinstance(graph, Graph) and graph not in callers:
                        callers[graph] = net.graph
                        waiting.append(self.net(graph))
        return callers

    def visible(self, graph: Graph | None) -> list[Graph | None]:
        """A graph, then those whose names it sees."""
        chain = [graph]
        while graph is not None and graph.closure:
            graph = self._callers.get(graph)
            chain.append(graph)
        return chain

    def owner(self, graph: Graph | None, name: str) -> Graph | None:
        """The graph that defines a name used in `graph`; if none does, the outermost that might."""
        chain = self.visible(graph)
        return next((around for around in chain if name in self.net(around).names), chain[-1])

    def site(self, nested: Nested) -> Site | None:
        """None for what is no node, and for a node that the phase leaves out."""
        return self.net(nested.graph).site(nested.item) if isinstance(nested.item, Node) else None

    def outputs(self, nested: Nested) -> list[NamedTensor]:
        site = self.site(nested)
        return list(site.tensors()) if site else []

    def producer(self, graph: Graph | None, name: str, reader: Site | None = None) -> Site | None:
        """What defines a name for a reader; without one, its last definition."""
        return self.net(self.owner(graph, name)).resolve(name, reader)

    def node_at(self, offset: int) -> Site | None:
        """The node written at an offset, or the one whose output is recorded there."""
        nested = self.item_at(offset)
        if nested and isinstance(nested.item, Record):
            return self.producer(nested.graph, nested.item.name)
        return self.site(nested) if nested else None


def title(node: Node) -> str:
    """What to call a node in a list. A graph's output goes by the tensor that it gives out."""
    return (node.label if node.name or node.outputs else ", ".join(node.inputs[:3]) or node.op).strip() or "?"
