"""Names that a nested graph defines again, in dialects that forbid it."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.engine.cell import Cell
from shapelens.engine.scope import Scope
from shapelens.graph.model import Role
from shapelens.shapes.failure import Failure


def shadows(main: Scope) -> Iterator[tuple[Scope, Cell, Failure]]:
    """Each operator's output whose name a graph around it has already defined."""
    if main.environment.dialect.may_shadow:
        return
    waiting: list[tuple[Scope, tuple[tuple[Scope, Cell], ...]]] = [(main, ())]
    seen = {main}
    for scope, around in waiting:
        writers = scope.wiring.writers
        for name in sorted({name for outer, _ in around for name in writers.keys() & outer.wiring.writers.keys()}):
            cell = writers[name][0]
            if cell.node.role is Role.OPERATOR and any(_defines_before(name, *outer) for outer in around):
                message = f"'{name}' is already defined in a graph around this one"
                yield scope, cell, Failure("duplicate-name", message, output=cell.node.outputs.index(name))
        for caller in sorted(scope.callers):
            for body in caller.state.outcome.bodies:
                if body not in seen:
                    seen.add(body)
                    is_nested = body.call.graph is not None and body.call.graph.closure
                    waiting.append((body, (*around, (scope, caller)) if is_nested else ()))


def _defines_before(name: str, scope: Scope, caller: Cell) -> bool:
    writers = scope.wiring.writers.get(name)
    return writers is not None and writers[0] < caller
