"""Makes recorded shapes agree with the inferred ones."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from shapelens.engine.site import Site, WrongRecord
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Fix
from shapelens.graph.model import Record, Role
from shapelens.repair.candidate import Harm
from shapelens.repair.records.called import contradicted_in_calls
from shapelens.repair.trial import Steps, Trials, Verdict
from shapelens.repair.variants import Variants
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit

Updates = dict[Record, Tensor]

MAX_ROUNDS = 16  # of analysing the file anew


def counted(count: int) -> str:
    return f"{count:,} recorded shape{'s' * (count != 1)}"


def edits_for(snapshot: Snapshot, updates: Updates) -> Steps[list[Edit] | None]:
    """None if one of the records cannot state its tensor."""
    edits: list[Edit] = []
    for record, tensor in updates.items():
        found = snapshot.dialect.refresh(record, tensor, snapshot.document.text(record.at.block))
        if found is None:
            return None
        edits += found
        yield
    return list(dict.fromkeys(edits))


def contradicted(conflicts: Iterable[tuple[Site, WrongRecord]]) -> Updates:
    """The file's own records for conflicts that a trial may have found in edited copies of them."""
    return {
        record: conflict.inferred
        for site, conflict in conflicts
        for record in site.records(conflict.output)
        if site.dialect.reconcile(conflict.inferred, record.tensor) is None
    }


def stale(snapshot: Snapshot) -> Steps[Updates]:
    """Every record that is contradicted, unless by a guess, or would be once those are refreshed."""
    if stale not in snapshot.derived:
        follows_calls = snapshot.main.callers() and not snapshot.given and has_wrong_record(snapshot)
        snapshot.derived[stale] = yield from (_stale_in_calls if follows_calls else _stale_as_told)(snapshot)
    updates: Updates = snapshot.derived[stale]
    return updates


def has_wrong_record(snapshot: Snapshot) -> bool:
    return any(isinstance(finding.fault, WrongRecord) for finding in snapshot.findings())


def _stale_in_calls(snapshot: Snapshot) -> Steps[Updates]:
    """The first round goes by no record, so that it gets through a long row of calls at once."""
    updates: Updates = {}
    present = yield from snapshot.under(snapshot.options._replace(ignore_declared=True))
    for done in range(MAX_ROUNDS):
        more = updates | (yield from contradicted_in_calls(present, snapshot))
        edits = yield from edits_for(snapshot, more)
        if edits is None or (done and more == updates):
            break
        updates, present = more, (yield from snapshot.edited(edits))
    return updates


def _stale_as_told(snapshot: Snapshot) -> Steps[Updates]:
    updates: Updates = {}
    for net in snapshot.nets():
        for site in sorted(net.faulty()):
            yield from site.ascertain()
            conflicts = [fault for fault in site.faults if isinstance(fault, WrongRecord)]
            sure = [c for c in conflicts if site.certain.output(c.output).shape == c.inferred.shape]
            updates |= contradicted((site, conflict) for conflict in sure)
            yield
    return updates


class Refresh(NamedTuple):
    records: int
    edits: tuple[Edit, ...]
    verdict: Verdict
    harm: Harm | None


class Refresher:
    """The one action for all stale records, verified once for all their errors."""

    def __init__(self, trials: Trials, variants: Variants) -> None:
        self._trials = trials
        self._variants = variants
        self._tried = False
        self._refresh: Refresh | None = None

    def get(self) -> Steps[Refresh | None]:
        if not self._tried:
            self._tried = True
            updates = yield from stale(self._trials.snapshot)
            edits = yield from edits_for(self._trials.snapshot, updates)
            if edits and (verdict := (yield from self._trials.edit(edits, None))):
                self._refresh = Refresh(len(updates), tuple(edits), verdict, (yield from self._variants.harm(edits)))
        return self._refresh


def _blank(snapshot: Snapshot) -> Steps[Updates]:
    """The records without a shape, where one is known and can be written."""
    updates: Updates = {}
    for net in snapshot.nets():
        for site in net.sites():
            for output in range(len(site.outputs) if site.node.role is Role.OPERATOR else 0):
                for record in site.records(output):
                    known = site.certain.output(output)
                    is_missing = record.tensor.shape is None and known.shape is not None and not site.stale
                    if is_missing and (yield from edits_for(snapshot, {record: known})):
                        updates[record] = known
    return updates


def refresh_all(snapshot: Snapshot, *, missing: bool = True) -> Steps[Fix | None]:
    """One action for every recorded shape that is stale, or `missing`."""
    old = yield from stale(snapshot)
    updates = ((yield from _blank(snapshot)) if missing else {}) | old
    edits = yield from edits_for(snapshot, updates)
    trials = Trials(snapshot)
    if not edits or (yield from trials.edit(edits, None)) is None or (yield from Variants(trials).harm(edits)):
        return None
    return Fix(f"{'Refresh' if old else 'Fill in'} {counted(len(updates))}", tuple(edits))
