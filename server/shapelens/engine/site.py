"""Handles for a node and for a graph: all that the layers above know of them. The next edit makes them void."""

from __future__ import annotations

from collections.abc import Collection, Container, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from shapelens.engine.cell import Cell, State
from shapelens.engine.cell import WrongRecord as WrongRecord
from shapelens.engine.cell import is_error as is_error
from shapelens.engine.findings import input_names
from shapelens.engine.overrides import graph_inputs
from shapelens.engine.places import node_place
from shapelens.engine.scope import Scope
from shapelens.engine.view import has_error
from shapelens.graph.dialect import Binding, Dialect
from shapelens.graph.model import Fact, Graph, Node, Record
from shapelens.graph.uses import Use, WeightUse
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.document import Document
from shapelens.syntax.tree import Block, Place


class Port(NamedTuple):
    """One output of a node. It is negative for a control dependency."""

    site: Site
    output: int


class NamedTensor(NamedTuple):
    """An output as it is shown: without what rests on a guess."""

    id: str
    name: str
    site: Site
    output: int
    tensor: Tensor

    @property
    def graph(self) -> str | None:
        return self.site.net.name

    @property
    def assumed(self) -> bool:
        return bool(self.site.assumption) and self.tensor.shape is not None


class Supposed(NamedTuple):
    outputs: tuple[Tensor, ...]
    refusal: Failure | None


class Inference:
    """What was found for a node: as the file stands, without guesses, or in a trial."""

    __slots__ = ("_document", "_state")

    def __init__(self, document: Document, state: State) -> None:
        self._document = document
        self._state = state

    @property
    def received(self) -> tuple[Tensor | None, ...]:
        """Its inputs, then its controls, then the outer tensors that its graphs use."""
        return self._state.inputs

    @property
    def outputs(self) -> tuple[Tensor, ...]:
        return self._state.outputs

    def output(self, index: int) -> Tensor:
        return self._state.output(index)

    @property
    def rule_outputs(self) -> tuple[Tensor, ...]:
        """Before records and the user's input shapes are merged in."""
        return self._state.outcome.outputs

    @property
    def uses(self) -> tuple[Use, ...]:
        return self._state.outcome.uses

    @property
    def weights(self) -> tuple[WeightUse, ...]:
        return self._state.outcome.weights

    @property
    def remarks(self) -> tuple[str, ...]:
        return self._state.outcome.remarks

    @property
    def refusal(self) -> Failure | None:
        return self._state.outcome.refusal

    @property
    def faults(self) -> tuple[Failure | WrongRecord, ...]:
        return self._state.faults

    @property
    def has_error(self) -> bool:
        """Of its own, or in a graph that it calls."""
        return has_error(self._state)

    @property
    def stale(self) -> bool:
        """Whether records no longer apply here, after a mistake or an input shape of the user's."""
        return self._state.stale

    @property
    def assumption(self) -> str:
        """The guess at a rule, here or upstream, on which its outputs rest; empty if there is none."""
        return self._state.assumption

    @property
    def bodies(self) -> Sequence[Net]:
        """The graphs that it holds or calls, as it called them."""
        bodies = self._state.outcome.bodies
        return [Net(self._document, body) for body in bodies] if bodies else ()


