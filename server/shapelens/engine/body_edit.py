"""Follows an edit among the nodes of a body, and keeps the body and its other nodes."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from shapelens.engine.environment import Environment
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Graph, Item, Node, Record
from shapelens.graph.nesting import graphs_of, written
from shapelens.syntax.document import Document
from shapelens.syntax.patch import Patch, patch
from shapelens.syntax.tree import At
from shapelens.text.buffer import Buffer


class BodyEdit(NamedTuple):
    graph: Graph
    removed: Sequence[Node]
    added: Sequence[Node]


def edit_body(
    document: Document, environment: Environment, items: Sequence[Item], buffer: Buffer, start: int, end: int
) -> BodyEdit | None:
    """Brings a block and its `items` to `buffer`, in which the block's span from `start` to `end` has been replaced.

    None if the block must be read afresh: it has or gets a fault, or the edit may change what the body calls or
    captures.
    """
    if any(isinstance(item, Diagnostic) for item in items):
        return None
    own = written(items)
    found = _locate(own, start, end)
    if found is None:
        return None
    graph, first, stop = found
    assert graph.operators is not None
    old = cast(list[Node], graph.items[first:stop])
    lead, trail = old[0].at.place.end < start, end < old[-1].at.start
    change = patch(document, buffer, [node.at for node in old], lead, trail)
    if change is None:
        return None
    old, first, stop = old[lead : len(old) - trail], first + lead, stop - trail
    new = graph.operators.read(old, change.fields)
    if new is None or any(node.bodies for node in (*old, *new)) or _calls(old) != _calls(new):
        return None
    members, (before, after, _) = cast(list[Node | Record], graph.items), graph.operators
    if graph.closure and _names(old) != _names(new):
        edited = replace(graph, items=[*members[:first], *new, *members[stop:]])
        if _captures(environment, graph) != _captures(environment, edited):
            return None
    # For a moment the graph lacks the operators that stay where they are, so that nothing visits them.
    graph.items = members[:before] + members[stop if change.growth else len(members) - after :]
    _move((item for item in items if not isinstance(item, Diagnostic)), change, set())
    members[first:stop] = new
    graph.items = members
    document.resize(graph.at.block, change.root, buffer)
    return BodyEdit(graph, old, new)


def _locate(items: Sequence[Node | Record | Fact], start: int, end: int) -> tuple[Graph, int, int] | None:
    """The innermost graph around a span, and which of its operators touch the span or stand next to those."""
    graphs = (graph for item in items for graph in graphs_of(item))
    graph = next((graph for graph in graphs if graph.at.start < start and end < graph.at.place.end), None)
    if graph is None or graph.operators is None:
        return None
    low, high = graph.operators.before, len(graph.items) - graph.operators.after
    if low == high or start < graph.items[low].at.start or graph.items[high - 1].at.place.end < end:
        return None
    first = bisect_left(graph.items, start, low, high, key=lambda item: item.at.place.end)
    stop = bisect_right(graph.items, end, low, high, key=lambda item: item.at.start)
    return _locate(graph.items[first:stop], start, end) or (graph, max(first - 1, low), min(stop + 1, high))


def _calls(nodes: Iterable[Node]) -> list[object]:
    return [node.calls for node in nodes if node.calls]


def _names(nodes: Iterable[Node]) -> list[object]:
    return [([*node.inputs], node.controls, [*node.outputs]) for node in nodes]


def _captures(environment: Environment, graph: Graph) -> tuple[str, ...]:
    return environment.captures(Node(graph.at, "", "", (), (), {}, bodies=(graph,)))


def _move(items: Iterable[Node | Record | Fact | Graph], change: Patch, seen: set[Graph]) -> None:
    """Gives the items around and after the edit their new places."""
    end, growth, make = change.end, change.growth, tuple.__new__  # At(...) takes twice as long
    for item in items:
        block, field, start = item.at
        if start >= end:
            item.at = make(At, (block, field, start + growth))
        elif item.at in change.around:
            item.at = change.around[item.at]
        else:
            continue
        if isinstance(item, Node):
            if item.records:
                _move(filter(None, item.records), change, seen)
            if not item.bodies:
                continue
        for graph in () if isinstance(item, Graph) else graphs_of(item):
            if graph not in seen:
                seen.add(graph)
                _move((graph, *graph.items), change, seen)
