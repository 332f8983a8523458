"""How the state of one cell follows from those of its producers. A graph and its forks share this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from shapelens.engine.assumptions import has_refused, softened
from shapelens.engine.bugs import apology, log_bug
from shapelens.engine.cell import Cell, Outcome, State, WrongRecord, is_error
from shapelens.engine.environment import Environment
from shapelens.engine.rule_run import RuleRun
from shapelens.graph.dialect import Member
from shapelens.graph.model import Graph, Node, Record
from shapelens.shapes.compare import contradicts, merge_tensors
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import UNKNOWN, Tensor, show_shape

if TYPE_CHECKING:
    from shapelens.engine.scope import Scope

Faults: TypeAlias = list[Failure | WrongRecord]
MAX_RECORDS = 16  # of one tensor; earlier ones are not checked


class Call(NamedTuple):
    """All that a graph's inference depends on, besides the file's facts. The default is the main graph's."""

    graph: Graph | None = None
    arguments: tuple[Tensor | None, ...] | None = None
    outer: tuple[tuple[str, Tensor], ...] = ()
    bindings: Hashable = None
    stale: bool = False
    open: bool = False  # its outer names are not known, so none is missing
    always: bool = True  # it runs whenever the main graph does; told apart only for a watcher


class View(ABC):
    environment: Environment
    call: Call
    arguments: dict[Node, Tensor]
    declared: dict[str, list[Record]]
    certain_only = False  # go on from a mistake with only what is certain

    @abstractmethod
    def state(self, cell: Cell) -> State: ...

    @abstractmethod
    def node(self, cell: Cell) -> Node: ...

    @abstractmethod
    def records(self, name: str) -> Sequence[Record]: ...

    @abstractmethod
    def outer(self, name: str) -> Tensor | None:
        """What a name that no node of this graph defines stands for."""

    @abstractmethod
    def infer_body(self, call: Call) -> Scope: ...

    @abstractmethod
    def input_symbols(self, asker: Cell) -> Mapping[str, str]:
        """The symbols of the inputs' unnamed dims, by the names that they would like."""

    def records_of(self, node: Node, output: int) -> Sequence[Record]:
        if node.records:
            record = node.records[output] if output < len(node.records) else None
            return (record,) if record else ()
        return self.records(node.outputs[output]) if output < len(node.outputs) else ()

    def evaluate(self, cell: Cell, previous: State | None) -> State:
        """The cell's state now. The rule runs only if there is no `previous` state, or its inputs were others."""
        node = self.node(cell)
        faults: Faults = []
        inputs, stale, assumption = self._gather(cell, node, faults)
        if previous is not None and previous.inputs == inputs and not (previous.outcome.bodies or previous.assumption):
            outcome = previous.outcome
        else:
            outcome = self._outcome(cell, node, inputs, stale)
        assumption = outcome.assumption or assumption
        if assumption and has_refused(outcome) and not self._is_refused_anyway(cell, node, outcome, inputs):
            outcome = softened(outcome, assumption)
        outputs, refusal = outcome.outputs, outcome.refusal
        faults += outcome.reports
        if refusal is not None:
            faults.append(refusal)
        failed = refusal is not None and refusal.severity == "error"
        if self.certain_only and refusal is not None and failed:
            outputs, stale = refusal.certain, True
        if outcome.bodies and any(body.failed for body in outcome.bodies):
            failed, stale = True, stale or self.certain_only
        if self.environment.overrides and self.call.graph is None:
            outputs, overridden = self._override(node, outputs, faults, failed)
            stale = stale or overridden
        recorded = node.records or not self.declared.keys().isdisjoint(node.outputs)
        if recorded and not (stale or self.environment.options.ignore_declared):
            outputs = self._reconcile(node, outputs, None if failed or assumption else faults)
            stale = self.certain_only and any(isinstance(fault, WrongRecord) and is_error(fault) for fault in faults)
        return State(inputs, outcome, outputs, stale, tuple(faults), assumption)

    def _is_refused_anyway(self, cell: Cell, node: Node, outcome: Outcome, inputs: tuple[Tensor | None, ...]) -> bool:
        """Whether a rule that is no guess also refuses its node without the inputs that rest on one."""
        links = zip(cell.links, inputs, strict=True)
        sure = tuple(UNKNOWN if link and self.state(link[0]).assumption else x for link, x in links)
        return not outcome.assumption and has_refused(self._outcome(cell, node, sure, True))

    def suppose(self, cell: Cell, inputs: tuple[Tensor | None, ...]) -> Outcome:
        """What a cell's rule would give for other inputs."""
        self.environment.expansion = 0
        return self._outcome(cell, self.node(cell), inputs, True)

    def knows_no_more(self, cell: Cell) -> bool:
        """Whether a cell's inputs are now as its state has them, but for parts that have become unknown."""
        faults: Faults = []
        inputs, stale, assumption = self._gather(cell, self.node(cell), faults)
        state = self.state(cell)
        same_kind = not faults and stale == state.stale and len(inputs) == len(state.inputs)
        return same_kind and not (assumption or state.assumption) and all(map(_knows_less, inputs, state.inputs))

    def _gather(self, cell: Cell, node: Node, faults: Faults) -> tuple[tuple[Tensor | None, ...], bool, str]:
        inputs: list[Tensor | None] = []
        stale, assumption = self.call.stale, ""
        for link in cell.links:
            index = len(inputs)
            if link is None:
                name = cell.names[index]
                tensor = self.outer(name) if name else None
                inputs.append(UNKNOWN if tensor is None and name and index < len(node.inputs) else tensor)
                continue
            source, port = link
            if source.cut or port < 0:
                inputs.append(UNKNOWN)
                continue
            state = self.state(source)
            stale, assumption = stale or state.stale, assumption or state.assumption
            if port < len(state.outputs):
                inputs.append(state.outputs[port])
                continue
            inputs.append(UNKNOWN)
            if state.outcome.complete:
                count = len(state.outputs)
                has = f"{count} output{'s' * (count != 1)}"
                message = f"'{source.node.label}' has {has}, so there is no output {port}"
                faults.append(Failure("undefined-name", message, input=index))
        return tuple(inputs), stale, assumption

    def _outcome(self, cell: Cell, node: Node, inputs: tuple[Tensor | None, ...], stale: bool) -> Outcome:
        if node in self.arguments:
            return Outcome((self.arguments[node],))
        shared = self.environment.outcomes
        key: Hashable = (node.signature, inputs)
        if self.environment.dialect.records_define:  # such rules all read their records, which so belong to the key
            key = (key, *[found[-1].tensor if (found := self.records(name)) else None for name in node.outputs])
        outcome = None if node.signature is None else shared.get(key)
        if outcome is None:
            run = RuleRun(self, cell, node, inputs, stale)
            outcome = run.run()
            if run.shareable and node.signature is not None:
                shared[key] = outcome
        return outcome

    def _override(
        self, node: Node, outputs: tuple[Tensor, ...], faults: Faults, failed: bool
    ) -> tuple[tuple[Tensor, ...], bool]:
        dialect, options = self.environment.dialect, self.environment.options
        result, changed = list(outputs), False
        for name, given in self.environment.overrides.items():
            output = self.output_named(node, name)
            if output is None:
                continue
            result += [UNKNOWN] * (output + 1 - len(result))
            declared = result[output]
            result[output] = tensor = dialect.override(declared, given.shape, given.dtype)
            changed = changed or tensor != declared
            if options.strict_type and declared.dtype not in (None, tensor.dtype):
                message = f"'{name}' is declared as {declared.dtype}, but the given input is {tensor.dtype}"
                faults.append(Failure("input-mismatch", message, output=output))
            if given.computed and not failed and contradicts(declared, Tensor(None, given.shape)):
                shapes = f"{show_shape(declared.shape)}, but {show_shape(tensor.shape)} is given for it"
                faults.append(
                    Failure("input-mismatch", f"'{name}' is no input: the graph makes it {shapes}", output=output)
                )
            elif options.strict_lens and dialect.reconcile(tensor._replace(dtype=None), declared) is None:
                shapes = f"{show_shape(declared.shape)}, but the given input is {show_shape(tensor.shape)}"
                faults.append(Failure("input-mismatch", f"'{name}' is declared as {shapes}", output=output))
        return tuple(result), changed

    def output_named(self, node: Node, name: str) -> int | None:
        """Which output of a node an --input of this name is for; none of a node that works in place."""
        return self.environment.dialect.naming.output_named(node, name)

    def _reconcile(self, node: Node, outputs: tuple[Tensor, ...], faults: Faults | None) -> tuple[Tensor, ...]:
        """Merges the node's records into its outputs. With no `faults` the node failed, and they are the best guess."""
        for output in range(len(node.records) or len(node.outputs)):
            for record in self.records_of(node, output)[-MAX_RECORDS:]:
                outputs += (UNKNOWN,) * (output + 1 - len(outputs))
                inferred = outputs[output]
                if inferred == record.tensor:
                    continue
                merged = self.environment.dialect.reconcile(inferred, record.tensor)
                if merged is None and faults is not None:
                    faults.append(WrongRecord(output, record, inferred))
                    continue
                merged = merge_tensors(record.tensor, inferred.with_shape(None)) if merged is None else merged
                outputs = (*outputs[:output], merged, *outputs[output + 1 :])
        return outputs

    def check_group(self, key: Hashable, cells: Sequence[Cell]) -> list[tuple[Cell, Failure]]:
        if not self.environment.dialect.may_clash(key, [self.node(cell) for cell in cells]):
            return []
        by_node = {self.node(cell): cell for cell in sorted(cells)}
        members = [Member(node, self.state(cell).outcome.weights) for node, cell in by_node.items()]
        try:
            return [(by_node[node], failure) for node, failure in self.environment.dialect.check_group(key, members)]
        except Exception as error:
            log_bug("checking a group")
            message = apology("check this against others", error)
            return [(by_node[members[0].node], Failure("internal-error", message, severity="information"))]


def _knows_less(new: Tensor | None, old: Tensor | None) -> bool:
    if new is None or old is None or (new.shape is not None and new.rank != old.rank):
        return new == old
    parts = zip(new._replace(shape=None) + (new.shape or ()), old + (old.shape or ()), strict=False)
    return all(now is None or now == before for now, before in parts)


def passes_on(old: State, new: State) -> bool:
    """Whether a cell's users can tell the two states apart."""
    if old.outputs != new.outputs or old.assumption != new.assumption:
        return True
    return old.stale != new.stale or old.outcome.complete != new.outcome.complete


def is_faulty(state: State) -> bool:
    return bool(state.faults) or any(body.has_findings for body in state.outcome.bodies)


def has_error(state: State) -> bool:
    return any(map(is_error, state.faults)) or any(body.failed for body in state.outcome.bodies)
