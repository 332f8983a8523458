"""Applies fixes one at a time, since each may change what the others should be."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.analysis import Analysis
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.repair.diagnose import diagnose

MAX_FIXES = 100  # for one file in one run


def apply_fixes(analysis: Analysis, diagnostics: list[Diagnostic], unsafe: bool) -> tuple[list[str], list[Diagnostic]]:
    """Edits the analysis. Gives the titles of the fixes that were applied, and the diagnostics that remain."""
    titles: list[str] = []
    seen: set[int] = set()  # fixes may undo each other
    while len(titles) < MAX_FIXES and (fix := _best(diagnostics, unsafe)):
        if (version := hash(analysis.buffer.text)) in seen:
            break
        seen.add(version)
        replacements = sorted(map(analysis.document.replacement, fix.edits), key=lambda replacement: replacement[:2])
        for replacement in reversed(replacements):
            analysis.edit(*replacement)
        titles.append(fix.title)
        diagnostics = diagnose(analysis)
    return titles, diagnostics


def _best(diagnostics: Sequence[Diagnostic], unsafe: bool) -> Fix | None:
    """Safe fixes come first, then those of errors. Notes and hints are advice, which is not acted on."""
    fixes = [
        fix
        for severity in ("error", "warning")
        for diagnostic in diagnostics
        if diagnostic.severity == severity
        for fix in diagnostic.fixes
        if fix.edits and (fix.safe or unsafe)
    ]
    return min(fixes, key=lambda fix: not fix.safe, default=None)
