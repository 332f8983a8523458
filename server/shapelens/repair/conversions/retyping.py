"""Finds the odd one out among tensors that must share an element type, and gives it the type of the others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shapelens.engine.places import node_place
from shapelens.engine.site import Port, WrongRecord, is_error
from shapelens.engine.snapshot import Finding
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.graph.model import Record, Role
from shapelens.repair import costs
from shapelens.repair.conversions.type_group import Source, TypeGroup, TypeTracer
from shapelens.repair.titles import with_harm
from shapelens.repair.trial import ErrorKey, Steps, Trials
from shapelens.repair.variants import Variants
from shapelens.shapes.dtypes import BITS, is_float
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit
from shapelens.text.wording import counted

_FAMILIES = ({"float16", "bfloat16", "float32", "float64"}, {"int32", "int64"})
_MOST_FIXES = 2
_MOST_CAUSES = 3


class _Plan(NamedTuple):
    """All that must change for a group to have one type."""

    cost: int
    dtype: str
    sources: list[Source]
    records: list[Record]
    outward: bool  # it changes an input or a result of the graph


class Retyping:
    """`mended` are the errors that the best fixes remove, so that one mistake is told once."""

    def __init__(self, trials: Trials, variants: Variants, budget: int) -> None:
        self._variants = variants
        self._trials = trials
        self._snapshot = trials.snapshot
        self._budget = budget
        self._tracer = TypeTracer(trials)
        self._seen: set[Port] = set()
        self.mended: set[ErrorKey] = set()

    def hidden(self) -> Iterator[Finding]:
        """Errors that seemed to follow from a guess, though the fixes leave them."""
        for site in sorted(self._snapshot.main.faulty()) if self.mended else ():
            for fault in filter(is_error, site.faults):
                yield from self._snapshot.describe(site, fault)

    def explain(self, finding: Finding) -> Steps[Diagnostic | None]:
        """None if it is no matter of types, if its group has been explained, or if only records are wrong."""
        start, target = self._start(finding), self._trials.fault(finding)
        if start is None or target is None or start in self._seen or self._trials.spent > self._budget:
            return None
        group = yield from self._tracer.group(start)
        self._seen |= group.ports
        plans = sorted(_plans(group), key=lambda plan: plan[:2])
        diagnostic = finding.diagnostic
        if not plans or not plans[0].sources:
            if isinstance(finding.fault, WrongRecord):
                return None
            each = {source.dtype: source for source in reversed(group.sources)}
            return diagnostic._replace(related=(*self._causes([*each.values()], None), *diagnostic.related))
        fixes: list[Fix] = []
        for plan in plans[:_MOST_FIXES]:
            edits = self._edits(plan)
            verdict = (yield from self._trials.edit(edits, target)) if edits else None
            if verdict is None or not edits:
                break  # where the odd one cannot change, changing all the others is no remedy
            if not fixes:
                self.mended |= self._trials.before - verdict.left
            harm = yield from self._variants.harm(edits)
            safe = not (fixes or harm) and _is_safe(group, plans)
            fixes.append(Fix(with_harm(self._title(plan), harm), tuple(edits), safe))
            if fixes[0].safe:
                break
        if not fixes and isinstance(finding.fault, WrongRecord):
            return None
        causes = [*self._causes(plans[0].sources, plans[0].dtype)]
        return diagnostic._replace(related=(*causes, *diagnostic.related), fixes=tuple(fixes))

    def _start(self, finding: Finding) -> Port | None:
        _, site, fault = finding
        if site is None or fault is None or not is_error(fault):
            return None
        if isinstance(fault, WrongRecord):
            types = {fault.inferred.dtype, fault.record.tensor.dtype}
            return Port(site, fault.output) if len(types - {None}) == 2 else None
        if fault.code != "type-mismatch" or fault.input is None:
            return None
        return self._tracer.producer(site, fault.input)

    def _edits(self, plan: _Plan) -> list[Edit] | None:
        dialect, document = self._snapshot.dialect, self._snapshot.document
        edits: list[Edit] = []
        for source in plan.sources:
            rewrite = source.stated and source.stated.write(plan.dtype)
            if not rewrite:
                return None
            edits += rewrite.edits
        for record in plan.records:
            edits += dialect.refresh(record, Tensor(plan.dtype), document.text(record.at.block)) or ()
        return list(dict.fromkeys(edits))

    def _name(self, source: Source) -> str:
        return self._snapshot.dialect.tensor_name(source.site.node, source.output)

    def _title(self, plan: _Plan) -> str:
        records = counted(len(plan.records), "recorded type")
        if not plan.sources:
            return f"Change {records} to {plan.dtype}"
        first, more = plan.sources[0], len(plan.sources) - 1
        what = "the input " * (first.site.node.role is Role.INPUT) + f"'{self._name(first)}'"
        if more:
            what += f" and {counted(more, 'other tensor')}"
        return f"Make {what} {plan.dtype}" + (f", and refresh {records}" if plan.records else "")

    def _causes(self, sources: Sequence[Source], wanted: str | None) -> Iterator[Related]:
        for source in sources[:_MOST_CAUSES]:
            attribute = source.stated and source.stated.attribute
            place = node_place(self._snapshot.dialect, source.site.node, ("attribute", attribute), ("output", 0))
            reason = f", but it is used as {wanted}" if wanted else ""
            yield Related(place, f"'{self._name(source)}' gets the type {source.dtype} here{reason}")


def _plans(group: TypeGroup) -> Iterator[_Plan]:
    """None where the user gave an input another type, since the file may be right as it stands."""
    if any(source.site.outputs[source.output].dtype != source.dtype for source in group.sources if _is_input(source)):
        return
    recorded = {record: record.tensor.dtype for record in group.records if record.tensor.dtype}
    found = {source.dtype for source in group.sources} | {*recorded.values()}
    few = {dtype for limit in group.limits if len(limit) <= 2 for dtype in limit}
    for dtype in (found | few) & BITS.keys():
        sources = [source for source in group.sources if source.dtype != dtype]
        if not all(dtype in limit for limit in group.limits) or not all(source.stated for source in sources):
            continue
        records = [record for record, stated in recorded.items() if stated != dtype]
        inputs = sum(map(_is_input, sources))
        results = len({group.records[record] for record in records} & group.results)
        cost = costs.RETYPE_INPUT * inputs + costs.RETYPE_NODE * (len(sources) - inputs)
        cost += costs.RETYPE_RESULT * results + costs.RETYPE_RECORD * (len(records) - results)
        yield _Plan(cost, dtype, sources, records, bool(inputs or results))


def _is_input(source: Source) -> bool:
    return source.site.node.role is Role.INPUT


def _is_safe(group: TypeGroup, plans: Sequence[_Plan]) -> bool:
    best, *rivals = plans
    if best.outward or group.unchecked:
        return False
    for source in best.sources:
        if not any({source.dtype, best.dtype} <= family for family in _FAMILIES) or _widens(source, best):
            return False
    for rival in rivals:
        if not rival.sources and len(rival.records) < 2:
            return False  # one record's word against one node's
        if rival.cost < (best.cost + 1 if rival.outward else 2 * best.cost):
            return False
    return True


def _widens(source: Source, plan: _Plan) -> bool:
    """Whether a cast seems meant to do some steps in more precision, so that the cast back is what is missing."""
    site = source.site
    given = site.inputs[0] if site.inputs else None
    if not (given and given.dtype == plan.dtype and is_float(plan.dtype) and BITS[source.dtype] > BITS[plan.dtype]):
        return False
    record = site.record(0)
    if record and record.tensor.dtype == plan.dtype:
        return False
    return any(not user.refusal for user in site.dependents())
