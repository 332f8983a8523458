"""One graph, kept inferred as its nodes and records change."""

from __future__ import annotations

from bisect import insort
from collections.abc import Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from math import inf
from operator import attrgetter

from shapelens.engine import levels
from shapelens.engine.cell import PENDING, Cell, State
from shapelens.engine.environment import Environment, position
from shapelens.engine.fork import Fork, without_guesses
from shapelens.engine.rule_run import name_inputs
from shapelens.engine.view import Call, View, has_error, is_faulty, passes_on
from shapelens.engine.wiring import Wiring
from shapelens.graph.model import Graph, Node, Record, Role
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import UNKNOWN, Tensor

BATCH = 200
MAX_CALL_DEPTH = 48
MAX_EXPANSION = 200_000
_LEAST_BODY = 40  # a small body counts as so many nodes, since each call has its own cost

_level = attrgetter("level")


def _popped(heap: list[tuple[float, int, Cell]]) -> Iterator[Cell]:
    while heap:
        yield heappop(heap)[2]


class _Paused(BaseException):
    """Unwinds a rule that waits for a body. The body keeps its progress, and the rule runs again after a yield."""


class Scope(View):
    def __init__(self, environment: Environment, call: Call) -> None:
        self.environment = environment
        self.call = call
        parameters = call.graph.parameters if call.graph else ()
        pairs = zip(parameters, call.arguments or (), strict=False)
        self.arguments = {node: tensor for node, tensor in pairs if tensor is not None}
        self.cells: dict[Node, Cell] = {}
        self.wiring = Wiring(environment.dialect.binding)
        self.declared: dict[str, list[Record]] = {}
        self.inputs: set[Cell] = set()
        self.callers: set[Cell] = set()  # cells that hold or call graphs
        self.cyclic: set[Cell] = set()
        self.faulty: set[Cell] = set()
        self.groups: dict[Hashable, list[Cell]] = {}
        self.group_faults: dict[Hashable, list[tuple[Cell, Failure]]] = {}
        self._outer = dict(call.outer)
        self._dirty: dict[Cell, bool] = {}  # whether the rule must run even on the same inputs
        self._dirty_groups: set[Hashable] = set()
        self._certain: Fork | None = None
        self._symbols: Mapping[str, str] | None = None
        self._askers: set[Cell] = set()  # the cells whose states rest on those symbols
        # Only for a body:
        self._outdated = True
        self._work: Iterator[None] | None = None  # its inference, while that is paused
        self._outputs: list[Cell] = []
        self.facts_read: set[Hashable] = set()  # by any node that it has or had
        self.failed = False
        self.has_findings = False

    def state(self, cell: Cell) -> State:
        return cell.state

    def node(self, cell: Cell) -> Node:
        return cell.node

    def records(self, name: str) -> Sequence[Record]:
        return self.declared.get(name, ())

    def outer(self, name: str) -> Tensor | None:
        if name in self.declared and self.environment.dialect.records_define:
            return self.declared[name][-1].tensor
        return self._outer.get(name, UNKNOWN if self.call.open else None)

    def input_symbols(self, asker: Cell | None) -> Mapping[str, str]:
        if asker:
            self._askers.add(asker)
        if self._symbols is None:
            self._symbols = name_inputs(self, self.inputs)
        return self._symbols

    def certain(self, cell: Cell) -> State:
        """A cell's state without what rests on a guess."""
        if not self.faulty:
            return cell.state
        return self._certain_fork().settle(cell.level).state(cell)

    def ascertain(self, cell: Cell) -> Iterator[None]:
        """Does the work of `certain` in batches."""
        for count, _ in enumerate(self._certain_fork().steps(cell.level) if self.faulty else (), 1):
            self.environment.body_steps += self.call.graph is not None
            if count % BATCH == 0:
                yield

    def _certain_fork(self) -> Fork:
        self._certain = self._certain or without_guesses(self)
        return self._certain

    def change(self, removed: Iterable[Node | Record], added: Iterable[Node | Record]) -> Iterator[None]:
        gone, new, renamed = [], [], set()
        for item in removed:
            if isinstance(item, Record):
                self._forget(item)
                renamed.add(item.name)
            elif item in self.cells:
                gone.append(self._remove(item))
        environment = self.environment
        for item in added:
            if isinstance(item, Record):
                insort(self.declared.setdefault(item.name, []), item, key=position)
                renamed.add(item.name)
            elif environment.dialect.enabled(item, environment, environment.options.phase):
                new.append(self._add(item))
        if any(cell.node.role is Role.INPUT for cell in (*gone, *new)):
            self._symbols = None
            self.invalidate(self._askers)
        affected = self.wiring.change(gone, new)
        yield from self._link(new + affected, bool(gone))
        for name in renamed:
            self.invalidate(self.wiring.writers.get(name, ()))
            self.invalidate(self.wiring.unbound.get(name, ()))

    def _names(self, node: Node) -> Sequence[str]:
        if node.role is not Role.DEFINITION and (node.bodies or node.calls):
            return (*node.inputs, *node.controls, *self.environment.captures(node))
        return (*node.inputs, *node.controls) if node.controls else node.inputs

    def _add(self, node: Node) -> Cell:
        cell = self.cells[node] = Cell(node, self._names(node))
        self._dirty[cell] = True
        if node.role is Role.INPUT:
            self.inputs.add(cell)
        if node.bodies or node.calls:
            self.callers.add(cell)
        for key in node.groups:
            self.groups.setdefault(key, []).append(cell)
        return cell

    def _remove(self, node: Node) -> Cell:
        cell = self.cells.pop(node)
        self._dirty.pop(cell, None)
        for cells in (self.inputs, self.callers, self.faulty, self._askers):
            cells.discard(cell)
        for key in node.groups:
            self.groups[key].remove(cell)
            self._dirty_groups.add(key)
        return cell

    def _forget(self, record: Record) -> None:
        self.declared[record.name].remove(record)
        if not self.declared[record.name]:
            del self.declared[record.name]

    def _link(self, cells: Sequence[Cell], shrunk: bool = False) -> Iterator[None]:
        for count, cell in enumerate(cells, 1):
            self.wiring.link(cell)
            self._dirty.setdefault(cell, False)
            if count % (10 * BATCH) == 0:
                yield
        if (cells or shrunk) and (self.cyclic or not levels.adjust(cells)):
            before, self.cyclic = self.cyclic, levels.sort(self.cells.values())
            self.invalidate(user for cell in before ^ self.cyclic for user in cell.users)

    def invalidate(self, cells: Iterable[Cell]) -> None:
        self._dirty.update(dict.fromkeys(cells, True))

    def facts_changed(self, keys: set[Hashable]) -> Iterator[None]:
        if not keys.isdisjoint(self.environment.keys_read):
            cells = self.cells.values()
            self.invalidate(cell for cell in cells if not keys.isdisjoint(cell.state.outcome.facts_read))
        recaptured = [cell for cell in self.callers if cell.node.calls and self._names(cell.node) != cell.names]
        for cell in recaptured:
            self.wiring.link(cell, self._names(cell.node))
        self.invalidate(recaptured)
        yield from self._link(recaptured)

    def infer(self) -> Iterator[None]:
        """Brings every state up to date. It may be abandoned at any yield, and called again after a change."""
        self._certain = None
        dirty, main, environment = self._dirty, self.call.graph is None, self.environment
        whole = len(dirty) == len(self.cells)  # then no cell needs to be told of a change
        heap = [] if whole else sorted((cell.level, id(cell), cell) for cell in dirty)
        for count, cell in enumerate(sorted(dirty, key=_level) if whole else _popped(heap), 1):
            if main:
                environment.expansion = 0
            old = cell.state
            if cell in self.callers:
                new = yield from self._evaluate_caller(cell, None if dirty[cell] else old)
            else:
                new = self.evaluate(cell, None if dirty[cell] else old)
            cell.state = new
            del dirty[cell]
            if not main:
                environment.body_steps += 1
                self.facts_read.update(new.outcome.facts_read)
            if new.faults or new.outcome.bodies or cell in self.faulty:
                (self.faulty.add if is_faulty(new) else self.faulty.discard)(cell)
            if cell.node.groups and (old is PENDING or old.outcome.weights != new.outcome.weights):
                self._dirty_groups.update(cell.node.groups)
            if not (whole or cell.cut) and passes_on(old, new):
                for user in cell.users:
                    if user not in dirty:
                        dirty[user] = False
                        heappush(heap, (user.level, id(user), user))
            if count % BATCH == 0 or new.outcome.bodies:
                yield
        self._check_groups()

    def _evaluate_caller(self, cell: Cell, previous: State | None) -> Generator[None, None, State]:
        """Yields after each batch of nodes in the cell's bodies, however deep they lie."""
        environment, main = self.environment, self.call.graph is None
        while True:
            if main:
                environment.pause_at = environment.body_steps + BATCH
            try:
                return self.evaluate(cell, previous)
            except _Paused:
                self._dirty[cell] = True  # if the work is dropped here, the findings are not final
            finally:
                if main:
                    environment.pause_at = inf
            expansion = environment.expansion
            yield
            if main:
                environment.expansion = expansion

    def findings_are_final(self) -> bool:
        """Whether all that is left to infer is knowing less of nodes that have no faults, which brings none."""
        if len(self._dirty) > BATCH or any(self._dirty.values()):
            return False
        lowest = min((cell.level for cell in self._dirty), default=inf)
        if any(cell.level >= lowest for cell in self.faulty) or not all(map(self.knows_no_more, self._dirty)):
            return False
        self._check_groups()
        return not self.group_faults

    def _check_groups(self) -> None:
        for key in self._dirty_groups:
            self.group_faults.pop(key, None)
            if not self.groups.get(key):
                self.groups.pop(key, None)
            elif faults := self.check_group(key, self.groups[key]):
                self.group_faults[key] = faults
        self._dirty_groups.clear()

    def body_changed(self, graph: Graph, removed: Sequence[Node], added: Sequence[Node]) -> None:
        """Tells the main graph, and each kept body, that some nodes of a graph have been replaced."""
        environment = self.environment
        for call, body in list(environment.bodies.items()):
            if body._work or body.environment is not environment:  # half inferred, or a fork's
                del environment.bodies[call]
            elif body.call.graph is graph or graph in body.facts_read:
                body._outdated = True
                body._invalidate_callers(graph)
                for _ in body.change(removed, added) if body.call.graph is graph else ():
                    pass
        self._invalidate_callers(graph)

    def _invalidate_callers(self, graph: Graph) -> None:
        self.invalidate(cell for cell in self.callers if graph in cell.state.outcome.facts_read)

    def infer_body(self, call: Call, environment: Environment | None = None) -> Scope:
        environment = environment or self.environment
        graph = call.graph
        assert graph is not None
        if graph in environment.calling:
            raise environment.dialect.recursion(graph)
        body = environment.bodies.get(call)
        if body and not body._outdated:
            return body
        if body is None or body.environment is not environment:
            body = Scope(environment, call)
        if body._work is None:
            environment.expansion += max(len(graph.items), _LEAST_BODY)
            if len(environment.calling) >= MAX_CALL_DEPTH:
                raise Failure("limit-exceeded", f"graphs call each other more than {MAX_CALL_DEPTH} deep")
            if environment.expansion > MAX_EXPANSION and environment.calling:
                raise Failure("limit-exceeded", f"this call expands to more than {MAX_EXPANSION:,} nodes")
            body._work = body._catch_up(graph)
        environment.bodies.pop(call, None)  # work that ends in a bug must not be taken up again
        environment.calling.append(graph)
        try:
            paused = any(environment.body_steps >= environment.pause_at for _ in body._work)
        finally:
            environment.calling.pop()
        environment.bodies[call] = body
        if paused:
            raise _Paused
        body._work, body._outdated = None, False
        return body

    def _catch_up(self, graph: Graph) -> Iterator[None]:
        if not self.cells:
            yield from self.change((), graph.items)
            self._outputs = [cell for cell in self.cells.values() if cell.node.role is Role.OUTPUT]
        yield from self.infer()
        wiring = self.wiring
        miswired = bool(wiring.repeated or wiring.early or self.cyclic or self.group_faults)
        self.has_findings = miswired or bool(self.faulty) or any(self.outer(name) is None for name in wiring.unbound)
        self.failed = any(has_error(cell.state) for cell in self.faulty)

    def results(self, *, certain: bool) -> tuple[Tensor, ...]:
        """Of a body. After a mistake the likeliest ones are at hand, and the certain ones take a fork."""
        states = ((cell, self.certain(cell) if certain else cell.state) for cell in self._outputs)
        return tuple(tensor or UNKNOWN for cell, state in states for tensor in state.inputs[: len(cell.node.inputs)])