class Site(Inference):
    """A node in its graph; implements graph.site.Site. Its tensors include guesses, and those of `certain` do not.

    Handles are made on demand, so compare them with `==`. They sort in file order.
    """

    __slots__ = ("_cell", "_scope", "node")

    def __init__(self, document: Document, scope: Scope, cell: Cell) -> None:
        self._document = document
        self._state = cell.state
        self._scope = scope
        self._cell = cell
        self.node: Node = cell.node

    def __eq__(self, other: object) -> bool:
        return type(other) is Site and self._cell is other._cell

    def __hash__(self) -> int:
        return id(self._cell) >> 4

    def __lt__(self, other: Site) -> bool:
        return self._cell.order < other._cell.order

    @property
    def net(self) -> Net:
        return Net(self._document, self._scope)

    @property
    def dialect(self) -> Dialect:
        return self._scope.environment.dialect

    @property
    def order(self) -> tuple[bool, int]:
        """Rises along the text."""
        return self._cell.order

    @property
    def level(self) -> float:
        """Rises along the flow of data."""
        return self._cell.level

    @property
    def span(self) -> tuple[int, int]:
        return self._document.span(self.node.at.place)

    def place(self, *wanted: tuple[str, int | str | None]) -> Place:
        """The first of the wanted parts that is written, or else the node's operator or name."""
        return node_place(self.dialect, self.node, *wanted)

    # What it takes and gives

    @property
    def inputs(self) -> tuple[Tensor | None, ...]:
        return self._state.inputs[: len(self.node.inputs)]

    @property
    def likeness(self) -> int:
        """Equal for nodes that share one run of their rule, and so have the same uses."""
        return id(self._state.outcome)

    @property
    def certain(self) -> Inference:
        return Inference(self._document, self._scope.certain(self._cell))

    def ascertain(self) -> Iterator[None]:
        """Does the work of `certain` in batches."""
        return self._scope.ascertain(self._cell)

    def tensors(self) -> Iterator[NamedTensor]:
        dialect, node, state = self.dialect, self.node, self._scope.certain(self._cell)
        for output in output_indices(self._scope, self._cell, state):
            name = dialect.tensor_name(node, output)
            yield NamedTensor(dialect.tensor_id(node, output), name, self, output, state.output(output))

    def suppose(self, received: tuple[Tensor | None, ...]) -> Supposed:
        """What its rule would make of other tensors."""
        outcome = self._scope.suppose(self._cell, received)
        return Supposed(outcome.outputs, outcome.refusal)

    def is_overridden(self, output: int) -> bool:
        """Whether the user gave this output's shape."""
        return any(self._scope.output_named(self.node, name) == output for name in self._scope.environment.overrides)

    def records(self, output: int) -> Sequence[Record]:
        return self._scope.records_of(self.node, output)

    def record(self, output: int) -> Record | None:
        records = self.records(output)
        return records[-1] if records else None

    # Its neighbours

    def _sites(self, cells: Iterable[Cell]) -> list[Site]:
        return [Site(self._document, self._scope, cell) for cell in cells]

    @property
    def names_read(self) -> Sequence[str]:
        """One for each of `received`."""
        return self._cell.names

    def references(self) -> list[str]:
        """`names_read` as a message shows them, with their ports."""
        return input_names(self._cell)

    def origins(self) -> list[Port | None]:
        """Where each of `received` comes from; None for what no node of this graph gives."""
        document, scope = self._document, self._scope
        return [Port(Site(document, scope, link[0]), link[1]) if link else None for link in self._cell.links]

    def origin(self, input: int) -> Port | None:
        links = self._cell.links
        link = links[input] if 0 <= input < len(links) else None
        return Port(Site(self._document, self._scope, link[0]), link[1]) if link else None

    def producer(self, input: int) -> Site | None:
        origin = self.origin(input)
        return origin.site if origin else None

    def producers(self) -> list[Site]:
        """Without those on a cycle, so a walk along them ends."""
        return self._sites(self._cell.sources())

    def dependents(self) -> list[Site]:
        """A node for each time that it names this one, if only to wait for it."""
        return self._sites(self._cell.users)

    def readers(self) -> Iterator[Site]:
        for user in dict.fromkeys(self._cell.users):
            controls = range(len(user.node.inputs), len(user.node.inputs) + len(user.node.controls))
            for index, link in enumerate(user.links):
                if link and link[0] is self._cell and index not in controls:
                    yield Site(self._document, self._scope, user)

    def partners(self, limit: int) -> list[Site]:
        """The first nodes of each group that it is checked with, as for a shared weight."""
        cells = {cell: None for key in self.node.groups for cell in self._scope.groups[key][:limit]}
        return self._sites(cell for cell in cells if cell is not self._cell)

    def upstream(self, limit: int, barred: Container[Site] = ()) -> dict[Site, int]:
        """Itself and the nodes that it depends on, nearest first, with their distances."""
        distances = {self._cell: 0}
        waiting = [self._cell]
        for user in islice(waiting, limit):
            for source in user.sources():
                if source not in distances and not (barred and Site(self._document, self._scope, source) in barred):
                    distances[source] = distances[user] + 1
                    waiting.append(source)
        return dict(zip(self._sites(distances), distances.values(), strict=True))

    def downstream(self, limit: int) -> list[Site]:
        """Itself and the nodes that depend on it, nearest first."""
        found, seen = [self._cell], {self._cell}
        for cell in islice(found, limit):
            for user in cell.users:
                if user not in seen:
                    seen.add(user)
                    found.append(user)
        return self._sites(found)

    # The file around it

    def is_taken(self, name: str) -> bool:
        """The text also has the names of other graphs, and those that no node binds."""
        return name in self._scope.wiring.writers or name in self._document.buffer.text

    def fact(self, key: Hashable, default: Any = None) -> Any:
        return self._scope.environment.fact(key, default)

    def facts(self, key: Hashable) -> tuple[Any, ...]:
        return self._scope.environment.facts(key)

    def declarations(self, key: object) -> Sequence[Fact]:
        return self._scope.environment.declarations.get(key, ())

    def text(self, block: Block) -> str:
        return self._document.text(block)


