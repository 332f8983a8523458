"""Tries a change, and tells which errors it leaves."""

from __future__ import annotations

from collections.abc import Generator, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from shapelens.engine.site import Inference, Net, Site, WrongRecord, is_error
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.engine.trial import Trial
from shapelens.graph.diagnostic import Diagnostic
from shapelens.shapes.failure import Failure
from shapelens.syntax.tree import Block, Edit

T = TypeVar("T")
Steps: TypeAlias = Generator[None, None, T]

RECORD = "recorded-shape"
_PAUSE = 60  # steps between two yields
_CHARACTERS_A_STEP = 20  # parsing so many takes about as long as inferring a node


class ErrorKey(NamedTuple):
    """An error, named so that it can be recognised in a trial."""

    holder: Site | Block  # a node of the main graph, or the block that could not be read
    code: str
    inside: tuple[Hashable, ...] = ()  # the way to a node of a subgraph


class Verdict(NamedTuple):
    """A trial that removed its target and added no error."""

    trial: Trial
    left: frozenset[ErrorKey]
    stale: tuple[tuple[Site, WrongRecord], ...]  # records that the change contradicts; not among `left`
    removed: frozenset[ErrorKey]


def finish(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as done:
            result: T = done.value
            return result


def warnings_of(inferred: Inference) -> list[str]:
    return [fault.code for fault in inferred.faults if isinstance(fault, Failure) and fault.severity == "warning"]


def _faults(owner: Site, inferred: Inference) -> Iterator[tuple[Site, ErrorKey]]:
    """The errors of a node of the main graph and of the graphs that it calls, each with the node that has it."""
    waiting: list[tuple[Site, Inference, tuple[Hashable, ...]]] = [(owner, inferred, ())]
    seen: set[Net] = set()
    for site, inferred, way in waiting:
        for fault in filter(is_error, inferred.faults):
            yield site, ErrorKey(owner, RECORD if isinstance(fault, WrongRecord) else fault.code, way)
        for index, body in enumerate(inferred.bodies):
            if body.failed and body not in seen:
                seen.add(body)
                waiting += [(inner, inner, (*way, index, inner.node.label)) for inner in body.faulty()]


def is_sound(net: Net) -> bool:
    across = any(failure.severity == "error" for _, failure in net.group_faults())
    return not across and not any(any(_faults(site, site)) for site in net.faulty())


class Trials:
    """All trials on one version of a file. Work is counted in steps, never in time, so results do not vary."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.net = net = snapshot.main
        self.spent = 0
        self.obstacle: Site | None = None  # where the last trial failed
        self._next_pause = _PAUSE
        self._by_site: dict[tuple[Site, str], ErrorKey] = {}
        faults = {ErrorKey(site, failure.code) for site, failure in net.group_faults()}
        self.across = frozenset(faults)
        for owner in sorted(net.faulty()):
            for site, fault in _faults(owner, owner):
                self._by_site.setdefault((site, fault.code), fault)
                faults.add(fault)
        unread = [finding for finding in snapshot.findings() if finding.site is None]
        faults.update(filter(None, map(self.fault, unread)))
        self.before = frozenset(faults)
        self._held: dict[Site | Block, list[ErrorKey]] = {}
        for fault in self.before - self.across:
            self._held.setdefault(fault.holder, []).append(fault)

    def fault(self, finding: Finding) -> ErrorKey | None:
        """The error behind a finding, if a changed use could remove it."""
        diagnostic, site = finding.diagnostic, finding.site
        if site is None:
            return ErrorKey(diagnostic.place.block, diagnostic.code) if diagnostic.severity == "error" else None
        across = ErrorKey(site, diagnostic.code)
        return across if across in self.across else self._by_site.get((site, diagnostic.code))

    def spend(self, steps: int) -> bool:
        """Whether it is time to yield."""
        self.spent += steps
        if self.spent < self._next_pause:
            return False
        self._next_pause = self.spent + _PAUSE
        return True

    def edit(
        self, edits: Sequence[Edit], target: ErrorKey | None, *, lenient: bool = False, contained: bool = False
    ) -> Steps[Verdict | None]:
        """Tries text edits, which are parsed and read as the user's would be."""
        self.obstacle = None
        blocks = {edit.place.block for edit in edits}
        self.spend(sum(block.size for block in blocks) // _CHARACTERS_A_STEP)
        try:
            changed = (yield from self.snapshot.trial(edits)) if edits else None
        except ValueError:  # two changes meet in one piece of text
            return None
        if changed is None:
            return None
        unread = {ErrorKey(block, code) for block, said in changed.said.items() for code in self._errors(said)}
        if target in unread or not unread <= self.before:
            return None
        verdict = yield from self.run(changed, target, lenient=lenient, contained=contained)
        if verdict is None:
            return None
        read = {fault for block in blocks for fault in self._held.get(block, ())} - unread
        return verdict._replace(left=verdict.left - read, removed=verdict.removed | read) if read else verdict

    def _errors(self, said: Sequence[Diagnostic]) -> list[str]:
        reviewed = (self.snapshot.dialect.review(diagnostic, self.snapshot) for diagnostic in said)
        return [diagnostic.code for diagnostic in reviewed if diagnostic and diagnostic.severity == "error"]

    def run(
        self, trial: Trial, target: ErrorKey | None, *, lenient: bool = False, contained: bool = False
    ) -> Steps[Verdict | None]:
        """Gives up at the first new error. If `lenient`, a contradicted record is none, since it can be refreshed.

        A `contained` trial does not follow the guesses of the nodes that still fail.
        """
        if contained:
            trial.contain()
        goal = target.holder if target and isinstance(target.holder, Site) and target not in self.across else None
        self.obstacle = goal
        left: set[ErrorKey] = set()
        stale: list[tuple[Site, WrongRecord]] = []
        self.spend(3)
        for site, inferred in trial.steps():
            if self.spend(trial.cost(site)):
                yield
            if goal and site.level > goal.level and not trial.has_reached(goal):
                return None
            if not (inferred.faults or inferred.bodies):
                continue
            if site == goal and target and target.code in warnings_of(inferred):
                return None
            for _, fault in _faults(site, inferred):
                if lenient and fault.code == RECORD and not fault.inside and fault != target:
                    continue
                if fault == target or fault not in self.before:
                    self.obstacle = site
                    return None
                left.add(fault)
            if lenient:
                stale += [
                    (site, fault) for fault in inferred.faults if isinstance(fault, WrongRecord) and is_error(fault)
                ]
        across = {ErrorKey(site, failure.code) for site, failure in trial.group_faults()}
        if (goal and not trial.has_reached(goal)) or target in across or not across <= self.before:
            return None
        removed = (
            frozenset({f for site, _ in trial.reached() for f in self._held.get(site, ())} - left)
            | self.across - across
        )
        return Verdict(trial, self.before - removed, tuple(stale), removed)
