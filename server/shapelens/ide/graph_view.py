"""One graph as boxes and arrows, with constants folded into their consumers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from shapelens.engine.cell import Cell
from shapelens.engine.findings import input_names
from shapelens.engine.places import node_place
from shapelens.engine.scope import Scope
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Role
from shapelens.ide.costs import is_literal
from shapelens.ide.index import Index, Span, title

_SEVERITIES = ("error", "warning", "information", "hint")


class Constant(NamedTuple):
    name: str
    shape: str | None


class Box(NamedTuple):
    id: str
    name: str
    op: str
    role: str
    span: Span
    head: Span
    problem: Diagnostic | None
    suspect: bool
    constants: list[Constant]


class Arrow(NamedTuple):
    source: str
    target: str
    name: str
    shape: str | None  # None where nothing is known, and for a control dependency
    suspect: bool


class GraphView(NamedTuple):
    name: str
    total: int  # of boxes, shown or not
    selected: str | None
    boxes: list[Box]
    arrows: list[Arrow]


def graph_view(
    index: Index, diagnostics: Sequence[Diagnostic], offset: int | None = None, limit: int | None = None
) -> GraphView:
    """The graph around an offset, or the main one. Past `limit` boxes, those nearest to the offset."""
    graph = None if offset is None else index.graph_at(offset)
    scope = index.scope(graph)
    problems = _problems(index, scope, diagnostics)
    drawn = {cell for cell in scope.cells.values() if cell in problems or not _is_hidden(scope, cell)}
    selected = None if offset is None else _drawn_for(_cell_at(index, scope, offset), drawn)
    shown = drawn
    if limit is not None and len(drawn) > limit:
        centre = selected or _nearest(index, drawn, problems, offset)
        shown = _reach(centre, lambda cell: filter(drawn.__contains__, (*_sources(cell), *cell.users)), limit)
    ids, suspects = _ids(shown), _suspects(index, scope, diagnostics)
    boxes, arrows = [], []
    for cell, cell_id in ids.items():
        node, constants = cell.node, []
        for source, name, shape in _inputs(scope, cell):
            if source in ids:
                arrows.append(Arrow(ids[source], cell_id, name, shape, source in suspects and cell in suspects))
            elif source not in drawn:
                constants.append(Constant(name, shape))
        spans = index.span(node.at.place), index.span(node_place(index.dialect, node, ("name", None), ("output", 0)))
        boxes.append(
            Box(
                cell_id,
                title(node),
                node.written_op,
                node.role.value,
                *spans,
                problems.get(cell),
                cell in suspects,
                constants,
            )
        )
    name = graph.name if graph else index.analysis.filename.replace("\\", "/").rpartition("/")[2]
    return GraphView(name, len(drawn), ids[selected] if selected else None, boxes, list(dict.fromkeys(arrows)))


def _sources(cell: Cell) -> list[Cell]:
    return [link[0] for link in cell.links if link]


def _inputs(scope: Scope, cell: Cell) -> Iterator[tuple[Cell, str, str | None]]:
    for name, link in zip(input_names(cell), cell.links, strict=False):
        if link:
            tensor = scope.certain(link[0]).output(link[1]) if link[1] >= 0 else None
            yield link[0], name, str(tensor) if tensor and (tensor.dtype or tensor.shape is not None) else None


def _is_hidden(scope: Scope, cell: Cell) -> bool:
    """Constants, what only passes one on, and an input that a constant stands in for."""
    role = cell.node.role
    if role is Role.OPERATOR:
        if is_literal(cell) and cell.users:
            return True
        link = cell.links[0] if len(cell.links) == 1 and cell.users else None
        return link is not None and link[0].node.role is Role.CONSTANT
    if role is Role.INPUT:
        writers = (other for name in cell.node.outputs for other in scope.wiring.writers.get(name, ()))
        return any(other.node.role is Role.CONSTANT for other in writers)
    return role is not Role.OUTPUT


def _cell_at(index: Index, scope: Scope, offset: int) -> Cell | None:
    """The node of this graph at an offset, which may lie deep inside it."""
    found = index.node_at(offset)
    if found and found[0] is scope:
        return found[1]
    spans = ((cell, index.span(cell.node.at.place)) for cell in scope.callers if cell.node.role is Role.OPERATOR)
    return next((cell for cell, (start, end) in spans if start <= offset < end), None)


def _drawn_for(cell: Cell | None, drawn: set[Cell]) -> Cell | None:
    """A folded constant is seen in its first consumer."""
    while cell is not None and cell not in drawn:
        cell = min((user for user in cell.users if user.level > cell.level), default=None)
    return cell


def _nearest(index: Index, drawn: set[Cell], problems: dict[Cell, Diagnostic], offset: int | None) -> Cell:
    if offset is None:
        return min([cell for cell, problem in problems.items() if problem.severity == "error"] or drawn)
    return min(drawn, key=lambda cell: abs(index.span(cell.node.at.place)[0] - offset))


def _problems(index: Index, scope: Scope, diagnostics: Sequence[Diagnostic]) -> dict[Cell, Diagnostic]:
    """The gravest of each node."""
    problems: dict[Cell, Diagnostic] = {}
    for diagnostic in sorted(diagnostics, key=lambda diagnostic: _SEVERITIES.index(diagnostic.severity)):
        if cell := _cell_at(index, scope, index.span(diagnostic.place)[0]):
            problems.setdefault(cell, diagnostic)
    return problems


def _suspects(index: Index, scope: Scope, diagnostics: Sequence[Diagnostic]) -> set[Cell]:
    suspects: set[Cell] = set()
    for error in diagnostics:
        if error.severity == "error" and error.related:
            cause, effect = (_cell_at(index, scope, index.span(p)[0]) for p in (error.related[0].place, error.place))
            if cause and effect and cause is not effect:
                suspects |= _between(cause, effect)
    return suspects


def _between(cause: Cell, effect: Cell) -> set[Cell]:
    before = _reach(effect, lambda cell: (source for source in _sources(cell) if source.level >= cause.level))
    return _reach(cause, lambda cell: filter(before.__contains__, cell.users)) if cause in before else set()


def _reach(start: Cell, neighbours: Callable[[Cell], Iterable[Cell]], limit: int | None = None) -> set[Cell]:
    """Breadth first."""
    found, waiting = {start}, [start]
    for cell in waiting:
        for other in neighbours(cell):
            if len(found) == limit:
                return found
            if other not in found:
                found.add(other)
                waiting.append(other)
    return found


def _ids(cells: Iterable[Cell]) -> dict[Cell, str]:
    """By name, so that they survive edits; in file order."""
    counts: Counter[str] = Counter()
    ids = {}
    for cell in sorted(cells, key=lambda cell: cell.order):
        key = f"{cell.node.role.value}:{title(cell.node)}"
        ids[cell] = f"{counts[key] or ''}{key}"
        counts[key] += 1
    return ids
