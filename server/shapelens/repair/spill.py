"""Whether a fix changes a shape away from its mistake, as through another reader of a constant that it edits."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.cell import Cell, State
from shapelens.engine.fork import Fork
from shapelens.graph.model import Role
from shapelens.repair.candidate import Change, Symptom
from shapelens.repair.survey import upstream
from shapelens.repair.trial import Trials, Verdict
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit

_REACH = 200  # nodes upstream of the error, among which an edited constant's own reader is looked for


def spill(
    trials: Trials, symptom: Symptom, changes: Sequence[Change], edits: Sequence[Edit], verdict: Verdict
) -> Cell | None:
    """The first node whose shape changes, other than because a mended node now gives it another tensor."""
    for change in changes:
        if change.site.scope is not trials.scope and (other := _other_reader(change, edits)):
            return other
    fork = verdict.fork
    mended = {fault.holder for fault in verdict.removed} | {symptom.target.holder}
    mended |= {change.site.cell for change in changes if not _is_constant(change.site.cell)}
    # Where the setting is a constant's own, the mistake lies in one reader: that on the way to the error.
    of_constant = any(_is_constant(change.site.cell) for change in changes)
    on_the_way = upstream(symptom.site.cell, _REACH) if of_constant else {}
    astray: set[Cell] = set()  # they differ, and not because of a mended node
    for cell, state in fork.states.items():
        if cell in mended or state.outcome.outputs == cell.state.outcome.outputs:
            continue
        expected = _without(fork, cell, state, astray)
        if expected == state.outcome.outputs:
            continue
        reshaped = [x.shape for x in expected] != [x.shape for x in state.outcome.outputs]
        handed_on = cell not in trials.fed and any(user.node.role is Role.OPERATOR for user in cell.users)
        if handed_on or not reshaped:
            astray.add(cell)
        elif cell in on_the_way:
            on_the_way = {}
        else:
            return cell
    return None


def _is_constant(cell: Cell) -> bool:
    return cell.node.role is not Role.INPUT and not cell.node.inputs


def _without(fork: Fork, cell: Cell, state: State, astray: set[Cell]) -> tuple[Tensor, ...]:
    """What the node as it was would give, with only the changes that come from mended nodes."""
    strayed = [link is not None and link[0] in astray for link in cell.links]
    if cell in fork.rewired:
        return cell.state.outcome.outputs
    if not (any(strayed) or cell in fork.nodes or state.outcome.bodies):
        return state.outcome.outputs
    inputs = zip(strayed, cell.state.inputs, state.inputs, strict=True)
    return fork.base.suppose(cell, tuple(old if is_astray else new for is_astray, old, new in inputs)).outputs


def _other_reader(change: Change, edits: Sequence[Edit]) -> Cell | None:
    """A fork does not tell what changes inside a subgraph, so there an edited constant must have one reader."""
    site = change.site
    for cell in filter(_is_constant, upstream(site.cell, _REACH)):
        at = cell.node.at.place
        if any(place.block is at.block and at.start <= place.start < at.end for place, _ in edits):
            others = [user for user in dict.fromkeys(cell.users) if user is not site.cell]
            if others and len(set(cell.users)) > 1:
                return others[0]
    return None
