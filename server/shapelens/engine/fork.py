"""A what-if overlay on one version of a graph. It holds only what differs, and the next edit makes it void."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from math import inf
from typing import TYPE_CHECKING

from shapelens.engine.cell import Cell, State, WrongRecord
from shapelens.engine.view import Call, View, has_error, passes_on
from shapelens.graph.model import Fact, Node, Record
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Tensor

if TYPE_CHECKING:
    from shapelens.engine.scope import Scope

_SMALL_GROUP = 32  # nodes


class Fork(View):
    """Nodes, records and facts may be replaced by others with the same wiring, and a cell's outputs may be forced."""

    def __init__(
        self,
        base: Scope,
        *,
        nodes: Mapping[Cell, Node] | None = None,
        records: Mapping[Record, Record] | None = None,
        facts: Mapping[Fact, Fact] | None = None,
        outputs: Mapping[Cell, tuple[Tensor, ...]] | None = None,
        rewired: Mapping[Cell, Cell] | None = None,
        stale: bool = False,
    ) -> None:
        """With `stale`, records are set aside downstream of every change.

        A cell of `nodes` may be `rewired`: it then reads through the links of a stand-in, which add only constants.
        """
        self.base = base
        self.call = base.call
        self.arguments = base.arguments
        self.declared = base.declared
        self.environment = base.environment.varied(facts) if facts else base.environment
        self.nodes = nodes or {}
        self.rewired = rewired or {}
        self.states: dict[Cell, State] = {}
        self.narrow = False  # all that is still to change follows from the outputs of the latest cell
        self.contained = False  # a change goes no further than a node that fails with and without it
        self._records = records or {}
        self._outputs = outputs or {}
        self._stale = stale
        self._heap: list[tuple[float, int, Cell]] = []
        self._queued: dict[Cell, bool] = {}
        for name in (record.name for record in self._records):
            self.enqueue((*base.wiring.writers.get(name, ()), *base.wiring.unbound.get(name, ())), rerun=True)
        keys = {old.key for old, new in (facts or {}).items() if old.value != new.value}
        if keys:
            readers = (cell for cell in base.cells.values() if not keys.isdisjoint(cell.state.outcome.facts_read))
            self.enqueue(readers, rerun=True)
        self.enqueue(self.nodes, rerun=True)
        self.enqueue(self._outputs)

    def state(self, cell: Cell) -> State:
        return self.states.get(cell) or cell.state

    def node(self, cell: Cell) -> Node:
        return self.nodes.get(cell) or cell.node

    def records(self, name: str) -> Sequence[Record]:
        found = self.base.records(name)
        return [self._records.get(record, record) for record in found] if found and self._records else found

    def outer(self, name: str) -> Tensor | None:
        records = self.records(name) if self.environment.dialect.records_define else ()
        return records[-1].tensor if records else self.base.outer(name)

    def infer_body(self, call: Call) -> Scope:
        environment = self.environment
        pause_at, environment.pause_at = environment.pause_at, inf  # a step of a fork cannot be taken up again
        try:
            return self.base.infer_body(call, environment)
        finally:
            environment.pause_at = pause_at

    def input_symbols(self, asker: Cell) -> Mapping[str, str]:
        return self.base.input_symbols(None)

    def enqueue(self, cells: Iterable[Cell], *, rerun: bool = False) -> None:
        for cell in cells:
            if cell not in self._queued:
                heappush(self._heap, (cell.level, id(cell), cell))
            self._queued[cell] = rerun or self._queued.get(cell, False)

    def steps(self, level: float = inf) -> Iterator[tuple[Cell, State]]:
        """Infers what the changes reach, up to a level, and gives each new state. It can be stopped and resumed."""
        heap = self._heap
        while heap and heap[0][0] <= level:
            cell = heappop(heap)[2]
            if self.call.graph is None:
                self.environment.expansion = 0
            if cell in self._outputs:
                state = cell.state._replace(outputs=self._outputs[cell], faults=(), stale=self._stale)
                state = state._replace(outcome=state.outcome._replace(refusal=None, bodies=()))
            else:
                state = self.evaluate(self.rewired.get(cell, cell), None if self._queued[cell] else cell.state)
            if (self._stale and state.outputs != cell.state.outputs) or (self._stale and _has_wrong_record(state)):
                faults = tuple(fault for fault in state.faults if not isinstance(fault, WrongRecord))
                state = state._replace(stale=True, faults=faults)
            if self.contained and state.faults and has_error(state) and has_error(cell.state):
                state = state._replace(outputs=cell.state.outputs)
            self.states[cell] = state
            self.narrow = not heap
            if not cell.cut and passes_on(cell.state, state):
                self.enqueue(cell.users)
            yield cell, state

    def cost(self, cell: Cell) -> int:
        """The nodes behind a cell's step: itself, and the bodies that the fork changes, kept from before or not."""
        bodies = list(self.state(cell).outcome.bodies)
        seen, count = {body.call for body in cell.state.outcome.bodies}, 1
        for body in bodies:
            if body.call not in seen:
                seen.add(body.call)
                count += len(body.cells)
                bodies += [inner for caller in body.callers for inner in caller.state.outcome.bodies]
        return count

    def settle(self, level: float = inf) -> Fork:
        for _ in self.steps(level):
            pass
        return self

    def group_faults(self) -> list[tuple[Cell, Failure]]:
        """The faults across nodes, as far as the fork has been inferred."""
        touched = {key for cell in self.states for key in cell.node.groups if self._differs(cell)}
        if self.contained:  # a group may hold every reader of a name, too many to check for each copy of a mistake
            touched = {key for key in touched if len(self.base.groups[key]) <= _SMALL_GROUP}
        kept = [fault for key, faults in self.base.group_faults.items() if key not in touched for fault in faults]
        return kept + [fault for key in touched for fault in self.check_group(key, self.base.groups[key])]

    def _differs(self, cell: Cell) -> bool:
        return cell in self.nodes or self.states[cell].outcome.weights != cell.state.outcome.weights


def _has_wrong_record(state: State) -> bool:
    return any(isinstance(fault, WrongRecord) for fault in state.faults)


def without_guesses(scope: Scope, unreadable: Iterable[Cell] = ()) -> Fork:
    """The graph without what rests on the guess of a failed node, or on the outputs of `unreadable` ones."""
    masked: dict[Cell, tuple[Tensor, ...]] = {cell: (Tensor(),) * len(cell.state.outputs) for cell in unreadable}
    fork = Fork(scope, outputs=masked, stale=bool(masked))
    fork.certain_only = True
    fork.enqueue(cell for cell in scope.faulty if has_error(cell.state))
    return fork
