"""Makes recorded shapes agree with the inferred ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from shapelens.engine.analysis import Analysis
from shapelens.engine.cell import Cell, Conflict, State
from shapelens.engine.scope import Scope
from shapelens.graph.diagnostic import Fix
from shapelens.graph.model import Record, Role
from shapelens.repair.trial import Trials, finish
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit

Updates = dict[Record, Tensor]


def counted(count: int) -> str:
    return f"{count:,} recorded shape{'s' * (count != 1)}"


def edits_for(analysis: Analysis, updates: Updates) -> list[Edit] | None:
    """None if one of the records cannot state its tensor."""
    edits: list[Edit] = []
    for record, tensor in updates.items():
        found = analysis.dialect.refresh(record, tensor, analysis.document.text(record.at.block))
        if found is None:
            return None
        edits += found
    return list(dict.fromkeys(edits))


def contradicted(scope: Scope, conflicts: Iterable[tuple[Cell, Conflict]]) -> Updates:
    """The file's own records for conflicts that a fork may have found in edited copies of them."""
    dialect = scope.environment.dialect
    return {
        record: conflict.inferred
        for cell, conflict in conflicts
        for record in scope.records_of(cell.node, conflict.output)
        if dialect.reconcile(conflict.inferred, record.tensor) is None
    }


def stale(analysis: Analysis) -> Updates:
    """Every record that is contradicted, unless by a guess."""
    updates: Updates = {}
    for scope in analysis.scopes():
        conflicts = [(cell, conflict) for cell in sorted(scope.troubled) for conflict in _conflicts(cell.state)]
        sure = [(cell, c) for cell, c in conflicts if scope.certain(cell).output(c.output).shape == c.inferred.shape]
        updates |= contradicted(scope, sure)
    return updates


def _conflicts(state: State) -> Iterator[Conflict]:
    return (fault for fault in state.faults if isinstance(fault, Conflict))


def _blank(analysis: Analysis) -> Updates:
    """The records without a shape, where one is known."""
    updates: Updates = {}
    for scope in analysis.scopes():
        for cell in scope.cells.values():
            if cell.node.role is Role.OPERATOR and not cell.state.stale:
                for output in range(len(cell.state.outputs)):
                    for record in scope.records_of(cell.node, output):
                        if (
                            record.tensor.shape is None
                            and (known := scope.certain(cell).output(output)).shape is not None
                        ):
                            updates[record] = known
    return updates


def refresh_all(analysis: Analysis) -> Fix | None:
    """One action for every recorded shape that is stale or missing."""
    old, blank = stale(analysis), _blank(analysis)
    blank = {record: tensor for record, tensor in blank.items() if edits_for(analysis, {record: tensor})}
    edits = edits_for(analysis, blank | old)
    if not edits or finish(Trials(analysis).edit(edits, None)) is None:
        return None
    verb = "Refresh" if old else "Fill in"
    return Fix(f"{verb} {counted(len(blank | old))}", tuple(edits))
