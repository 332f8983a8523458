"""Makes recorded shapes agree with the inferred ones."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from shapelens.engine.analysis import Analysis
from shapelens.engine.cell import Cell, WrongRecord
from shapelens.engine.scope import Scope
from shapelens.graph.diagnostic import Fix
from shapelens.graph.model import Record, Role
from shapelens.repair.candidate import Harm
from shapelens.repair.trial import Steps, Trials, Verdict
from shapelens.repair.variants import Variants
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit

Updates = dict[Record, Tensor]


def counted(count: int) -> str:
    return f"{count:,} recorded shape{'s' * (count != 1)}"


def edits_for(analysis: Analysis, updates: Updates) -> Steps[list[Edit] | None]:
    """None if one of the records cannot state its tensor."""
    edits: list[Edit] = []
    for record, tensor in updates.items():
        found = analysis.dialect.refresh(record, tensor, analysis.document.text(record.at.block))
        if found is None:
            return None
        edits += found
        yield
    return list(dict.fromkeys(edits))


def contradicted(scope: Scope, conflicts: Iterable[tuple[Cell, WrongRecord]]) -> Updates:
    """The file's own records for conflicts that a fork may have found in edited copies of them."""
    dialect = scope.environment.dialect
    return {
        record: conflict.inferred
        for cell, conflict in conflicts
        for record in scope.records_of(cell.node, conflict.output)
        if dialect.reconcile(conflict.inferred, record.tensor) is None
    }


def stale(analysis: Analysis) -> Steps[Updates]:
    """Every record that is contradicted, unless by a guess."""
    updates: Updates = {}
    for scope in analysis.scopes():
        for cell in sorted(scope.faulty, key=lambda cell: cell.order):
            yield from scope.ascertain(cell)
            conflicts = [fault for fault in cell.state.faults if isinstance(fault, WrongRecord)]
            sure = [c for c in conflicts if scope.certain(cell).output(c.output).shape == c.inferred.shape]
            updates |= contradicted(scope, ((cell, conflict) for conflict in sure))
            yield
    return updates


class Refresh(NamedTuple):
    records: int
    edits: tuple[Edit, ...]
    verdict: Verdict
    harm: Harm | None


class Refresher:
    """The one action for all stale records, verified once for all their errors."""

    def __init__(self, trials: Trials, variants: Variants) -> None:
        self._trials = trials
        self._variants = variants
        self._tried = False
        self._refresh: Refresh | None = None

    def get(self) -> Steps[Refresh | None]:
        if not self._tried:
            self._tried = True
            updates = yield from stale(self._trials.analysis)
            edits = yield from edits_for(self._trials.analysis, updates)
            if edits and (verdict := (yield from self._trials.edit(edits, None))):
                self._refresh = Refresh(len(updates), tuple(edits), verdict, (yield from self._variants.harm(edits)))
        return self._refresh


def _blank(analysis: Analysis) -> Steps[Updates]:
    """The records without a shape, where one is known and can be written."""
    updates: Updates = {}
    for scope in analysis.scopes():
        for cell in scope.cells.values():
            for output in range(len(cell.state.outputs) if cell.node.role is Role.OPERATOR else 0):
                for record in scope.records_of(cell.node, output):
                    known = scope.certain(cell).output(output)
                    is_missing = record.tensor.shape is None and known.shape is not None and not cell.state.stale
                    if is_missing and (yield from edits_for(analysis, {record: known})):
                        updates[record] = known
    return updates


def refresh_all(analysis: Analysis) -> Steps[Fix | None]:
    """One action for every recorded shape that is stale or missing."""
    old = yield from stale(analysis)
    updates = (yield from _blank(analysis)) | old
    edits = yield from edits_for(analysis, updates)
    trials = Trials(analysis)
    if not edits or (yield from trials.edit(edits, None)) is None or (yield from Variants(trials).harm(edits)):
        return None
    return Fix(f"{'Refresh' if old else 'Fill in'} {counted(len(updates))}", tuple(edits))
