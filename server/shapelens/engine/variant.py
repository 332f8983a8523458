"""A file as it would be after some edits, without changing the analysis."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field

from shapelens.engine.analysis import Analysis, read
from shapelens.engine.cell import Cell
from shapelens.engine.fork import Fork
from shapelens.engine.view import has_error
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.dialect import Binding
from shapelens.graph.model import Fact, Item, Node, Record, Role
from shapelens.syntax.tree import Block, Edit
from shapelens.text.edits import Replacement, apply


@dataclass
class Overlay:
    """The items that edits replace. They leave the wiring as it is, except that a node may read new constants."""

    nodes: dict[Cell, Node] = field(default_factory=dict)
    records: dict[Record, Record] = field(default_factory=dict)
    facts: dict[Fact, Fact] = field(default_factory=dict)
    diagnostics: dict[Block, list[Diagnostic]] = field(default_factory=dict)  # of each edited block, as read again
    constants: dict[str, Cell] = field(default_factory=dict)  # those that the edits add
    rewired: dict[Cell, Cell] = field(default_factory=dict)  # for each of their readers, a cell with its new links

    def fork(self, analysis: Analysis) -> Fork:
        return Fork(analysis.scope, nodes=self.nodes, records=self.records, facts=self.facts, rewired=self.rewired)


def overlay(analysis: Analysis, edits: Iterable[Edit]) -> Generator[None, None, Overlay | None]:
    """Parses and reads the edited blocks alone, yielding after each. None if no overlay can hold what they do."""
    by_block: dict[Block, list[Replacement]] = {}
    for place, text in edits:
        by_block.setdefault(place.block, []).append(Replacement(place.start, place.end, text))
    result = Overlay()
    order: dict[Node, int] = {}
    for block in sorted(by_block, key=lambda block: block.anchor):
        parts = analysis.document.variant(block, apply(analysis.document.text(block), by_block[block]))
        if not parts or block.parse_errors or any(part.parse_errors for part in parts):
            return None
        items = [item for part in parts for item in read(analysis.dialect, part, analysis.options)]
        result.diagnostics[block] = [item for item in items if isinstance(item, Diagnostic)]
        order.update((item, len(order)) for item in items if isinstance(item, Node))
        before, after = _content(analysis.items.get(block, ())), _content(items)
        if len(after) > len(before):
            after = [item for item in after if not _adopt(analysis, result, item)]
        if len(before) != len(after) or not all(_pair(analysis, result, *p) for p in zip(before, after, strict=True)):
            return None
        yield
    if any(has_error(cell.state) for cell in result.constants.values()):
        return None
    return result if all(_rewire(analysis, result, cell, order) for cell in result.nodes) else None


def edited(analysis: Analysis, edits: Iterable[Edit]) -> Analysis:
    """A new, unsettled analysis of the edited text, for edits that no overlay can hold."""
    text = apply(analysis.buffer.text, map(analysis.document.replacement, edits))
    return Analysis(text, analysis.filename, analysis.options, analysis.reads)


def _content(items: Sequence[Item]) -> list[Node | Record | Fact]:
    return [item for item in items if not isinstance(item, Diagnostic)]


def _adopt(analysis: Analysis, result: Overlay, item: Item) -> bool:
    """Takes in a new constant, or the declaration of one, if its name means nothing yet."""
    scope = analysis.scope

    def is_free(name: str) -> bool:
        return not (name in scope.wiring.writers or name in scope.wiring.unbound or name in scope.declared)

    if isinstance(item, Fact):
        return isinstance(item.value, Node) and item.value.role is Role.INPUT and _adopt(analysis, result, item.value)
    if isinstance(item, Record):
        return is_free(item.name)
    if not isinstance(item, Node) or len(item.outputs) != 1 or not is_free(item.outputs[0]):
        return False
    if item.role is Role.INPUT:  # before its fourth version, ONNX lists each initializer as an input too
        return True
    if item.inputs or item.bodies or item.calls or any(key in scope.groups for key in item.groups):
        return False
    if item.outputs[0] in result.constants:
        return False
    cell = result.constants[item.outputs[0]] = Cell(item, ())
    cell.state = scope.evaluate(cell, None)
    return True


def _frame(node: Node) -> tuple[object, ...]:
    return [*node.outputs], node.controls, node.role, node.calls, node.groups


def _pair(analysis: Analysis, result: Overlay, old: Item, new: Item) -> bool:
    if isinstance(old, Node) and isinstance(new, Node):
        cell = analysis.scope.cells.get(old)
        if cell:
            result.nodes[cell] = new
        enabled = analysis.dialect.enabled(new, analysis.environment, analysis.options.phase)
        return _frame(old) == _frame(new) and (cell is not None) == enabled
    if isinstance(old, Record) and isinstance(new, Record):
        result.records[old] = new
        return old.name == new.name
    if isinstance(old, Fact) and isinstance(new, Fact):
        result.facts[old] = new
        return old.key == new.key and old.key not in analysis.dialect.structural_facts
    return False


def _reads(analysis: Analysis, node: Node) -> list[tuple[str, int]]:
    """Each name that a node's cell binds, with its port."""
    captured = () if node.role is Role.DEFINITION else analysis.environment.captures(node)
    names = (*node.inputs, *node.controls, *captured)
    return list(zip(names, [*(node.ports or ()), *[0 if node.ports is None else -1] * len(names)], strict=False))


def _rewire(analysis: Analysis, result: Overlay, cell: Cell, order: dict[Node, int]) -> bool:
    """Whether all that an edited node reads is what it read before, or a new constant that is defined in time."""
    node = result.nodes[cell]
    before, after = _reads(analysis, cell.node), _reads(analysis, node)
    if before == after:
        return True
    links = dict(zip(before, cell.links, strict=False))
    for name, port in after:
        if not name:
            links[name, port] = None
        elif (name, port) not in links:
            source = result.constants.get(name)
            if source is None or port > 0:
                return False
            anywhere = analysis.dialect.binding is Binding.ANY or source.node.role is Role.CONSTANT
            if not anywhere and order[source.node] > order[node]:
                return False
            links[name, port] = source, port
    other = result.rewired[cell] = Cell(node, [name for name, _ in after])
    other.links = [links[read] for read in after]
    return True
