"""What is wrong with a file only when it is built otherwise than by default, as at another scale."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.repair.trial import Steps
from shapelens.syntax.tree import Place


def at_other_variants(snapshot: Snapshot, said: Sequence[Diagnostic]) -> Steps[list[Finding]]:
    """Warnings, not yet admitted. None while the file's other diagnostics, `said`, hold an error."""
    if any(diagnostic.severity == "error" for diagnostic in said):
        return []
    known = {(finding.diagnostic.place.block, finding.diagnostic.code) for finding in snapshot.findings()}
    found: list[Finding] = []
    for option, values in snapshot.dialect.unchosen(snapshot).items():
        faults: dict[tuple[Place, str], dict[str, Diagnostic]] = {}
        for value in values:
            changed: dict[str, Any] = {option: value}
            other = yield from snapshot.under(snapshot.options._replace(**changed))
            for diagnostic, _, _ in other.findings():
                # The same text has the same blocks.
                block = snapshot.document.blocks[other.document.index(diagnostic.place.block)]
                if diagnostic.severity in ("error", "warning") and (block, diagnostic.code) not in known:
                    place = diagnostic.place._replace(block=block)
                    faults.setdefault((place, diagnostic.code), {})[value] = diagnostic
        for (place, code), by_value in faults.items():
            (value, first), *rest = by_value.items()
            too = f"; it fails at {', '.join(other for other, _ in rest)} too" if rest else ""
            found.append(
                Finding(Diagnostic(code, "warning", f"At {option} {value}: {first.message}{too}", place, first.node))
            )
    return found
