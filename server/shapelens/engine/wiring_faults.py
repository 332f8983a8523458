"""Names that are missing, repeated or used too early, and illegal cycles."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from heapq import nsmallest

from shapelens.engine.cell import Cell
from shapelens.engine.levels import first_cycle
from shapelens.engine.scope import Scope
from shapelens.engine.wiring import is_early
from shapelens.graph.dialect import Binding
from shapelens.shapes.failure import Failure
from shapelens.syntax.spelling import closest, did_you_mean

MAX_SUGGESTIONS = 20
MANY_NAMES = 2_000
NEARBY = 100  # names on each side to compare with a misspelt one


def wiring_faults(scope: Scope, *, names_may_be_lost: bool, limit: int) -> list[tuple[Cell, Failure]]:
    faults = [*_repeated(scope), *_early(scope, limit), *_cycle(scope)]
    return faults if names_may_be_lost else [*faults, *_missing(scope)]


def _missing(scope: Scope) -> Iterator[tuple[Cell, Failure]]:
    """One fault a name, at its first use."""
    dialect = scope.environment.dialect
    for count, (cell, index) in enumerate(_first_unbound_uses(scope)):
        name = cell.names[index]
        if name in scope.wiring.writers:
            writer = scope.wiring.writers[name][0].node
            message = f"'{name}' is used before {dialect.node_word} '{writer.label}' defines it"
            yield cell, Failure("used-before-definition", message, input=index)
            continue
        word = dialect.referent_word
        near, hint = _suggest(scope, cell, name) if count < MAX_SUGGESTIONS else (None, "")
        yield cell, Failure("undefined-name", f"There is no {word} named '{name}'{hint}", input=index, suggestion=near)


def _first_unbound_uses(scope: Scope) -> Iterator[tuple[Cell, int]]:
    untold = {name: cells for name, cells in scope.wiring.unbound.items() if scope.outer(name) is None}
    for cell in sorted({cell for cells in untold.values() for cell in cells}, key=lambda cell: cell.order):
        own = cell.names[: len(cell.node.inputs) + len(cell.node.controls)]
        for index, name in enumerate(own):
            if cell in untold.get(name, ()):
                del untold[name]
                yield cell, index


def _suggest(scope: Scope, reader: Cell, name: str) -> tuple[str | None, str]:
    dialect, writers = scope.environment.dialect, scope.wiring.writers
    if dialect.binding is Binding.LATEST:
        namesake = next((cell.node for cell in scope.cells.values() if cell.node.name == name), None)
        if namesake and namesake.outputs and scope.wiring.resolve(namesake.outputs[0], reader):
            output = namesake.outputs[0]
            return output, f"; that is a {dialect.node_word}, did you mean its output '{output}'?"
    size = len(name)
    # One slip leaves the start or the end of a name as it was. Among many names, that is all we look for.
    kept = max(size // 2, 1) if len(writers) > MANY_NAMES else int(size >= 4)
    head, tail = name[:kept], name[size - kept :]
    alike = [other for other in writers if other.startswith(head) or other.endswith(tail)]
    similar = sorted((writers[other][0].order, other) for other in alike if -4 < len(other) - size < 4)
    here = bisect_left(similar, (reader.order, ""))
    nearby = [other for _, other in similar[max(here - NEARBY, 0) : here][::-1] + similar[here : here + NEARBY]]
    near = closest(name, [other for other in nearby if scope.wiring.resolve(other, reader) not in (None, reader)])
    return near, did_you_mean(near)


def _repeated(scope: Scope) -> Iterator[tuple[Cell, Failure]]:
    for name in sorted(scope.wiring.repeated):
        for cell in scope.wiring.clashes(name):
            output = cell.node.outputs.index(name)
            yield cell, Failure("duplicate-name", f"'{name}' is defined more than once", output=output)


def _early(scope: Scope, limit: int) -> Iterator[tuple[Cell, Failure]]:
    for cell in nsmallest(limit, scope.wiring.early):
        index, source = next((i, link[0]) for i, link in enumerate(cell.links) if link and is_early(cell, link[0]))
        message = f"'{cell.names[index]}' is used before the {source.node.op} that defines it"
        yield cell, Failure("used-before-definition", message, input=index)


def _cycle(scope: Scope) -> Iterator[tuple[Cell, Failure]]:
    if not scope.cyclic or scope.wiring.early:
        return
    cycle = first_cycle(scope.cyclic)
    labels = [cell.node.label for cell in cycle]
    path = " -> ".join([*labels[:6], *["..."] * (len(labels) > 6), labels[0]])
    index = next(i for i, link in enumerate(cycle[0].links) if link and link[0] is cycle[-1])
    yield cycle[0], Failure("cycle", f"'{labels[0]}' depends on itself: {path}", input=index)
