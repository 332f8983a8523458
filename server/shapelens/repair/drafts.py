"""Verifies the fixes that a dialect drafts for what it says of a whole file."""

from __future__ import annotations

from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.repair.respelling import reanalysed
from shapelens.repair.trial import Steps, Trials

_HIDING = ("syntax-error", "unknown-field", "duplicate-field", "missing-file", "empty-file")


def verified(trials: Trials, diagnostic: Diagnostic) -> Steps[tuple[Fix, ...]]:
    """Those that remove it and leave less wrong, unless it hid what they bring to light."""
    fixes = []
    before = _weight(trials.snapshot, diagnostic)
    for draft in {draft.edits: draft for draft in diagnostic.drafts if draft.edits}.values():
        other = yield from reanalysed(trials, draft.edits)
        if other is None:
            continue
        after = _weight(other, diagnostic)
        is_readable = not any(f.diagnostic.code == "syntax-error" for f in other.findings())
        if after[2] < before[2] and (after[:2] < before[:2] or (diagnostic.code in _HIDING and is_readable)):
            fixes.append(draft)
    return tuple(fixes)


def _weight(snapshot: Snapshot, target: Diagnostic) -> tuple[int, int, int]:
    """The errors, the warnings, and the copies of the target."""
    said = [finding.diagnostic for finding in snapshot.findings()]
    severities = [one.severity for one in said]
    copies = sum((one.code, one.message) == (target.code, target.message) for one in said)
    return severities.count("error"), severities.count("warning"), copies
