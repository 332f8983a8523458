"""The tensors that must share an element type, and all that the file says of that type."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from shapelens.engine.site import Net, Port, Site
from shapelens.graph.conversions import StatedType, Tie
from shapelens.graph.model import Record, Role
from shapelens.repair.trial import Steps, Trials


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
        self._snapshot = trials.snapshot
        self._conversions = trials.snapshot.dialect.conversions()
        self._ties: dict[Site, Sequence[Tie] | None] = {}

    @cached_property
    def _callers(self) -> dict[Net, Site]:
        sites = [site for net in self._snapshot.nets() for site in sorted(net.callers())]
        return {body: site for site in sites for body in site.bodies}

    def ties(self, site: Site) -> Sequence[Tie] | None:
        if site not in self._ties:
            is_operator = site.node.role is Role.OPERATOR
            self._ties[site] = self._conversions.ties(site) if is_operator else ()
        return self._ties[site]

    def producer(self, site: Site, index: int) -> Port | None:
        if origin := site.origin(index):
            return origin
        caller = self._callers.get(site.net)
        name = site.names_read[index]
        if name and caller and name in caller.names_read:
            return self.producer(caller, caller.names_read.index(name))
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
        group.sources.sort(key=lambda source: source.site.order)
        return group

    def _visit(self, port: Port, group: TypeGroup) -> Iterator[Port]:
        site, output = port
        group.records.update(dict.fromkeys(site.records(output), port))
        own = [tie for tie in self.ties(site) or () if output in tie.outputs]
        if not any(tie.inputs for tie in own):
            group.sources += self._source(port)
        for tie in own:
            yield from self._tied(site, tie, group)
        for user in dict.fromkeys(site.dependents()):
            indices = [index for index, origin in enumerate(user.origins()) if origin == port]
            for reader, index in _readers(user, indices):
                if reader.node.role is Role.OUTPUT and reader.net == self._snapshot.main:
                    group.results.add(port)
                ties = self.ties(reader)
                group.unchecked |= ties is None
                for tie in ties or ():
                    if index in tie.inputs:
                        yield from self._tied(reader, tie, group)

    def _tied(self, site: Site, tie: Tie, group: TypeGroup) -> Iterator[Port]:
        if tie.allowed is not None:
            group.limits.append(tie.allowed)
        yield from filter(None, (self.producer(site, index) for index in tie.inputs))
        yield from (Port(site, output) for output in tie.outputs)

    def _source(self, port: Port) -> list[Source]:
        site, output = port
        made = site.rule_outputs
        dtype = made[output].dtype if output < len(made) else None
        is_given = site.node.role is Role.INPUT and site.net != self._snapshot.main
        stated = None if output or is_given else self._conversions.stated_type(site)
        return [Source(site, output, dtype, stated)] if dtype else []


def _readers(user: Site, indices: Iterable[int]) -> Iterator[tuple[Site, int]]:
    """The user itself, or where it only captures a name, the nodes of its subgraphs that read it."""
    for index in indices:
        if index < len(user.node.inputs):
            yield user, index
            continue
        name = user.names_read[index]
        for body in user.bodies:
            for inner in sorted(body.unbound_readers(name)):
                yield from _readers(inner, [i for i, each in enumerate(inner.names_read) if each == name])
