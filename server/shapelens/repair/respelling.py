"""Turns a "did you mean", or a missing bracket, into a verified fix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from shapelens.engine.analysis import Analysis
from shapelens.engine.findings import Finding
from shapelens.engine.variant import edited
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.repair.trial import Steps, Trials
from shapelens.syntax.tree import Edit

_SHOWN = 40
_WIRING = ("undefined-name", "used-before-definition")
_HIDING = ("syntax-error", "unknown-field", "invalid-value", "unknown-enum-value", "unknown-operator", *_WIRING)


def reanalysed(trials: Trials, edits: Sequence[Edit]) -> Steps[Analysis | None]:
    """The file with edits that may change its wiring, analysed afresh; None if they overlap."""
    try:
        other = edited(trials.analysis, edits)
    except ValueError:
        return None
    trials.spend(max(6 * len(trials.analysis.document.blocks), len(other.buffer) // 50))
    yield from other.work()
    return other


def respell(trials: Trials, finding: Finding) -> Steps[Fix | None]:
    """The fix is marked safe if it would be so in a graph that it leaves clean."""
    diagnostic, analysis = finding.diagnostic, trials.analysis
    new = diagnostic.replacement or ""
    edit = Edit(diagnostic.place, new)
    other = yield from reanalysed(trials, [edit])
    if other is None:
        return None
    before, after = _tally(analysis), _tally(other)
    said = diagnostic.severity, diagnostic.code
    # A warning about an unknown name is given once a file, so it may move on to the name's next use.
    may_move = diagnostic.severity == "warning" and diagnostic.code in ("unknown-field", "unknown-enum-value")
    if after[said] >= before[said] + may_move or any(
        key[0] == "error" and _is_worse(key[1], diagnostic) for key in after - before
    ):
        return None
    old = analysis.buffer.slice(*analysis.document.span(diagnostic.place))
    mends = any(severity == "error" for severity, _ in before - after)
    guess = diagnostic.code in _WIRING or diagnostic.code == "syntax-error"
    return Fix(_title(old, new), (edit,), safe=old.lower() == new.lower() or (mends and not guess))


def _is_worse(code: str, mended: Diagnostic) -> bool:
    """An error that a broken block hid is not the doing of the fix that makes the block readable."""
    return mended.code != "syntax-error" or code in _HIDING


def _tally(analysis: Analysis) -> Counter[tuple[str, str]]:
    return Counter((finding.diagnostic.severity, finding.diagnostic.code) for finding in analysis.findings())


def _title(old: str, new: str) -> str:
    if not new.strip():
        return f"Remove '{old.strip()[:_SHOWN]}'"
    if new.startswith(old) and not new[len(old) :].strip()[:1].isalnum():
        return f"Add the missing {new[len(old) :].strip()[:_SHOWN]}"
    return f"Change to '{new.strip()[:_SHOWN]}'"
