"""What is wrong with a file only when it is built otherwise than by default, as at another scale."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.repair.respelling import tally
from shapelens.repair.trial import Steps
from shapelens.syntax.tree import Edit, Place

_MOST_SEARCHES = 3  # variants in which fixes are looked for
_MOST_TRIED = 12  # fixes; each takes an analysis of every variant

_Explain = Callable[[Snapshot], Steps[list[Diagnostic]]]
_Faults = dict[tuple[Place, str], dict[str, Diagnostic]]  # by place and code, and then by variant


def at_other_variants(snapshot: Snapshot, said: Sequence[Diagnostic], explain: _Explain) -> Steps[list[Finding]]:
    """Warnings, not yet admitted. None while the file's other diagnostics, `said`, hold an error."""
    if any(diagnostic.severity == "error" for diagnostic in said):
        return []
    known = {(finding.diagnostic.place.block, finding.diagnostic.code) for finding in snapshot.findings()}
    found: list[Finding] = []
    for option, values in snapshot.dialect.unchosen(snapshot).items():
        faults: _Faults = {}
        others: dict[str, Snapshot] = {}
        for value in values:
            changed: dict[str, Any] = {option: value}
            other = others[value] = yield from snapshot.under(snapshot.options._replace(**changed))
            for diagnostic, _, _ in other.findings():
                place = _moved(diagnostic.place, other, snapshot)
                if diagnostic.severity in ("error", "warning") and (place.block, diagnostic.code) not in known:
                    faults.setdefault((place, diagnostic.code), {})[value] = diagnostic
        fixes = yield from _fixes(snapshot, others, faults, explain)
        for (place, code), by_value in faults.items():
            (value, first), *rest = by_value.items()
            too = f"; it fails at {', '.join(other for other, _ in rest)} too" if rest else ""
            message = f"At {option} {value}: {first.message}{too}"
            warning = Diagnostic(code, "warning", message, place, first.node, fixes=fixes.get((place, code), ()))
            found.append(Finding(warning))
    return found


def _fixes(
    snapshot: Snapshot, others: Mapping[str, Snapshot], faults: _Faults, explain: _Explain
) -> Steps[dict[tuple[Place, str], tuple[Fix, ...]]]:
    """Those of a failing variant that hold in all. None is safe, since it changes a network that works."""
    fixes: dict[tuple[Place, str], tuple[Fix, ...]] = {}
    tried: set[tuple[Edit, ...]] = set()
    failing = list(dict.fromkeys(value for by_value in faults.values() for value in by_value))
    for value in failing[:_MOST_SEARCHES]:
        if len(fixes) == len(faults) or len(tried) == _MOST_TRIED:
            break
        for diagnostic in (yield from explain(others[value])):
            key = _moved(diagnostic.place, others[value], snapshot), diagnostic.code
            for fix in diagnostic.fixes if key in faults and key not in fixes else ():
                edits = _edits_in(fix.edits, others[value], snapshot)
                if edits not in tried and len(tried) < _MOST_TRIED:
                    tried.add(edits)
                    if (yield from _holds(edits, snapshot, others, faults[key])):
                        fixes[key] = (*fixes.get(key, ()), Fix(fix.title, edits))
    return fixes


def _holds(
    edits: Sequence[Edit], snapshot: Snapshot, others: Mapping[str, Snapshot], fault: Mapping[str, Diagnostic]
) -> Steps[bool]:
    """The fault goes wherever it was, and nothing new is said anywhere."""
    for variant, said in [(snapshot, None), *((other, fault.get(value)) for value, other in others.items())]:
        before, after = tally(variant), tally((yield from variant.edited(_edits_in(edits, snapshot, variant))))
        if after - before or (said and not (before - after)[said.severity, said.code]):
            return False
    return True


def _edits_in(edits: Sequence[Edit], source: Snapshot, target: Snapshot) -> tuple[Edit, ...]:
    return tuple(edit._replace(place=_moved(edit.place, source, target)) for edit in edits)


def _moved(place: Place, source: Snapshot, target: Snapshot) -> Place:
    """The same text has the same blocks."""
    return place._replace(block=target.document.blocks[source.document.index(place.block)])
