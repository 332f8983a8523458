"""All that is said of a graph with free dims: a conflict, or else its frozen dims and its sound requirements."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from shapelens.engine.places import node_place
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Node
from shapelens.repair.freeing.frozen import find_frozen, warning
from shapelens.repair.freeing.frozen_records import about_records
from shapelens.repair.freeing.size_conflict import conflict
from shapelens.repair.trial import Steps
from shapelens.shapes.notation import identifier
from shapelens.sizes.cache import proof_of
from shapelens.sizes.proof import Condition

_MOST_HINTS = 20
_LONGEST = 200  # characters; nobody reads a longer condition in passing


def about_free_dims(snapshot: Snapshot, meant: Collection[str]) -> Steps[list[Finding]]:
    """`meant` are the identifiers of the symbols that were meant to be free, rather than just left unknown."""
    proof = yield from proof_of(snapshot)
    if proof.clash:
        return (yield from conflict(snapshot, proof, proof.clash))
    free = [name for name in proof.names if identifier(name) in meant]
    found, frozen = [], set[str]()
    for one in (yield from find_frozen(snapshot, proof, free)):
        found.append((yield from warning(snapshot, proof, one)))
        frozen.update(one.pin.names)
    found += yield from about_records(snapshot, proof, free, frozen)
    return found + _hints(snapshot, [c for c in proof.conditions if not c.names <= frozen])


def _hints(snapshot: Snapshot, conditions: Sequence[Condition]) -> list[Finding]:
    by_node: dict[Node, list[str]] = {}
    for condition in conditions:
        if len(condition.words) <= _LONGEST:
            by_node.setdefault(condition.node, []).append(condition.words)
    found = []
    for node, needs in list(by_node.items())[:_MOST_HINTS]:
        message = f"For this {node.written_op}, {'; '.join(needs)}"
        hint = Diagnostic("size-requirement", "hint", message, node_place(snapshot.dialect, node), node.label)
        found.append(Finding(hint, snapshot.main.site(node)))
    return found
