"""The tensors that must share an element type, and all that the file says of that type."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from shapelens.engine.cell import Cell
from shapelens.engine.scope import Scope
from shapelens.engine.site import Site
from shapelens.graph.conversions import StatedType, Tie
from shapelens.graph.model import Record, Role
from shapelens.repair.trial import Steps, Trials


class Port(NamedTuple):
    scope: Scope
    cell: Cell
    output: int


class Source(NamedTuple):
    """A node that gives a type of its own, rather than that of an input. Only a `stated` type can be changed."""

    site: Site
    output: int
    dtype: str
    stated: StatedType | None


@dataclass
class TypeGroup:
    ports: set[Port] = field(default_factory=set)
    sources: list[Source] = field(default_factory=list)
    records: dict[Record, Port] = field(default_factory=dict)
    results: set[Port] = field(default_factory=set)  # outputs of the main graph
    limits: list[Collection[str]] = field(default_factory=list)  # the types that each operator takes
    unchecked: bool = False  # an operator whose types are not known reads one of the tensors


class TypeTracer:
    """Follows a type both ways through the operators that hand it on, and through the names that subgraphs capture."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._analysis = trials.analysis
        self._conversions = trials.analysis.dialect.conversions()
        self._ties: dict[Cell, Sequence[Tie] | None] = {}

    @cached_property
    def _callers(self) -> dict[Scope, tuple[Scope, Cell]]:
        cells = [(scope, cell) for scope in self._analysis.scopes() for cell in sorted(scope.callers)]
        return {body: (scope, cell) for scope, cell in cells for body in cell.state.outcome.bodies}

    def ties(self, scope: Scope, cell: Cell) -> Sequence[Tie] | None:
        if cell not in self._ties:
            is_operator = cell.node.role is Role.OPERATOR
            self._ties[cell] = self._conversions.ties(self._analysis.site(cell, scope)) if is_operator else ()
        return self._ties[cell]

    def producer(self, scope: Scope, cell: Cell, index: int) -> Port | None:
        if link := cell.links[index]:
            return Port(scope, *link)
        outer, caller = self._callers.get(scope, (scope, None))
        name = cell.names[index]
        if name and caller and name in caller.names:
            return self.producer(outer, caller, caller.names.index(name))
        return None

    def group(self, start: Port) -> Steps[TypeGroup]:
        group, waiting = TypeGroup({start}), [start]
        for port in waiting:
            for other in self._visit(port, group):
                if other not in group.ports:
                    group.ports.add(other)
                    waiting.append(other)
            if self._trials.spend(1):
                yield
        group.sources.sort(key=lambda source: source.site.cell.order)
        return group

    def _visit(self, port: Port, group: TypeGroup) -> Iterator[Port]:
        scope, cell, output = port
        group.records.update(dict.fromkeys(scope.records_of(cell.node, output), port))
        own = [tie for tie in self.ties(scope, cell) or () if output in tie.outputs]
        if not any(tie.inputs for tie in own):
            group.sources += self._source(port)
        for tie in own:
            yield from self._tied(scope, cell, tie, group)
        for user in dict.fromkeys(cell.users):
            indices = [index for index, link in enumerate(user.links) if link == (cell, output)]
            for inner, reader, index in _readers(scope, user, indices):
                if reader.node.role is Role.OUTPUT and inner is self._analysis.scope:
                    group.results.add(port)
                ties = self.ties(inner, reader)
                group.unchecked |= ties is None
                for tie in ties or ():
                    if index in tie.inputs:
                        yield from self._tied(inner, reader, tie, group)

    def _tied(self, scope: Scope, cell: Cell, tie: Tie, group: TypeGroup) -> Iterator[Port]:
        if tie.allowed is not None:
            group.limits.append(tie.allowed)
        yield from filter(None, (self.producer(scope, cell, index) for index in tie.inputs))
        yield from (Port(scope, cell, output) for output in tie.outputs)

    def _source(self, port: Port) -> list[Source]:
        scope, cell, output = port
        site, made = self._analysis.site(cell, scope), cell.state.outcome.outputs
        dtype = made[output].dtype if output < len(made) else None
        is_given = cell.node.role is Role.INPUT and scope is not self._analysis.scope
        stated = None if output or is_given else self._conversions.stated_type(site)
        return [Source(site, output, dtype, stated)] if dtype else []


def _readers(scope: Scope, user: Cell, indices: Iterable[int]) -> Iterator[tuple[Scope, Cell, int]]:
    """The user itself, or where it only captures a name, the nodes of its subgraphs that read it."""
    for index in indices:
        if index < len(user.node.inputs):
            yield scope, user, index
            continue
        name = user.names[index]
        for body in user.state.outcome.bodies:
            for inner in sorted(body.wiring.unbound.get(name, ())):
                yield from _readers(body, inner, [i for i, each in enumerate(inner.names) if each == name])
