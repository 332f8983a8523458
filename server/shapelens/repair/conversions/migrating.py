"""Verifies the rewriting of nodes that have the form of another version of their operator."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.conversions import Migration
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.graph.model import Node
from shapelens.repair.respelling import reanalysed
from shapelens.repair.titles import with_harm
from shapelens.repair.trial import RECORD, Steps, Trials
from shapelens.repair.variants import Variants
from shapelens.shapes.failure import Failure


class _Names:
    """Those of every graph. They are not gathered, since most errors need none and a file may have very many."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._nets = snapshot.nets()

    def __contains__(self, name: object) -> bool:
        return any(name in net.names or name in net.recorded_names for net in self._nets)


def migrate(trials: Trials, variants: Variants, findings: Sequence[Finding]) -> Steps[dict[Diagnostic, Fix]]:
    """One analysis verifies them all. A fix stands if its node is then sound, and is safe if no other error shows."""
    snapshot, conversions = trials.snapshot, trials.snapshot.dialect.conversions()
    taken = _Names(snapshot)
    proposed: dict[Node, tuple[Diagnostic, Migration]] = {}
    for diagnostic, site, fault in findings:
        if site and isinstance(fault, Failure) and diagnostic.severity == "error" and site.node not in proposed:
            if migration := conversions.migration(site, fault, taken):
                proposed[site.node] = diagnostic, migration
            if trials.spend(1):
                yield
    edits = [edit for _, migration in proposed.values() for edit in migration.rewrite.edits]
    other = (yield from reanalysed(trials, edits)) if edits else None
    if other is None:
        return {}
    left = _errors(other)
    added = left - _errors(snapshot)
    if any(node is None and code != RECORD for node, code in added):
        return {}
    labels = {node.label for node in proposed}
    # Past the limit on diagnostics, more nodes of the same kind come to light.
    codes = {diagnostic.code for diagnostic, _ in proposed.values()}
    adds_none = all(code in codes and node not in labels for node, code in added)
    # A new constant may take its type from an input, which must then be the file's own.
    adds_none &= not any(given.dtype for given in snapshot.options.inputs)
    failing = {node for node, _ in left}
    harmful = yield from variants.harm(edits)
    fixes = {}
    for node, (diagnostic, migration) in proposed.items():
        if failing.isdisjoint((node.label, *migration.added)):
            own = tuple(migration.rewrite.edits)
            harm = (yield from variants.harm(own)) if harmful else None
            fixes[diagnostic] = Fix(with_harm(migration.title, harm), own, migration.exact and adds_none and not harm)
    return fixes


def _errors(snapshot: Snapshot) -> set[tuple[str | None, str]]:
    """By node and code. A contradicted record is no fault of its node's form."""
    errors = [finding for finding in snapshot.findings() if finding.diagnostic.severity == "error"]
    return {(f.diagnostic.node if isinstance(f.fault, Failure) else None, f.diagnostic.code) for f in errors}
