"""Finds the best few verified fixes for one error: likeliest candidates first, within a bounded amount of work."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from shapelens.engine.site import Site, WrongRecord
from shapelens.engine.trial import Trial
from shapelens.graph.model import Role
from shapelens.graph.uses import DimsUse
from shapelens.repair import blame, costs, titles, weights
from shapelens.repair.candidate import Candidate, Change, Harm, Repair, Symptom
from shapelens.repair.records.refresh import Refresher, contradicted, counted, edits_for
from shapelens.repair.search.convention import size_oddness
from shapelens.repair.search.proposals import Proposals
from shapelens.repair.search.ranking import offered, uses_of
from shapelens.repair.search.side_effects import side_effect
from shapelens.repair.sizing.nearest import Resizer
from shapelens.repair.survey import Survey, window_input
from shapelens.repair.survey import input_sizes as window_sizes
from shapelens.repair.trial import RECORD, Steps, Trials, Verdict, warnings_of
from shapelens.repair.variants import Variants
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Shape
from shapelens.syntax.tree import Edit

BUDGET = 9_000  # steps for one error, beyond those for inferring the whole graph a few times
_MOST_FOUND = 7


class Bench(NamedTuple):
    """What all the searches in one version of a file share."""

    trials: Trials
    survey: Survey
    variants: Variants
    refresher: Refresher
    resizer: Resizer


class Search:
    def __init__(self, bench: Bench, symptom: Symptom, recent: tuple[int, int] | None) -> None:
        trials, survey, self._variants, self._refresher, self._resizer = bench
        self._trials = trials
        self._contained = symptom.barred is not None
        self._survey = survey
        self._symptom = symptom
        self._recent = recent
        self._proposals = Proposals(trials, survey, symptom, recent)
        self.seen = self._proposals.seen
        self._found: list[Repair] = []
        self._screened: dict[tuple[Site, Shape, bool], bool] = {}

    def run(self) -> Steps[list[Repair]]:
        proposals = self._proposals
        recorded = self._symptom.target.code == RECORD
        if recorded:
            yield from self._refresh()
        yield from proposals.gather()
        yield from self._try((yield from proposals.single(uneven=False)), BUDGET, lenient=False)
        if not recorded and not self._satisfied() and any(map(self._has_record, proposals.suspects)):
            yield from self._try((yield from proposals.single(uneven=False)), BUDGET // 2, lenient=True)
        if not self._satisfied():
            yield from self._try((yield from proposals.single(uneven=True)), BUDGET // 2, lenient=not recorded)
        if not recorded and self._bar() > costs.LEAST_RESIZE:
            yield from self._resize()
        if not any(repair.changes and repair.cost <= costs.GOOD for repair in self._found):
            failed = filterfalse(self._suffices, (yield from proposals.single(uneven=False)))
            yield from self._try((yield from proposals.paired(failed)), BUDGET // 2, lenient=not recorded)
        repairs = offered(self._found)
        if any(not repair.changes and _is_whole(repair) for repair in repairs):
            repairs.sort(key=lambda repair: (repair.breaks, self._undoes(repair)))
        return repairs

    def _undoes(self, repair: Repair) -> bool:
        """Whether it takes back an edit that only left records behind. An input's shape is taken to be meant."""
        sizes = any(change.role == "input" for change in repair.changes)
        return bool(repair.changes) and (sizes or self._was_edited(repair.edits) != 0)

    def _has_record(self, suspect: tuple[Site, int]) -> bool:
        return suspect[0].node.role is Role.OPERATOR and suspect[0].record(0) is not None

    def _satisfied(self) -> bool:
        return any(repair.changes and repair.cost <= costs.GOOD and _is_whole(repair) for repair in self._found)

    def _suffices(self, candidate: Candidate) -> bool:
        change = candidate.changes[0]
        screened = change.shape and any(self._screened.get((change.site, change.shape, b)) for b in (False, True))
        return screened or any(repair.changes == candidate.changes for repair in self._found)

    def _bar(self) -> float:
        """While errors remain or arise elsewhere, a less likely change may yet remove them all."""
        found = [repair.cost + costs.SPREAD * (not _is_whole(repair)) for repair in self._found if repair.changes]
        return min(found, default=float("inf")) + costs.SPREAD

    def _try(self, candidates: Iterable[Candidate], budget: int, *, lenient: bool) -> Steps[None]:
        trials = self._trials
        limit = trials.spent + budget + 4 * len(trials.net.nodes)
        start = len(self._found)
        for candidate in candidates:
            clean = sum(not repair.verdict.left for repair in self._found[start:])
            if trials.spent > limit or candidate.cost > self._bar() or clean >= _MOST_FOUND:
                return
            if trials.spend(1):
                yield
            if not self._is_covered(candidate) and (yield from self._screen(candidate, lenient)):
                yield from self._verify(candidate, lenient)

    def _is_covered(self, candidate: Candidate) -> bool:
        """Once a value for a use leaves the graph clean, only one about as likely is worth a trial."""
        key = uses_of(candidate.changes)
        clean = (repair for repair in self._found if uses_of(repair.changes) == key and _is_whole(repair))
        return any(candidate.cost > repair.cost + costs.TIE for repair in clean)

    def _screen(self, candidate: Candidate, lenient: bool) -> Steps[bool]:
        """Tries the shape that a change would give, which needs no text and serves all changes that give it."""
        change, trials = candidate.changes[0], self._trials
        site, shape = change.site, change.shape
        if shape is None or change.site.net != trials.net or site == self._symptom.site:
            return True
        key = site, shape, lenient
        if key not in self._screened:
            present = site.output(0).shape
            outputs = tuple(t.with_shape(shape) if t.shape == present else t for t in site.outputs)
            record = change.site.record(0)
            sound = record and record.tensor.shape == present and not trials.snapshot.options.ignore_declared
            if sound and not lenient and not site.stale:
                return False
            trial = Trial.forcing(site, outputs)
            verdict = yield from trials.run(trial, self._symptom.target, lenient=lenient, contained=self._contained)
            self._screened[key] = verdict is not None
        return self._screened[key]

    def _verify(self, candidate: Candidate, lenient: bool, requirement: str = "") -> Steps[None]:
        trials, changes, target = self._trials, candidate.changes, self._symptom.target
        rewrites = [self._survey.write(change.site, change.use, change.value) for change in changes]
        trials.spend(5)
        if not all(rewrite and rewrite.edits for rewrite in rewrites):
            return
        edits = [edit for rewrite in rewrites if rewrite for edit in rewrite.edits]
        if any(repair.edits[: len(edits)] == tuple(edits) for repair in self._found):
            return
        verdict = yield from trials.edit(edits, target, lenient=lenient, contained=self._contained)
        updates = contradicted(verdict.stale) if verdict else {}
        cost = candidate.cost - self._was_edited(edits)
        if changes[0].role == "kernel" and len({edit.place.block for edit in edits}) > 1:
            cost += costs.KERNEL_CONFIRMED
        if updates:
            more = yield from edits_for(trials.snapshot, updates)
            verdict = (yield from trials.edit(edits + more, target, contained=self._contained)) if more else None
            edits, cost = edits + (more or []), cost + costs.ALSO_REFRESH
        if verdict is None:
            return
        trial, verdict = verdict.trial, self._counted(verdict)
        retrains = weights.retrains(trial, changes)
        words = [rewrite.words for rewrite in rewrites if rewrite]
        title = titles.title(changes, words, trial, refreshed=len(updates), retrains=retrains)
        suspect = blame.suspect(changes[0], edits, titles.mended_output(changes[0], trial))
        if requirement:
            suspect = suspect._replace(message=f"{suspect.message}, but {requirement}")
        cost += self._aftermath(trial, changes)
        harm = yield from self._variants.harm(edits, contained=self._contained)
        if harm is None and (other := side_effect(trials, self._symptom, changes, edits, verdict)):
            harm = Harm(f"also changes '{other.node.label}'")
        if harm is None and isinstance(self._symptom.fault, Failure) and self._symptom.fault.tolerated:
            harm = Harm("changes a network that some builds run")
        title = titles.with_harm(title, harm)
        self._found.append(Repair(cost, changes, title, tuple(edits), verdict, retrains, suspect, harm))

    def _counted(self, verdict: Verdict) -> Verdict:
        """With only the errors left that count against a fix. A copy's fix need not mend the other copies."""
        return verdict._replace(left=frozenset() if self._contained else verdict.left - self._symptom.mended)

    def _was_edited(self, edits: Sequence[Edit]) -> float:
        """Whether the fix changes the very text whose edit brought the error."""
        start, end = self._recent or (-2, -2)
        spans = map(self._trials.snapshot.document.span, (edit.place for edit in edits))
        return costs.TEXT_JUST_EDITED * any(first <= end + 1 and start <= last + 1 for first, last in spans)

    def _aftermath(self, trial: Trial, changes: Sequence[Change]) -> float:
        """How much worse the windows further on fit their inputs, and whether anything gets a new warning."""
        changed = {change.site for change in changes}
        total = 0.0
        for site, inferred in trial.reached():
            use = inferred.received != site.received and site not in changed and self._survey.window(site)
            if use and use.axes and (tensor := window_input(inferred.received, use)):
                before, after = window_sizes(site, use), tuple(map(tensor.dim, use.axes))
                total += size_oddness(use.window, 0, after, use.learned)
                total -= size_oddness(use.window, 0, before, use.learned)
        warned = any(set(warnings_of(inferred)) - set(warnings_of(site)) for site, inferred in trial.reached())
        return max(-costs.MOST_FOR_LATER_WINDOWS, min(total, costs.MOST_FOR_LATER_WINDOWS)) + costs.NEW_WARNING * warned

    def _resize(self) -> Steps[None]:
        for site, distance in self._proposals.suspects:
            for use in self._survey.uses(site):
                if isinstance(use, DimsUse) and use.kind == "input" and site.net == self._trials.net:
                    if site.is_overridden(use.output):  # no edit changes a shape that the user gave
                        continue
                    found = yield from self._resizer.nearest(self._symptom, site, use)
                    bias = min(self._proposals.bias(site, distance), 0.0)
                    for sized in found:
                        candidate = sized.candidate._replace(cost=sized.candidate.cost + bias)
                        if candidate.cost <= self._bar() + costs.RESIZE_SLACK:
                            yield from self._verify(candidate, True, sized.requirement)

    def _refresh(self) -> Steps[None]:
        """One action for all the stale records."""
        snapshot, fault = self._trials.snapshot, self._symptom.fault
        refresh = yield from self._refresher.get()
        if refresh and self._symptom.target in refresh.verdict.removed and isinstance(fault, WrongRecord):
            self._trials.spend(len(refresh.edits))
            name = snapshot.dialect.tensor_name(self._symptom.site.node, fault.output)
            title = f"Record '{name}' as {snapshot.dialect.show(fault.inferred)}"
            if refresh.records > 1:
                title = f"Refresh {counted(refresh.records)}"
            title, verdict = titles.with_harm(title, refresh.harm), self._counted(refresh.verdict)
            self._found.append(Repair(costs.REFRESH, (), title, refresh.edits, verdict, harm=refresh.harm))


def _is_whole(repair: Repair) -> bool:
    return not (repair.verdict.left or repair.breaks)
