"""A file's diagnostics with their root causes and verified fixes."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, dropwhile
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from shapelens.engine.analysis import MAX_DIAGNOSTICS, Analysis
from shapelens.engine.bugs import apology, log_bug
from shapelens.engine.site import is_error
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.graph.model import Node
from shapelens.graph.positions import PositionNaming
from shapelens.repair.advice import advise
from shapelens.repair.blame import origins
from shapelens.repair.candidate import Repair, Symptom
from shapelens.repair.conversions.mending import explain_conversions
from shapelens.repair.copies import Copies
from shapelens.repair.drafts import verified
from shapelens.repair.freeing.requirements import about_sizes
from shapelens.repair.other_variants import at_other_variants
from shapelens.repair.records.refresh import Refresher
from shapelens.repair.respelling import Respeller, reanalysed, tally
from shapelens.repair.search.ranking import is_clear
from shapelens.repair.search.search import Bench, Search
from shapelens.repair.sizing.nearest import Resizer
from shapelens.repair.survey import Survey
from shapelens.repair.trial import RECORD, ErrorKey, Steps, Trials, finish, warnings_of
from shapelens.repair.unused import unused
from shapelens.repair.variants import Variants
from shapelens.shapes.failure import Failure
from shapelens.syntax.tree import Place

if TYPE_CHECKING:
    from shapelens.repair.indices.renumbering import Meant
    from shapelens.repair.sizing.given import WrongSize

BUDGET = 150_000  # steps for a file; the errors beyond it get no fixes
MOST_RELATED = 5
_CROWD = 25  # errors
_LEAST_SHARE = 3  # of the budget, however many errors there are
_SIZE_CODES = ("window-too-large", "shape-mismatch")  # as warnings too, these get causes and fixes
_WEIGHTS = "weights-mismatch"  # no fix is safe: the layer may be meant to change, and be trained anew
_SEARCHED = (
    _WEIGHTS,
    *_SIZE_CODES,
    RECORD,
    "rank-mismatch",
    "invalid-attribute",
    "missing-attribute",
    "invalid-input",
    "invalid-value",
)


def diagnose(analysis: Analysis, *, every_copy: bool = False) -> list[Diagnostic]:
    """With `every_copy`, all copies of a mistake get their fixes, past any limit and though they rest on a guess."""
    return finish(diagnose_steps(analysis.settle(), every_copy=every_copy))


def diagnose_steps(
    analysis: Analysis,
    recent: tuple[int, int] | None = None,
    *,
    respelling: bool = True,
    every_copy: bool = False,
    meant: Meant | None = None,
) -> Steps[list[Diagnostic]]:
    """Yields between batches of work, and must be dropped if the settled analysis is edited meanwhile.

    `recent` is the span of the edit that brought the errors, where that is known. To verify another spelling takes an
    analysis of the whole file and tells nothing of causes, so without `respelling` such fixes are left out.
    `meant` is what stale indices are known to mean.
    """
    yield
    snapshot = Snapshot(analysis)
    diagnostics = [finding.diagnostic for finding in snapshot.findings()]
    try:
        diagnostics = yield from _Diagnosis(snapshot, recent, respelling, every_copy).run(meant)
    except Exception as error:
        log_bug("the search for fixes")
        place = diagnostics[0].place if diagnostics else Place(analysis.document.blocks[0], 0, 0)
        bug = Diagnostic("internal-error", "information", apology("look for causes and fixes", error), place)
        diagnostics += [finding.diagnostic for finding in snapshot.admit([Finding(bug)])]
    snapshot.trim()
    return sorted(diagnostics, key=lambda d: (d.code == "too-many", analysis.document.span(d.place)))


class _Found(NamedTuple):
    search: Search
    repairs: list[Repair]
    clear: bool


class _Diagnosis:
    def __init__(self, snapshot: Snapshot, recent: tuple[int, int] | None, respelling: bool, every_copy: bool) -> None:
        self._respelling = respelling
        self._every_copy = every_copy
        self._snapshot = snapshot
        self._recent = recent
        self._trials = trials = Trials(snapshot)
        self._survey = Survey(snapshot)
        variants = Variants(trials)
        self._bench = Bench(trials, self._survey, variants, Refresher(trials, variants), Resizer(trials, self._survey))
        self._respeller = Respeller(trials, variants)
        self._copies = Copies()
        self._wrong_size: list[WrongSize | None] = []  # looked for once
        self._following: list[Fix] | None = None  # and so is this
        self._mended: set[ErrorKey] = set()
        self._unsearched: set[Place] = set()
        told = set(filter(None, map(trials.fault, snapshot.findings())))
        holders = {fault.holder for fault in told}
        self._hidden = deque(sorted(set(snapshot.main.faulty()) - holders, key=lambda site: (site.level, site.order)))
        budget = BUDGET + 20 * len(snapshot.main.nodes) + len(snapshot.buffer) // 16
        # A fix for one of many errors is worth less.
        self._budget = budget // min(1 + len(told) // _CROWD, _LEAST_SHARE)

    def run(self, meant: Meant | None) -> Steps[list[Diagnostic]]:
        findings = self._snapshot.findings()
        # Upstream first: the fix for one error may cure those after it.
        ordered = sorted(findings, key=lambda f: (f.diagnostic.severity != "error", f.site.level if f.site else -inf))
        said, ordered, mended = yield from explain_conversions(
            self._trials, self._bench.variants, ordered, self._budget, self._respelling
        )
        self._mended |= mended
        waiting = deque((finding, True) for finding in ordered)
        by_fault: dict[ErrorKey | None, list[int]] = {}
        for index, finding in enumerate(ordered):
            by_fault.setdefault(self._trials.fault(finding), []).append(index)
        unsure: list[Diagnostic] = []  # errors whose numbers rest on the guess of an earlier one
        for index in count():
            if not waiting:
                break
            finding, sure = waiting.popleft()
            if self._trials.fault(finding) in self._mended:
                continue
            diagnostic, best = yield from self._explain(finding)
            # Stale records with different causes are different mistakes, though one action refreshes them all.
            if best and best.changes:
                cured = sorted(i for f in best.verdict.removed - self._mended for i in by_fault.get(f, ()) if i > index)
                too = [_consequence(ordered[i]) for i in cured[:3]]
                diagnostic = diagnostic._replace(related=(*diagnostic.related, *too))
                self._mended |= best.verdict.removed
            if best and (self._every_copy or len(said) + len(waiting) + 1 < MAX_DIAGNOSTICS):
                waiting += self._uncovered(best, sure)
            (said if sure else unsure).append(diagnostic)
        shown = len(said) + len(unsure) * self._every_copy
        said = (yield from self._confirm_safety(said + unsure))[:shown]
        notes = (yield from advise(self._bench)) + self._snapshot.admit(self._survey.bugs.values())
        notes += self._snapshot.admit((yield from about_sizes(self._snapshot, said)))
        notes += self._snapshot.admit((yield from at_other_variants(self._snapshot, said, _explained)))
        if any(self._snapshot.options.contract):
            from shapelens.sizes.contracts import check_contract

            notes += self._snapshot.admit((yield from check_contract(self._snapshot)))
        notes += yield from unused(self._snapshot)
        said += [finding.diagnostic for finding in notes]
        if isinstance(self._snapshot.dialect.naming, PositionNaming):
            from shapelens.repair.indices.renumbering import with_renumbering

            said = yield from with_renumbering(self._snapshot, self._bench.variants, said, meant)
        return said

    def _explain(self, finding: Finding) -> Steps[tuple[Diagnostic, Repair | None]]:
        diagnostic = finding.diagnostic
        if diagnostic.replacement is not None and (fix := self._respeller.verified(diagnostic)):
            return diagnostic._replace(fixes=(fix,)), None
        if self._trials.spent > self._budget:
            self._unsearched.add(diagnostic.place)
            return diagnostic, None
        if diagnostic.drafts:
            return diagnostic._replace(fixes=(yield from verified(self._trials, diagnostic))), None
        if not (self._respelling or diagnostic.replacement is None):
            return diagnostic, None
        if diagnostic.replacement is not None and (fix := (yield from self._respeller.fix(diagnostic))):
            return diagnostic._replace(fixes=(fix,)), None
        symptom = self._symptom(finding)
        if symptom is None:
            return diagnostic, None
        copy = (yield from self._as_copy(symptom)) if self._copies.expects(symptom) else None
        search, repairs, clear = copy or (yield from self._in_full(symptom))
        self._copies.look_at(search.seen)
        wrong = yield from self._given_size(symptom)
        if (freeing := (yield from self._freeing(symptom))) and not _starts_with(repairs, freeing):
            return (yield from self._frozen(diagnostic, symptom, freeing, repairs)), None
        if wrong and wrong.is_at_fault(repairs):
            return wrong.blamed((yield from self._sized(diagnostic, symptom, wrong.cause)), repairs), None
        suspects = _suspects(repairs)
        traced = [wrong.cause] if wrong else []
        two_sided = symptom.target.code != RECORD and bool(symptom.disputes)
        if not repairs or (two_sided and len(suspects) < 2 and not copy):
            told = {suspect.message for suspect in suspects}
            traced += [origin for origin in (yield from origins(self._survey, symptom)) if origin.message not in told]
        # An error about a record must point at its node too; a suspect in that node does so already.
        own = bool(repairs and repairs[0].changes) and repairs[0].changes[0].site == symptom.site
        lead = 3 if own else 2
        related = _distinct([*suspects[:lead], *diagnostic.related, *suspects[lead:], *traced], diagnostic)
        # A first fix is often taken unread, so with none better, one that spoils the file as it stands is not offered.
        offered = dropwhile(lambda repair: repair.harm and repair.harm.own_size, repairs)
        fixes = [Fix(repair.title, repair.edits) for repair in offered]
        is_mistake = symptom.target in self._trials.before
        if is_mistake and clear and symptom.target.code != _WEIGHTS:
            fixes[0] = fixes[0]._replace(safe=True)
        diagnostic = diagnostic._replace(related=tuple(related[:MOST_RELATED]), fixes=tuple(fixes))
        return diagnostic, repairs[0] if repairs and is_mistake else None

    def _given_size(self, symptom: Symptom) -> Steps[WrongSize | None]:
        if not self._snapshot.given or symptom.target not in self._trials.before or symptom.target.code == RECORD:
            return None
        from shapelens.repair.sizing.given import wrong_size

        if not self._wrong_size:
            self._wrong_size.append((yield from wrong_size(self._bench)))
        return self._wrong_size[0]

    def _freeing(self, symptom: Symptom) -> Steps[Fix | None]:
        """The fix that lets a sound graph follow the user's input shapes, where constants hold its own."""
        if not self._snapshot.given or symptom.target not in self._trials.before or symptom.target.code == RECORD:
            return None
        from shapelens.repair.freeing.thawing import following_given

        if self._following is None:
            self._following = yield from following_given(self._snapshot, (yield from self._bench.variants.as_written()))
        return next(iter(self._following), None)

    def _frozen(self, diagnostic: Diagnostic, symptom: Symptom, fix: Fix, repairs: list[Repair]) -> Steps[Diagnostic]:
        cause = Related(fix.edits[0].place, "this holds a size of the file's own inputs")
        others = (Fix(repair.title, repair.edits) for repair in repairs if not (repair.retrains or repair.harm))
        return (yield from self._sized(diagnostic, symptom, cause))._replace(fixes=(fix, *others))

    def _sized(self, diagnostic: Diagnostic, symptom: Symptom, cause: Related) -> Steps[Diagnostic]:
        """Another size removes every error but the stale records, so they are all one mistake."""
        cured = {fault for fault in self._trials.before - self._mended if fault.code != RECORD}
        self._mended |= cured
        too = [_consequence(finding) for finding in self._snapshot.findings() if self._trials.fault(finding) in cured]
        traced = yield from origins(self._survey, symptom)
        related = _distinct([cause, *diagnostic.related, *traced[:2], *too], diagnostic)
        return diagnostic._replace(related=tuple(related[:MOST_RELATED]))

    def _in_full(self, symptom: Symptom) -> Steps[_Found]:
        search = Search(self._bench, symptom, self._recent)
        repairs = yield from search.run()
        clear = bool(repairs) and is_clear(repairs)
        if repairs:
            self._copies.learn(symptom, repairs[0], clear)
        return _Found(search, repairs, clear)

    def _as_copy(self, symptom: Symptom) -> Steps[_Found | None]:
        spent = self._trials.spent
        search = Search(self._bench, replace(symptom, barred=self._copies.often_seen), self._recent)
        repairs = yield from search.run()
        was_clear = self._copies.recall(symptom, repairs[0]) if repairs else None
        if was_clear is None:
            return None
        if self._every_copy and repairs[0].changes:
            self._budget += self._trials.spent - spent
        return _Found(search, repairs, was_clear and is_clear(repairs))

    def _symptom(self, finding: Finding) -> Symptom | None:
        snapshot, target = self._snapshot, self._trials.fault(finding)
        site, code = finding.site, finding.diagnostic.code
        if site and site.net == snapshot.main and code in _SIZE_CODES and code in warnings_of(site):
            target = target or ErrorKey(site, code)
        if target is None or target.code not in _SEARCHED:
            return None
        if finding.site:
            return Symptom(finding.site, target, finding.fault, self._mended)
        items = snapshot.items.get(finding.diagnostic.place.block, ())
        sites = [found for item in items if isinstance(item, Node) and (found := snapshot.main.site(item))]
        return Symptom(sites[0], target, None, self._mended) if sites else None

    def _uncovered(self, repair: Repair, sure: bool) -> list[tuple[Finding, bool]]:
        """An error that seemed to follow from a guess is a mistake of its own, if it stays after the fix.

        With it comes whether it is sure: whether its inputs stay as well.
        """
        trial = repair.verdict.trial
        while self._hidden:
            site = self._hidden.popleft()
            for fault in site.faults:
                if isinstance(fault, Failure) and is_error(fault) and ErrorKey(site, fault.code) not in self._mended:
                    sure = sure and trial.of(site).received == site.received
                    if admitted := self._snapshot.describe(site, fault):
                        return [(admitted[0], sure)]
        return []

    def _confirm_safety(self, said: list[Diagnostic]) -> Steps[list[Diagnostic]]:
        """A fix stays safe only if every error that was searched has a safe fix, and all these hold together."""
        errors = [d for d in said if d.severity == "error" and d.place not in self._unsearched]
        safe = [d.fixes[0] for d in said if d.fixes and d.fixes[0].safe]
        sound = all(d.fixes and d.fixes[0].safe for d in errors)
        if sound and safe and (errors or len(safe) > 1):
            is_cut = any(d.code == "too-many" or (d.severity == "error" and d.place in self._unsearched) for d in said)
            sound = yield from self._hold_together(safe, whole=not is_cut and len(said) < MAX_DIAGNOSTICS)
        return said if sound else [d._replace(fixes=tuple(f._replace(safe=False) for f in d.fixes)) for d in said]

    def _hold_together(self, fixes: Sequence[Fix], *, whole: bool) -> Steps[bool]:
        """They add no error in any variant, and leave none if the `whole` file was searched."""
        edits = list(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
        if verdict := (yield from self._trials.edit(edits, None)):
            holds = not verdict.left if whole else verdict.left.isdisjoint(self._mended)
        elif other := (yield from reanalysed(self._trials, edits)):
            left = tally(other) if whole else tally(other, like=self._snapshot) - tally(self._snapshot)
            holds = all(severity != "error" for severity, _ in left)
        else:
            holds = False
        return holds and not (yield from self._bench.variants.harm(edits))


def _explained(snapshot: Snapshot) -> Steps[list[Diagnostic]]:
    return _Diagnosis(snapshot, None, respelling=False, every_copy=False).run(None)


def _starts_with(repairs: Sequence[Repair], fix: Fix) -> bool:
    return bool(repairs) and set(repairs[0].edits) == set(fix.edits)


def _suspects(repairs: Sequence[Repair]) -> list[Related]:
    """Two uses of one node share their arithmetic, which is given once."""
    suspects, told = [], set()
    for repair in repairs:
        if repair.suspect:
            change = repair.changes[0]
            key = change.site, repair.suspect.message
            other = f"or this {change.role.replace('_', ' ')} is at fault"
            suspects.append(repair.suspect._replace(message=other) if key in told else repair.suspect)
            told.add(key)
    return _distinct(suspects)


def _consequence(finding: Finding) -> Related:
    return Related(finding.diagnostic.place, f"it breaks this too: {finding.diagnostic.message}")


def _distinct(related: Iterable[Related], diagnostic: Diagnostic | None = None) -> list[Related]:
    by_place: dict[object, Related] = {}
    for one in related:
        if diagnostic is None or one.place != diagnostic.place:
            by_place.setdefault(one.place, one)
    return list(by_place.values())
