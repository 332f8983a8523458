"""Runs a node's rule, where the dump keeps enough for one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress

from shapelens.dialects.ge.descs import MAYBE_UNSET
from shapelens.dialects.ge.nodes import Details
from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.dialects.ge.prototypes import operators, prototype
from shapelens.graph.arguments import Rule, Undecided, apply_rule
from shapelens.graph.context import Context
from shapelens.graph.model import Node, Role
from shapelens.shapes.failure import OP, Failure, misspelt_operator
from shapelens.shapes.requirements import advisory, is_proving
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.syntax.spelling import closest
from shapelens.text.wording import counted


def infer(node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
    details: Details = node.data
    known, run = prototype(node.op), rule.get(node.op)
    outputs: Sequence[Tensor] = ()
    if details.fused:
        context.remark("A fused op: it keeps its recorded shapes")
        if known and run:
            _note_work(run, Operation(node, known, inputs, context))
    elif known is None or run is None:
        raise _unknown_operator(node.op)
    elif details.bare and known.attributes and node.role is Role.OPERATOR:
        context.remark("The dump has no attributes, so the shapes are unknown")
        _note_work(run, Operation(node, known, inputs, context))
        outputs = (UNKNOWN,)
    else:
        try:
            outputs = _run_on_doubts(run, Operation(node, known, inputs, context), inputs)
        except Undecided as undecided:
            _explain(undecided.lacking, details, context)
            outputs = (UNKNOWN,)
    return [*outputs, *[UNKNOWN] * (len(details.outputs) - len(outputs))]


def _note_work(run: Rule[Operation], op: Operation) -> None:
    """An op that is not checked still has its multiply-adds."""
    with advisory(), suppress(Undecided, Failure):
        run(op)
    if op.work:
        op.context.note(op.work)


def _run_on_doubts(run: Rule[Operation], op: Operation, inputs: tuple[Tensor | None, ...]) -> Sequence[Tensor]:
    """An empty input shape is a scalar if the op takes one there, and else a shape that was never set."""
    doubtful = any(x and x.extra == MAYBE_UNSET for x in inputs)
    try:
        with advisory() if doubtful else nullcontext():
            outputs = _run(run, op)
        if doubtful and is_proving():  # only what the second reading refuses is an error
            _run(run, _with_unset(op, inputs))
    except Failure:
        if not doubtful:
            raise
        op = _with_unset(op, inputs)
        return _run(run, op)
    finally:
        for use in [*op.uses, op.work] if op.work else op.uses:
            op.context.note(use)
        for remark in op.remarks:
            op.context.remark(remark)
    return [y._replace(extra=MAYBE_UNSET) if y.shape == () else y for y in outputs] if doubtful else outputs


def _with_unset(op: Operation, inputs: tuple[Tensor | None, ...]) -> Operation:
    unset = [Tensor(x.dtype) if x and x.extra == MAYBE_UNSET else x for x in inputs]
    return Operation(op.node, op.prototype, unset, op.context)


def _run(run: Rule[Operation], op: Operation) -> Sequence[Tensor]:
    if not op.compiled:
        _check_arity(op)
    outputs = apply_rule(run, op)
    for warning in op.warnings:
        op.context.report(warning)
    return outputs


def _check_arity(op: Operation) -> None:
    known = op.prototype
    for name in known.inputs:
        if name not in known.optional and name != known.repeated and op.optional(name) is None:
            port = op.port(name)
            raise Failure("wrong-arity", f"{OP} needs its input {name} at port {port}, but has none", input=port)
    extra = [port for port in range(len(known.inputs), len(op.inputs)) if op.inputs[port] is not None]
    if extra and not known.repeated and op.node.role is Role.OPERATOR:
        # Other releases of GE add optional inputs.
        message = f"{OP} takes {counted(len(known.inputs), 'input')}, but has {extra[-1] + 1}"
        raise Failure("wrong-arity", message, input=extra[0], severity="warning")


def _explain(name: str, details: Details, context: Context) -> None:
    context.remark(f"The dump does not give {name}, so the op keeps its recorded shapes")
    if stray := closest(name, details.strays):
        message = f"{OP} needs {name}, but has '{stray}'; did you mean '{name}'?"
        context.report(Failure("unknown-attribute", message, attribute=stray, severity="warning", suggestion=name))


def _unknown_operator(op: str) -> Failure:
    if not op:
        return Failure("unknown-operator", "This op needs a type", severity="warning")
    meant = next((name for name in operators() if name.lower() == op.lower()), None)
    if meant:
        return misspelt_operator(f"There is no operator '{op}'", meant)
    message = f"There is no shape rule for '{op}', so its outputs are as recorded, or unknown"
    return Failure("unknown-operator", message, severity="information", once=True)
