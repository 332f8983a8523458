"""How much of a file could not be checked, and why."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from shapelens.engine import listing
from shapelens.engine.analysis import Analysis
from shapelens.engine.cell import Cell, State
from shapelens.engine.scope import Scope
from shapelens.engine.site import Site, output_indices
from shapelens.engine.view import has_error
from shapelens.graph.model import Role
from shapelens.shapes.dims import Expr, is_known
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Tensor

# The gravest first: a tensor that is unknown for two reasons counts under the earlier.
REASONS = {
    "operator": "there is no rule for {op}",
    "bug": "shapelens has a bug in its rule for {op}",
    "input": "the input '{node}' has no full shape; give one with --input",
    "undefined": "'{node}' reads a tensor that no node gives",
    "refused": "the rule for {op} could not be applied to '{node}'",
    "error": "'{node}' has an error",
    "argument": "the shape of '{node}' depends on how its graph is called",
    "loop": "'{node}' reads a tensor that comes round a loop",
    "undecided": "the shape that {op} gives at '{node}' does not follow from the shapes of its inputs",
    "data": "the size that {op} gives at '{node}' depends on the data",
}
_GRAVITY = {kind: rank for rank, kind in enumerate(REASONS)}
_BY_CODE = {"unknown-operator": "operator", "internal-error": "bug"}


class Reason(NamedTuple):
    kind: str
    site: Site  # where the knowledge ends

    @property
    def message(self) -> str:
        return REASONS[self.kind].format(op=self.site.node.written_op, node=self.site.node.label)


class Coverage(NamedTuple):
    tensors: int
    unchecked_nodes: int  # no rule ran for them, though the file may record their shapes
    reasons: list[tuple[Reason, int]]  # the first of each kind, with the unknown tensors of that kind


def coverage(analysis: Analysis) -> Coverage:
    """Counts the tensors that `shapes` lists. A dim that is a symbol is known."""
    total = unchecked = 0
    counts: Counter[str] = Counter()
    found: set[Reason] = set()
    for scope in analysis.scopes():
        reasons: dict[Cell, Reason] = {}
        for cell in sorted(scope.cells.values(), key=lambda cell: cell.level):
            state = scope.certain(cell)
            outputs = output_indices(scope, cell, state)
            total += len(outputs)
            if state.faults and (kind := next(_gaps(state), None)):
                unchecked += 1
                found.add(Reason(kind, analysis.site(cell, scope)))
            if unknown := sum([not _is_known(state.output(output)) for output in outputs]):
                reason = reasons[cell] = _reason(analysis, scope, cell, state, reasons)
                counts[reason.kind] += unknown
                found.add(reason)
    for _, record in listing.bare_records(analysis):
        total += _is_known(record.tensor)
    first = {reason.kind: reason for reason in sorted(found, key=_order, reverse=True)}
    return Coverage(total, unchecked, [(first[kind], counts[kind]) for kind in REASONS if kind in first])


def _is_known(tensor: Tensor) -> bool:
    if tensor.shape is None:
        return bool(tensor.inner) and all(map(_is_known, tensor.inner or ()))
    return all(map(is_known, tensor.shape))


def _order(reason: Reason) -> tuple[int, tuple[bool, int]]:
    return _GRAVITY[reason.kind], reason.site.order


def _gaps(state: State) -> Iterator[str]:
    return (_BY_CODE[fault.code] for fault in state.faults if isinstance(fault, Failure) and fault.code in _BY_CODE)


def _reason(analysis: Analysis, scope: Scope, cell: Cell, state: State, known: dict[Cell, Reason]) -> Reason:
    """`known` has the reasons of the cell's producers."""
    reasons = [known[source] for source in cell.sources() if source in known]
    reasons += [Reason(kind, analysis.site(cell, scope)) for kind in _gaps(state)]
    for body in state.outcome.bodies:
        reasons += [Reason(kind, analysis.site(inner, body)) for inner in body.faulty for kind in _gaps(inner.state)]
    return min(reasons, key=_order) if reasons else Reason(_own_kind(scope, cell, state), analysis.site(cell, scope))


def _own_kind(scope: Scope, cell: Cell, state: State) -> str:
    node = cell.node
    if has_error(state) or has_error(cell.state):
        return "error"
    if node.role is Role.INPUT:
        return "argument" if scope.call.graph else "input"
    if any(link and link[0].cut for link in cell.links):
        return "loop"
    for name, link, tensor in zip(node.inputs, cell.links, state.inputs, strict=False):
        if name and link is None and tensor is not None and not _is_known(tensor):
            return "argument" if scope.call.graph else "undefined"
    if state.outcome.refusal is not None:
        return "refused"
    hidden = any(isinstance(dim, Expr) and dim.hidden for output in state.outputs for dim in output.shape or ())
    return "data" if hidden else "undecided"
