"""A file's diagnostics with their root causes and verified fixes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf

from shapelens.engine.analysis import Analysis
from shapelens.engine.cell import Conflict, is_error
from shapelens.engine.findings import Finding, describe
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.graph.model import Node
from shapelens.repair.advice import advise
from shapelens.repair.blame import origins
from shapelens.repair.candidate import Problem, Repair
from shapelens.repair.conversions import explain_conversions
from shapelens.repair.ranking import is_clear
from shapelens.repair.respelling import reanalysed, respell
from shapelens.repair.search import Search
from shapelens.repair.survey import Survey
from shapelens.repair.trial import RECORD, Fault, Steps, Trials, finish, warnings_of

BUDGET = 150_000  # steps for a file; the errors beyond it get no fixes
MOST_RELATED = 5
_CROWD = 25  # findings
_MISFITS = ("window-too-large", "shape-mismatch")  # as warnings too, these get causes and fixes
_SEARCHED = (
    *_MISFITS,
    RECORD,
    "rank-mismatch",
    "invalid-attribute",
    "missing-attribute",
    "invalid-input",
    "invalid-value",
)


def diagnose(analysis: Analysis) -> list[Diagnostic]:
    return finish(diagnose_steps(analysis.settle()))


def diagnose_steps(
    analysis: Analysis, recent: tuple[int, int] | None = None, *, respelling: bool = True
) -> Steps[list[Diagnostic]]:
    """Yields between batches of work, and must be dropped if the settled analysis is edited meanwhile.

    `recent` is the span of the edit that brought the errors, where that is known. To verify another spelling takes an
    analysis of the whole file and tells nothing of causes, so without `respelling` such fixes are left out.
    """
    yield
    diagnostics = yield from _Diagnosis(analysis, recent, respelling).run()
    analysis.environment.trim()
    return sorted(diagnostics, key=lambda d: (d.code == "too-many", analysis.document.span(d.place)))


class _Diagnosis:
    def __init__(self, analysis: Analysis, recent: tuple[int, int] | None, respelling: bool) -> None:
        self._respelling = respelling
        self._analysis = analysis
        self._recent = recent
        self._trials = Trials(analysis)
        self._survey = Survey(analysis)
        self._mended: frozenset[Fault] = frozenset()
        budget = BUDGET + 20 * len(analysis.scope.cells) + len(analysis.buffer) // 16
        # Each trial costs more among many faults, and a fix for one of them is worth less.
        self._budget = budget // (1 + len(analysis.findings()) // _CROWD)

    def run(self) -> Steps[list[Diagnostic]]:
        findings = self._analysis.findings()
        # Upstream first: the fix for one error may cure those after it.
        waiting = sorted(findings, key=lambda f: (f.diagnostic.severity != "error", f.cell.level if f.cell else -inf))
        known = set(filter(None, map(self._trials.fault, findings)))
        said, waiting, self._mended = yield from explain_conversions(
            self._trials, waiting, self._budget, self._respelling
        )
        known |= self._mended
        while waiting:
            finding = waiting.pop(0)
            diagnostic, best = yield from self._explain(finding)
            if best:
                cured = [other for other in waiting if self._is_cured(other, best)]
                waiting = [other for other in waiting if not self._is_cured(other, best)]
                diagnostic = diagnostic._replace(related=(*diagnostic.related, *map(_consequence, cured[:3])))
                waiting += self._uncovered(best, known)
                self._mended |= self._trials.before - best.verdict.left if best.changes else set()
            said.append(diagnostic)
        said = yield from self._confirm_safety(said)
        return said + [finding.diagnostic for finding in (yield from advise(self._trials, self._survey))]

    def _explain(self, finding: Finding) -> Steps[tuple[Diagnostic, Repair | None]]:
        diagnostic = finding.diagnostic
        if self._trials.spent > self._budget or not (self._respelling or diagnostic.replacement is None):
            return diagnostic, None
        if diagnostic.replacement is not None and (fix := (yield from respell(self._trials, finding))):
            return diagnostic._replace(fixes=(fix,)), None
        problem = self._problem(finding)
        if problem is None:
            return diagnostic, None
        search = Search(self._trials, self._survey, problem, self._recent)
        repairs = yield from search.run()
        suspects = _suspects(repairs)
        traced = _given_sizes(search)
        two_sided = problem.target.code != RECORD and bool(problem.disputes)
        if not repairs or (two_sided and len(suspects) < 2):
            told = {suspect.message for suspect in suspects}
            traced += [origin for origin in (yield from origins(self._survey, problem)) if origin.message not in told]
        # An error about a record must point at its node too; a suspect in that node does so already.
        own = bool(repairs and repairs[0].changes) and repairs[0].changes[0].site.cell is problem.site.cell
        lead = 3 if own else 2
        related = _distinct([*suspects[:lead], *diagnostic.related, *suspects[lead:], *traced], diagnostic)
        fixes = [Fix(repair.title, repair.edits) for repair in repairs]
        is_mistake = problem.target in self._trials.before
        if repairs and is_mistake and is_clear(repairs):
            fixes[0] = fixes[0]._replace(safe=True)
        diagnostic = diagnostic._replace(related=tuple(related[:MOST_RELATED]), fixes=tuple(fixes))
        return diagnostic, repairs[0] if repairs and is_mistake else None

    def _problem(self, finding: Finding) -> Problem | None:
        analysis, target = self._analysis, self._trials.fault(finding)
        cell, code = finding.cell, finding.diagnostic.code
        if cell and finding.scope is analysis.scope and code in _MISFITS and code in warnings_of(cell.state):
            target = target or Fault(cell, code)
        if target is None or target.code not in _SEARCHED:
            return None
        if finding.cell:
            return Problem(analysis.site(finding.cell, finding.scope), target, finding.fault, self._mended)
        items = analysis.items.get(finding.diagnostic.place.block, ())
        cells = [
            analysis.scope.cells[item] for item in items if isinstance(item, Node) and item in analysis.scope.cells
        ]
        return Problem(analysis.site(cells[0]), target, None, self._mended) if cells else None

    def _is_cured(self, finding: Finding, repair: Repair) -> bool:
        """Stale records with different causes are different mistakes, though one action refreshes them all."""
        fault = self._trials.fault(finding)
        return bool(repair.changes) and fault is not None and fault not in repair.verdict.left

    def _uncovered(self, repair: Repair, known: set[Fault]) -> list[Finding]:
        """An error that seemed to follow from a guess is a mistake of its own, if it stays after the fix."""
        scope, fork = self._analysis.scope, repair.verdict.fork
        cells = [cell for cell in scope.troubled if not any(fault.holder is cell for fault in known)]
        for cell in sorted(cells, key=lambda cell: (cell.level, cell.order)):
            state = fork.state(cell)
            for fault in filter(is_error, cell.state.faults if state.inputs == cell.state.inputs else ()):
                code = RECORD if isinstance(fault, Conflict) else fault.code
                if Fault(cell, code) in repair.verdict.left and code != RECORD:
                    known.add(Fault(cell, code))
                    return self._analysis.admit([Finding(describe(scope, cell, fault), scope, cell, fault)])
        return []

    def _confirm_safety(self, said: list[Diagnostic]) -> Steps[list[Diagnostic]]:
        """A fix stays safe only if the graph is clean after the safe fixes of all its errors."""
        errors = [diagnostic for diagnostic in said if diagnostic.severity == "error"]
        safe = [diagnostic.fixes[0] for diagnostic in errors if diagnostic.fixes and diagnostic.fixes[0].safe]
        clean = len(safe) == len(errors)
        if clean and safe:
            edits = list(dict.fromkeys(edit for fix in safe for edit in fix.edits))
            if verdict := (yield from self._trials.edit(edits, None)):
                clean = not verdict.left
            else:
                other = yield from reanalysed(self._trials, edits)
                clean = other is not None and all(f.diagnostic.severity != "error" for f in other.findings())
        return said if clean else [d._replace(fixes=tuple(f._replace(safe=False) for f in d.fixes)) for d in said]


def _suspects(repairs: Sequence[Repair]) -> list[Related]:
    """Two settings of one node share their arithmetic, which is given once."""
    suspects, told = [], set()
    for repair in repairs:
        if repair.suspect:
            change = repair.changes[0]
            key = change.site.cell, repair.suspect.message
            other = f"or this {change.role.replace('_', ' ')} is at fault"
            suspects.append(repair.suspect._replace(message=other) if key in told else repair.suspect)
            told.add(key)
    return _distinct(suspects)


def _given_sizes(search: Search) -> list[Related]:
    """No edit can change a shape that the user gave, so the sizes that work are only told."""
    given = [sized for sized in search.working_sizes if sized.overridden]
    if not given:
        return []
    sizes = " and ".join("x".join(map(str, sized.sizes)) for sized in given)
    place = given[0].candidate.changes[0].site.node.at.name_place
    return [Related(place, f"the nearest sizes that work for this input: {sizes}")]


def _consequence(finding: Finding) -> Related:
    return Related(finding.diagnostic.place, f"it breaks this too: {finding.diagnostic.message}")


def _distinct(related: Iterable[Related], diagnostic: Diagnostic | None = None) -> list[Related]:
    by_place: dict[object, Related] = {}
    for one in related:
        if diagnostic is None or one.place != diagnostic.place:
            by_place.setdefault(one.place, one)
    return list(by_place.values())
