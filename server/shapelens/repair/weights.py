"""Whether trained weights would still fit a changed graph."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.cell import Cell, State
from shapelens.engine.fork import Fork
from shapelens.graph.model import Role
from shapelens.repair.candidate import Change
from shapelens.shapes.compare import shapes_differ


def retrains(fork: Fork, changes: Sequence[Change]) -> bool:
    """A node that failed has no weights to compare, so there the kind of setting tells."""
    shaping = [change.site.cell for change in changes if change.role in ("kernel", "group", "width")]
    return any(fork.state(cell).outcome.weights for cell in shaping) or any(
        changes_weights(fork, c) for c in fork.states
    )


def changes_weights(fork: Fork, cell: Cell) -> bool:
    return _implied(fork, cell, fork.states[cell]) or _listed(cell, fork.states[cell]) or _copied(fork, cell)


def _copied(fork: Fork, cell: Cell) -> bool:
    """Whether a node now reads a new constant in place of weights of another shape."""
    pairs = zip(cell.links, fork.rewired.get(cell, cell).links, strict=False)
    return any(old and new and old != new and _listed(old[0], new[0].state) for old, new in pairs)


def _implied(fork: Fork, cell: Cell, state: State) -> bool:
    """Weights whose present shape rests on a guess prove nothing."""
    if state.outcome.weights == cell.state.outcome.weights:
        return False
    pairs = zip(fork.base.certain(cell).outcome.weights, state.outcome.weights, strict=False)
    return any(shapes_differ(old.shape, new.shape) for old, new in pairs)


def _listed(cell: Cell, state: State) -> bool:
    """A node without inputs that is no graph input holds weights, unless it spells out a few sizes or axes."""
    old, new = cell.state.output(0), state.output(0)
    holds = cell.node.role is Role.CONSTANT or (cell.node.role is Role.OPERATOR and not cell.node.inputs)
    sizes = old.value is not None and (old.dtype or "").startswith("int") and (old.rank or 0) < 3
    return holds and not sizes and shapes_differ(old.shape, new.shape)
