"""One run of one rule, and the context that it sees."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from shapelens.engine.bugs import apology, log_bug
from shapelens.engine.cell import Cell, Outcome
from shapelens.graph.model import Graph, Node, Role
from shapelens.graph.uses import Contraction, Use, WeightUse
from shapelens.shapes.dims import Dim, symbol, symbols
from shapelens.shapes.failure import OP, Failure
from shapelens.shapes.symbols import distinct_names, plain_name
from shapelens.shapes.tensor import MAX_RANK, Tensor

if TYPE_CHECKING:
    from shapelens.engine.scope import Scope
    from shapelens.engine.view import View

_ADDING_UP = (Contraction, WeightUse)  # any other use is noted once


class RuleRun:
    """Implements graph.context.Context."""

    def __init__(self, view: View, cell: Cell, node: Node, inputs: tuple[Tensor | None, ...], stale: bool) -> None:
        self._view = view
        self._cell = cell
        self._node = node
        self._inputs = inputs
        self._stale = stale
        self._reports: tuple[Failure, ...] = ()
        self._uses: tuple[Use, ...] = ()
        self._remarks: tuple[str, ...] = ()
        self._assumption = ""
        self._facts_read: tuple[Hashable, ...] = ()
        self._bodies: tuple[Scope, ...] = ()
        self._certain = view.certain_only or view.environment.watcher is not None
        self.shareable = True

    def run(self) -> Outcome:
        outcome = self._attempt()
        if (outcome.refusal or outcome.reports) and not self._certain and any(body.failed for body in outcome.bodies):
            # The complaint may rest on a guess in a body.
            self._certain, self._reports, self._uses, self._remarks, self._bodies = True, (), (), (), ()
            return self._attempt()
        return outcome

    def _attempt(self) -> Outcome:
        node, refusal = self._node, None
        watcher, always = self._view.environment.watcher, self._view.call.always
        self._view.environment.rules_run += 1
        try:
            inputs = self._inputs[: len(node.inputs)]
            outputs = watcher.watch(node, inputs, self._outputs, always=always) if watcher else self._outputs(inputs)
        except Failure as failure:
            refusal, outputs = failure.with_traceback(None), failure.likely
            refusal.__context__ = None
        except Exception as error:
            log_bug(f"the rule for {node.op}")
            message = apology(f"check this {OP}", error)
            refusal, outputs = Failure("internal-error", message, severity="information"), ()
        for told in (*self._reports, refusal) if watcher else ():
            if watcher and told and (told is refusal or told.severity == "error" or told.code == "unknown-operator"):
                watcher.refuse(node, told, always=always)
        outputs = self._view.environment.dialect.naming.fitted(node, outputs)
        complete = refusal is None and all(report.code != "unknown-operator" for report in self._reports)
        complete = complete and node.rule is None  # a user's rule need not list every output
        said = self._reports, self._uses, self._remarks
        return Outcome(outputs, refusal, *said, self._facts_read, self._bodies, complete, self._assumption)

    def _outputs(self, inputs: tuple[Tensor | None, ...]) -> tuple[Tensor, ...]:
        node = self._node
        if node.role is Role.DEFINITION:
            self.infer(node.bodies[0], None)
            return ()
        dialect = self._view.environment.dialect
        if node.rule is None or node.own_op:
            if node.own_op:
                self.remark(f"By your rule, it is like {node.op}")
            outputs = tuple(dialect.infer(node, inputs, self))
        else:
            from shapelens.custom.run import run_rule

            outputs = tuple(run_rule(dialect, node, inputs, self))
        for output in outputs:
            if output.shape is not None and len(output.shape) > MAX_RANK:
                raise Failure("limit-exceeded", f"{OP} gives rank {len(output.shape)}, and the limit is {MAX_RANK}")
        return outputs

    def _read(self, key: Hashable) -> None:
        if key not in self._facts_read:
            self._facts_read += (key,)
            self._view.environment.keys_read.add(key)

    def fact(self, key: Hashable, default: Any = None) -> Any:
        self._read(key)
        return self._view.environment.fact(key, default)

    def facts(self, key: Hashable) -> tuple[Any, ...]:
        self._read(key)
        return self._view.environment.facts(key)

    def bindings(self) -> Any:
        self.shareable = False
        return self._view.call.bindings

    def own_name(self) -> str:
        self.shareable = False
        return self._node.name

    def recorded(self, output: int) -> Tensor | None:
        self.shareable = self.shareable and self._view.environment.dialect.records_define
        records = self._view.records_of(self._node, output)
        return records[-1].tensor if records else None

    def symbol(self, output: int, axis: int, *, hidden: bool = False) -> Dim:
        self.shareable = False
        wanted = self._wanted(output, axis)
        if self._node.role is Role.INPUT:
            return symbol(self._view.input_symbols(self._cell).get(wanted) or plain_name(wanted), hidden)
        # A size that depends on data is never shown, so its name need only differ from all others.
        return symbol(f"{wanted}?" if hidden else plain_name(wanted), hidden)

    def _wanted(self, output: int, axis: int) -> str:
        node, view = self._node, self._view
        named = view.environment.dialect.naming.has_name(node, output)
        name = view.environment.dialect.tensor_name(node, output) if named else node.label
        graph = f"{view.call.graph.name}_" if view.call.graph else ""
        return f"{graph}{name}_{axis}"

    def infer(
        self,
        graph: Graph,
        inputs: Sequence[Tensor | None] | None,
        *,
        bindings: Hashable = None,
        records: bool = True,
        checked: bool = True,
        sized: bool = True,
        always: bool = False,
    ) -> tuple[Tensor, ...]:
        self.shareable = False
        node, call = self._node, self._view.call
        first = len(node.inputs) + len(node.controls)
        captured = zip(self._cell.names[first:], self._inputs[first:], strict=True)
        outer = ((name, x if sized else _type_of(x)) for name, x in captured if x is not None)
        self._read(graph)  # an edit may change it in place
        body = self._view.infer_body(
            call._replace(
                graph=graph,
                arguments=None if inputs is None else tuple(inputs),
                outer=tuple(outer) if graph.closure else (),
                bindings=call.bindings if bindings is None and graph in node.bodies else bindings,
                stale=self._stale or call.stale or not records,
                open=graph.closure and (call.open or node.role is Role.DEFINITION),
                always=call.always and ((always and checked) or self._view.environment.watcher is None),
            )
        )
        for key in body.facts_read:
            self._read(key)
        if checked:
            self._bodies += (body,)
        return body.results(certain=self._certain or not checked)

    def report(self, failure: Failure) -> None:
        self._reports += (failure,)

    def assume(self, reason: str) -> None:
        if self._view.environment.watcher:
            raise Failure("unknown-operator", f"There is no rule for {OP}", severity="information")
        self._assumption = reason

    def remark(self, text: str) -> None:
        self._remarks += (text,)

    def note(self, use: Use) -> None:
        if not any(type(noted) is type(use) and noted == use and type(use) not in _ADDING_UP for noted in self._uses):
            self._uses += (use,)


class _Probe(RuleRun):
    """Notes the symbols that an input asks for, and gives it none, so that those it has are the file's own."""

    wanted: tuple[str, ...] = ()

    def symbol(self, output: int, axis: int, *, hidden: bool = False) -> Dim:
        self.wanted += (self._wanted(output, axis),)
        return None


def name_inputs(view: View, inputs: Iterable[Cell]) -> dict[str, str]:
    """The symbol for each that the inputs ask for."""
    probes = [_Probe(view, cell, cell.node, (None,) * len(cell.names), False) for cell in inputs]
    dims = [dim for probe in probes for output in probe.run().outputs for dim in output.shape or ()]
    return distinct_names((name for probe in probes for name in probe.wanted), set().union(*map(symbols, dims)))


def _type_of(x: Tensor) -> Tensor:
    """What has no type stays as it is: it is unknown, or a dialect's own marker."""
    return Tensor(x.dtype, inner=x.inner and tuple(map(_type_of, x.inner))) if x.dtype else x._replace(shape=None)