class Net:
    """A graph as it was inferred: the main one, or a body for one call. Compare handles with `==`."""

    __slots__ = ("_document", "_scope")

    def __init__(self, document: Document, scope: Scope) -> None:
        self._document = document
        self._scope = scope

    def __eq__(self, other: object) -> bool:
        return type(other) is Net and self._scope is other._scope

    def __hash__(self) -> int:
        return hash(self._scope)

    def _sites(self, cells: Iterable[Cell]) -> list[Site]:
        return [Site(self._document, self._scope, cell) for cell in cells]

    @property
    def graph(self) -> Graph | None:
        """None for the main graph."""
        return self._scope.call.graph

    @property
    def name(self) -> str | None:
        return self.graph.name if self.graph else None

    @property
    def failed(self) -> bool:
        """Whether it is a body with an error."""
        return self._scope.failed

    @property
    def nodes(self) -> Collection[Node]:
        return self._scope.cells.keys()

    def site(self, node: Node) -> Site | None:
        """None for a node that the phase leaves out."""
        cell = self._scope.cells.get(node)
        return Site(self._document, self._scope, cell) if cell else None

    def sites(self) -> Iterator[Site]:
        """In no set order."""
        return (Site(self._document, self._scope, cell) for cell in self._scope.cells.values())

    def in_file_order(self) -> Iterator[Site]:
        cells = sorted(self._scope.cells.values(), key=lambda cell: cell.order)
        return (Site(self._document, self._scope, cell) for cell in cells)

    def inputs(self) -> list[Site]:
        return self._sites(self._scope.inputs)

    def named_inputs(self) -> dict[str, Port]:
        """In file order, without those that a constant gives a default."""
        found = graph_inputs(self._scope).items()
        return {name: Port(Site(self._document, self._scope, cell), output) for name, (cell, output) in found}

    def ends(self) -> list[Site]:
        """The nodes that no other names, in no set order."""
        return self._sites([cell for cell in self._scope.cells.values() if not cell.users])

    def callers(self) -> list[Site]:
        """The nodes that hold or call graphs."""
        return self._sites(self._scope.callers)

    def faulty(self) -> list[Site]:
        """The nodes with a fault, or with one in a graph that they call."""
        return self._sites(self._scope.faulty)

    def group_faults(self) -> list[tuple[Site, Failure]]:
        """The faults across nodes."""
        faults = (fault for group in self._scope.group_faults.values() for fault in group)
        return [(Site(self._document, self._scope, cell), failure) for cell, failure in faults]

    @property
    def names(self) -> Collection[str]:
        """Those that its nodes define."""
        return self._scope.wiring.writers.keys()

    @property
    def recorded_names(self) -> Collection[str]:
        return self._scope.declared.keys()

    def records(self, name: str) -> Sequence[Record]:
        return self._scope.records(name)

    def writers(self, name: str) -> list[Site]:
        """In file order."""
        return self._sites(self._scope.wiring.writers.get(name, ()))

    def resolve(self, name: str, reader: Site | None = None) -> Site | None:
        """What defines a name for a reader; without one, its last definition."""
        wiring = self._scope.wiring
        cell = wiring.resolve(name, reader._cell) if reader else next(reversed(wiring.writers.get(name, ())), None)
        return Site(self._document, self._scope, cell) if cell else None

    def unbound_readers(self, name: str) -> list[Site]:
        """The nodes that read a name which this graph does not define for them."""
        return self._sites(self._scope.wiring.unbound.get(name, ()))


def output_indices(scope: Scope, cell: Cell, state: State) -> Sequence[int]:
    dialect, node = scope.environment.dialect, cell.node
    read = None
    if not state.outcome.complete:
        read = (link[1] for user in cell.users for link in user.links if link and link[0] is cell)
    implied = dialect.naming.implied_outputs(node, max(len(state.outputs), len(cell.state.outputs)), read)
    if implied is not None:
        return implied
    return [
        output
        for output, name in enumerate(node.outputs)
        if name and (dialect.binding is Binding.LATEST or scope.wiring.resolve(name, cell) is cell)
    ]
