"""Applies fixes in rounds: all those at once that were verified together, and then looks at the file again."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.repair.copies import FEW
from shapelens.repair.diagnose import diagnose
from shapelens.repair.respelling import reanalysed, tally
from shapelens.repair.trial import Trials, finish
from shapelens.syntax.tree import Edit

MAX_ROUNDS = 100  # for one file in one run


def apply_fixes(analysis: Analysis, diagnostics: list[Diagnostic], unsafe: bool) -> tuple[list[str], list[Diagnostic]]:
    """Edits the analysis. Gives the titles of the fixes that were applied, and the diagnostics that remain."""
    titles: list[str] = []
    seen: set[int] = set()  # fixes may undo each other
    while len(seen) < MAX_ROUNDS and (version := hash(analysis.buffer.text)) not in seen:
        fixes = _next(analysis, diagnostics, unsafe)
        if not fixes:
            break
        seen.add(version)
        replacements = sorted(map(analysis.document.replacement, _edits(fixes)), key=lambda one: one[:2])
        for replacement in reversed(replacements):
            analysis.edit(*replacement)
        titles += [fix.title for fix in fixes]
        diagnostics = diagnose(analysis, every_copy=True)
    return titles, diagnose(analysis) if titles and diagnostics else diagnostics


def _next(analysis: Analysis, diagnostics: Sequence[Diagnostic], unsafe: bool) -> list[Fix]:
    """Safe fixes come first, then those of errors. Notes and hints are advice, which is not acted on."""
    errors, warnings = (_firsts(diagnostics, severity) for severity in ("error", "warning"))
    safe = [fix for fix in errors + warnings if fix.safe]
    if safe or not unsafe:
        return safe
    # An unsafe fix may change what the others should be, so a few go one at a time.
    fixes = errors or warnings
    return fixes if len(fixes) > FEW and _agree(analysis, fixes) else fixes[:1]


def _firsts(diagnostics: Sequence[Diagnostic], severity: str) -> list[Fix]:
    fixes = [diagnostic.fixes[0] for diagnostic in diagnostics if diagnostic.severity == severity and diagnostic.fixes]
    return list({fix.edits: fix for fix in fixes if fix.edits}.values())


def _edits(fixes: Sequence[Fix]) -> list[Edit]:
    return list(dict.fromkeys(edit for fix in fixes for edit in fix.edits))


def _agree(analysis: Analysis, fixes: Sequence[Fix]) -> bool:
    """Whether the fixes together add no error."""
    trials = Trials(Snapshot(analysis))
    if finish(trials.edit(_edits(fixes), None)):
        return True
    other = None if trials.obstacle else finish(reanalysed(trials, _edits(fixes)))
    return other is not None and all(severity != "error" for severity, _ in tally(other) - tally(trials.snapshot))
