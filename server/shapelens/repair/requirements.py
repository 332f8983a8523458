"""What `check` says of the sizes that a graph accepts. A graph that needs no proof imports nothing of `sizes`."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.repair.trial import Steps

FROZEN, REQUIREMENT, CONFLICT, VIOLATION = "frozen-dim", "size-requirement", "size-conflict", "contract-violation"


def about_sizes(snapshot: Snapshot, said: Sequence[Diagnostic]) -> Steps[list[Finding]]:
    """Further findings, not yet admitted. `said` holds the file's other diagnostics."""
    found: list[Finding] = []
    yield
    return found
