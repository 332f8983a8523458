"""Tries a change on a fork, and tells which errors it leaves."""

from __future__ import annotations

from collections.abc import Generator, Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

from shapelens.engine.analysis import Analysis
from shapelens.engine.cell import Cell, State, WrongRecord, is_error
from shapelens.engine.findings import Finding
from shapelens.engine.fork import Fork
from shapelens.engine.scope import Scope
from shapelens.engine.variant import overlay
from shapelens.graph.diagnostic import Diagnostic
from shapelens.repair.survey import downstream
from shapelens.shapes.failure import Failure
from shapelens.syntax.tree import Block, Edit

T = TypeVar("T")
Steps: TypeAlias = Generator[None, None, T]

RECORD = "recorded-shape"
_PAUSE = 60  # steps between two yields
_CHARACTERS_A_STEP = 20  # parsing so many takes about as long as inferring a node


class ErrorKey(NamedTuple):
    """An error, named so that it can be recognised in a fork."""

    holder: Cell | Block  # a cell of the main graph, or the block that could not be read
    code: str
    inside: tuple[Hashable, ...] = ()  # the way to a node of a subgraph


class Verdict(NamedTuple):
    """A trial that removed its target and added no error."""

    fork: Fork
    left: frozenset[ErrorKey]
    stale: tuple[tuple[Cell, WrongRecord], ...]  # records that the change contradicts; not among `left`
    removed: frozenset[ErrorKey]


def finish(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as done:
            result: T = done.value
            return result


def warnings_of(state: State) -> list[str]:
    return [fault.code for fault in state.faults if isinstance(fault, Failure) and fault.severity == "warning"]


def _faults(owner: Cell, state: State) -> Iterator[tuple[Cell, ErrorKey]]:
    """The errors of a cell of the main graph and of the graphs that it calls, each with the cell that has it."""
    waiting: list[tuple[Cell, State, tuple[Hashable, ...]]] = [(owner, state, ())]
    seen: set[Scope] = set()
    for cell, state, way in waiting:
        for fault in filter(is_error, state.faults):
            yield cell, ErrorKey(owner, RECORD if isinstance(fault, WrongRecord) else fault.code, way)
        for index, body in enumerate(state.outcome.bodies):
            if body.failed and body not in seen:
                seen.add(body)
                waiting += [(inner, inner.state, (*way, index, inner.node.label)) for inner in body.faulty]


class Trials:
    """All trials on one version of a file. Work is counted in steps, never in time, so results do not vary."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.scope = scope = analysis.scope
        self.spent = 0
        self.obstacle: Cell | None = None  # where the last trial failed
        self._next_pause = _PAUSE
        self._by_cell: dict[tuple[Cell, str], ErrorKey] = {}
        faults = {ErrorKey(cell, failure.code) for group in scope.group_faults.values() for cell, failure in group}
        self.across = frozenset(faults)
        for owner in sorted(scope.faulty):
            for cell, fault in _faults(owner, owner.state):
                self._by_cell.setdefault((cell, fault.code), fault)
                faults.add(fault)
        unread = [finding for finding in analysis.findings() if finding.cell is None]
        faults.update(filter(None, map(self.fault, unread)))
        self.before = frozenset(faults)
        self._held: dict[Cell | Block, list[ErrorKey]] = {}
        for fault in self.before - self.across:
            self._held.setdefault(fault.holder, []).append(fault)

    @cached_property
    def fed(self) -> set[Cell]:
        """The cells that depend on an input of the graph."""
        return set(downstream(self.scope.inputs, len(self.scope.cells)))

    def fault(self, finding: Finding) -> ErrorKey | None:
        """The error behind a finding, if a change of settings could remove it."""
        diagnostic, cell = finding.diagnostic, finding.cell
        if cell is None:
            return ErrorKey(diagnostic.place.block, diagnostic.code) if diagnostic.severity == "error" else None
        across = ErrorKey(cell, diagnostic.code)
        return across if across in self.across else self._by_cell.get((cell, diagnostic.code))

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
            changed = (yield from overlay(self.analysis, edits)) if edits else None
        except ValueError:  # two changes meet in one piece of text
            return None
        if changed is None:
            return None
        unread = {ErrorKey(block, code) for block, said in changed.diagnostics.items() for code in self._errors(said)}
        if target in unread or not unread <= self.before:
            return None
        verdict = yield from self.run(changed.fork(self.analysis), target, lenient=lenient, contained=contained)
        if verdict is None:
            return None
        read = {fault for block in blocks for fault in self._held.get(block, ())} - unread
        return verdict._replace(left=verdict.left - read, removed=verdict.removed | read) if read else verdict

    def _errors(self, said: Sequence[Diagnostic]) -> list[str]:
        reviewed = (self.analysis.dialect.review(diagnostic, self.analysis.environment) for diagnostic in said)
        return [diagnostic.code for diagnostic in reviewed if diagnostic and diagnostic.severity == "error"]

    def run(
        self, fork: Fork, target: ErrorKey | None, *, lenient: bool = False, contained: bool = False
    ) -> Steps[Verdict | None]:
        """Gives up at the first new error. If `lenient`, a contradicted record is none, since it can be refreshed.

        A `contained` trial does not follow the guesses of the nodes that still fail.
        """
        fork.contained = contained
        goal = target.holder if target and isinstance(target.holder, Cell) and target not in self.across else None
        self.obstacle = goal
        left: set[ErrorKey] = set()
        stale: list[tuple[Cell, WrongRecord]] = []
        self.spend(3)
        for cell, state in fork.steps():
            if self.spend(1):
                yield
            if goal and cell.level > goal.level and goal not in fork.states:
                return None
            if not (state.faults or state.outcome.bodies):
                continue
            if cell is goal and target and target.code in warnings_of(state):
                return None
            for _, fault in _faults(cell, state):
                if lenient and fault.code == RECORD and not fault.inside and fault != target:
                    continue
                if fault == target or fault not in self.before:
                    self.obstacle = cell
                    return None
                left.add(fault)
            if lenient:
                stale += [(cell, fault) for fault in state.faults if isinstance(fault, WrongRecord) and is_error(fault)]
        across = {ErrorKey(cell, failure.code) for cell, failure in fork.group_faults()}
        if (goal and goal not in fork.states) or target in across or not across <= self.before:
            return None
        removed = frozenset({f for cell in fork.states for f in self._held.get(cell, ())} - left) | self.across - across
        return Verdict(fork, self.before - removed, tuple(stale), removed)
