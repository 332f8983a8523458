"""A file as it would be after some edits, without changing the analysis."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field

from shapelens.engine.analysis import Analysis, read
from shapelens.engine.cell import Cell
from shapelens.engine.fork import Fork
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Item, Node, Record
from shapelens.syntax.tree import Block, Edit
from shapelens.text.edits import Replacement, apply


@dataclass
class Overlay:
    """The items that edits replace, where they leave the wiring as it is."""

    nodes: dict[Cell, Node] = field(default_factory=dict)
    records: dict[Record, Record] = field(default_factory=dict)
    facts: dict[Fact, Fact] = field(default_factory=dict)
    diagnostics: dict[Block, list[Diagnostic]] = field(default_factory=dict)  # of each edited block, as read again

    def fork(self, analysis: Analysis) -> Fork:
        return Fork(analysis.scope, nodes=self.nodes, records=self.records, facts=self.facts)


def overlay(analysis: Analysis, edits: Iterable[Edit]) -> Generator[None, None, Overlay | None]:
    """Parses and reads the edited blocks alone, yielding after each. None if they add, remove or rewire anything."""
    by_block: dict[Block, list[Replacement]] = {}
    for place, text in edits:
        by_block.setdefault(place.block, []).append(Replacement(place.start, place.end, text))
    result = Overlay()
    for block, replacements in by_block.items():
        new = analysis.document.variant(block, apply(analysis.document.text(block), replacements))
        if new is None or block.flaws or new.flaws:
            return None
        items = read(analysis.dialect, new, analysis.options)
        result.diagnostics[block] = [item for item in items if isinstance(item, Diagnostic)]
        before, after = _content(analysis.items.get(block, ())), _content(items)
        if len(before) != len(after) or not all(_pair(analysis, result, *p) for p in zip(before, after, strict=True)):
            return None
        yield
    return result


def edited(analysis: Analysis, edits: Iterable[Edit]) -> Analysis:
    """A new, unsettled analysis of the edited text, for edits that no overlay can hold."""
    text = apply(analysis.buffer.text, map(analysis.document.replacement, edits))
    return Analysis(text, analysis.filename, analysis.options)


def _content(items: Sequence[Item]) -> list[Node | Record | Fact]:
    return [item for item in items if not isinstance(item, Diagnostic)]


def _wiring(node: Node) -> tuple[object, ...]:
    return [*node.inputs], [*node.outputs], [*(node.ports or ())], node.controls, node.role, node.calls, node.groups


def _pair(analysis: Analysis, result: Overlay, old: Item, new: Item) -> bool:
    environment = analysis.environment
    if isinstance(old, Node) and isinstance(new, Node):
        if _wiring(old) != _wiring(new) or environment.captures(old) != environment.captures(new):
            return False
        cell = analysis.scope.cells.get(old)
        if cell:
            result.nodes[cell] = new
        return (cell is not None) == analysis.dialect.enabled(new, environment, analysis.options.phase)
    if isinstance(old, Record) and isinstance(new, Record):
        result.records[old] = new
        return old.name == new.name
    if isinstance(old, Fact) and isinstance(new, Fact):
        result.facts[old] = new
        return old.key == new.key and old.key not in analysis.dialect.structural_facts
    return False
