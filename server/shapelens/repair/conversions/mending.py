"""The mistakes that converters make: a type left behind, and a node in the form of another version."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shapelens.engine.snapshot import Finding
from shapelens.graph.diagnostic import Diagnostic, Related
from shapelens.repair.conversions.migrating import migrate
from shapelens.repair.conversions.retyping import Retyping
from shapelens.repair.trial import ErrorKey, Steps, Trials
from shapelens.repair.variants import Variants

_MOST_RELATED = 5


class Converted(NamedTuple):
    said: list[Diagnostic]
    waiting: list[Finding]  # those that are of another kind
    mended: frozenset[ErrorKey]


def explain_conversions(
    trials: Trials, variants: Variants, findings: Sequence[Finding], budget: int, rewiring: bool
) -> Steps[Converted]:
    """Without `rewiring`, the fixes that take an analysis of the whole file are left out."""
    if all(finding.diagnostic.severity != "error" for finding in findings):
        return Converted([], list(findings), frozenset())
    migrations = (yield from migrate(trials, variants, findings)) if rewiring else {}
    retyping = Retyping(trials, variants, budget)
    said: list[Diagnostic] = []
    waiting: list[Finding] = []
    cures: dict[ErrorKey | None, int] = {}  # which of `said` has the fix
    for finding in findings:
        diagnostic, fault = finding.diagnostic, trials.fault(finding)
        if diagnostic in migrations:
            said.append(diagnostic._replace(fixes=(migrations[diagnostic],)))
        elif fault in cures:
            first = said[cures[fault]]
            also = Related(diagnostic.place, f"it breaks this too: {diagnostic.message}")
            said[cures[fault]] = first._replace(related=(*first.related, also)[:_MOST_RELATED])
        elif explained := (yield from retyping.explain(finding)):
            cures.update(dict.fromkeys(retyping.mended - cures.keys(), len(said)))
            said.append(explained)
        else:
            waiting.append(finding)
    told = {finding.site for finding in findings}
    for finding in retyping.hidden():
        if finding.site not in told and trials.fault(finding) not in retyping.mended:
            explained = yield from retyping.explain(finding)
            said += [explained] if explained and explained.fixes else []
    return Converted(said, waiting, frozenset(retyping.mended))
