"""Infers one node: its signature first, then its rule."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.attributes import Message
from shapelens.dialects.tensorflow.dtypes import SPELLINGS
from shapelens.dialects.tensorflow.facts import OPENCV_OPERATORS, PRODUCER, function_key, is_opencv
from shapelens.dialects.tensorflow.geometry import note_layout
from shapelens.dialects.tensorflow.operation import Op
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.signature import check_arity, declared_outputs, type_fault, typed, unknown_attributes
from shapelens.graph.arguments import Rule, Undecided, apply_rule
from shapelens.graph.context import Context
from shapelens.graph.model import Node, Role
from shapelens.shapes.dims import Expr
from shapelens.shapes.failure import OP, Failure, misspelt_operator
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.syntax.spelling import closest


def infer(node: Node, given: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
    if node.role is Role.OUTPUT:
        return ()
    if isinstance(node.data, Tensor):
        return (node.data,)
    inputs = tuple([x or UNKNOWN for x in given])
    definition, found = opdefs.lookup(node.op), None
    if definition is not None:
        found = rule.get(node.op)
    elif function := context.fact(function_key(node.op)):
        from shapelens.dialects.tensorflow.ops.calls import direct_call

        definition, found = function.data, direct_call
    elif node.op in OPENCV_OPERATORS and is_opencv(context):
        from shapelens.dialects.tensorflow.opencv import layer_output

        return (layer_output(node.op, inputs),)
    else:
        raise _unknown_operator(node.op)
    attributes = {**_implied(definition, inputs), **node.attrs} if node.own_op else node.attrs
    op = Op(node, inputs, context, definition, attributes)
    try:
        outputs = _checked(op, found)
    except Failure as failure:
        if not is_opencv(context):
            for report in unknown_attributes(op):
                context.report(report)
            raise
        from shapelens.dialects.tensorflow.opencv import opencv_outputs

        return opencv_outputs(op, failure, computed=node.role is Role.OPERATOR)
    for report in (*op.reports, *unknown_attributes(op)):
        context.report(report)
    return outputs


def _implied(definition: opdefs.OpDef, inputs: Sequence[Tensor]) -> Message:
    """What the inputs tell, since a custom operator that is like this one need not have its `T` or `N`."""
    implied: dict[str, Message] = {}
    for (_, kind, count, _), x in reversed(list(zip(definition.inputs, inputs, strict=False))):
        if count:
            implied[count] = {"i": len(inputs) - len(definition.inputs) + 1}
        if kind in definition.attrs and definition.attrs[kind].required:
            implied[kind] = {"type": SPELLINGS[x.dtype]} if x.dtype in SPELLINGS else {"placeholder": ""}
    return implied


def _unknown_operator(name: str) -> Failure:
    """Never an error, since a library that is loaded at run time may add the operator."""
    if not name:
        return Failure("unknown-operator", "The operator of this node is not known", severity="information")
    if meant := closest(name, opdefs.names()):
        return misspelt_operator(f"TensorFlow has no operator '{name}'", meant)
    message = f"'{name}' is no operator of TensorFlow and no function of this file, so its outputs are unknown"
    return Failure("unknown-operator", message, severity="information")


def _checked(op: Op, rule: Rule[Op] | None) -> Sequence[Tensor]:
    """The outputs. After a fault in the signature the rule still runs, for the likeliest ones."""
    faults = op.faults
    removed = op.definition.removed
    if removed and (producer := op.context.fact(PRODUCER, 0)) >= removed:
        message = f"{OP} exists only before graph version {removed}, but this graph's producer is {producer}"
        faults.append(Failure("invalid-graph", message))
    outputs: Sequence[Tensor] = ()
    try:
        outputs = op.outputs = declared_outputs(op)
        check_arity(op)
        faults += filter(None, [type_fault(op)])
        outputs = typed(_run(op, rule), op.outputs)
    except Undecided:
        message = f"The outputs of this {OP} depend on an attribute that is not known here"
        op.reports.append(Failure("unknown-operator", message, severity="hint"))
    except Failure as failure:
        outputs = typed(failure.likely, op.outputs)
        failure.certain = typed(failure.certain, op.outputs)
        faults.append(failure)
    note_layout(op)
    if not faults:
        return outputs
    first = faults[0]
    first.likely = tuple(outputs)
    if first.code == "type-mismatch":
        first.certain = tuple([Tensor(None, y.shape, y.layout) for y in outputs] if len(faults) == 1 else ())
    raise first


def _run(op: Op, rule: Rule[Op] | None) -> Sequence[Tensor]:
    if rule is None:
        if op.outputs:
            message = f"shapelens has no shape rule for {OP}, so it checks only its attributes and types"
            op.reports.append(Failure("unknown-operator", message, severity="information"))
        return ()
    try:
        return apply_rule(rule, op)
    except Failure as failure:
        erased = tuple(map(_without_symbols, op.inputs))
        if erased == op.inputs or failure.severity != "error":
            raise
        # TensorFlow knows no symbols, so what only they disprove passes its import.
        op.inputs, op.erased = erased, True
        with suppress(Failure):
            outputs = apply_rule(rule, op)
            op.reports.clear()
            op.warn(failure)
            return outputs
        raise


def _without_symbols(x: Tensor) -> Tensor:
    shape = x.shape and tuple([None if isinstance(dim, Expr) else dim for dim in x.shape])
    value = x.value and tuple([None if isinstance(element, Expr) else element for element in x.value])
    return x._replace(shape=shape, value=value, inner=x.inner and tuple(map(_without_symbols, x.inner)))
