"""Runs the rule of a node, and gives its outputs the types that their operands declare."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.recipe.catalog import CUSTOM, MANY, OPERATORS
from shapelens.dialects.recipe.operands import Stated
from shapelens.dialects.recipe.operation import Operation
from shapelens.dialects.recipe.ops import rule
from shapelens.graph.arguments import apply_rule
from shapelens.graph.context import Context, with_symbols
from shapelens.graph.model import Node, Role
from shapelens.graph.uses import DimsUse
from shapelens.shapes.failure import OP, Failure, count_mismatch, misspelt_operator
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.syntax.spelling import closest


def infer(node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
    if node.role is Role.CONSTANT:
        if node.data.shape is not None and node.data.extra is not Stated.NOTHING:
            context.note(DimsUse("constant", node.data.shape))
        return (node.data,)
    if node.role is Role.INPUT:
        return (_graph_input(node, context),)
    if node.role is Role.OUTPUT:
        return ()
    context.remark(f"Operator version {node.data.get('version', 1)}")
    operands = [context.recorded(output) for output in range(len(node.outputs))]
    try:
        outputs = _as_declared(_apply(Operation(node, inputs, context)), operands)
    except Failure as failure:
        failure.likely = _as_declared(failure.likely, operands)
        failure.certain = _as_declared(failure.certain, operands)
        raise
    for output, (name, declared) in enumerate(zip(node.outputs, operands, strict=True)):
        if name and declared is None:
            message = f"{OP} needs an operand for each output, but none has this name"
            context.report(Failure("invalid-graph", message, output=output))
    return outputs


def _graph_input(node: Node, context: Context) -> Tensor:
    declared = context.recorded(0)
    if declared is None:
        raise Failure("invalid-graph", f"The graph's input '{node.name}' needs an operand, but none has that name")
    if declared.shape is not None:
        context.note(DimsUse("input", declared.shape))
    return with_symbols(declared, context)


def _apply(op: Operation) -> Sequence[Tensor]:
    node = op.node
    apply = rule.get(node.op) if node.op in OPERATORS and not _is_foreign(node) else None
    if apply is None:
        raise _unknown(node)
    operator = OPERATORS[node.op]
    _check_count(len(node.inputs), operator.inputs, "input")
    _check_count(len(node.outputs), operator.outputs, "output")
    return apply_rule(apply, op)


def _is_foreign(node: Node) -> bool:
    """Whether a custom operator may only share the name of a known one, or keeps its options out of the recipe."""
    if node.data.get("custom_code") != node.op or node.own_op:
        return False
    options = OPERATORS[node.op].options
    return node.op not in CUSTOM or (options is not None and options not in node.data)


def _unknown(node: Node) -> Failure:
    if not node.op or (node.op == "Custom" and "custom_code" not in node.data):
        return Failure("missing-attribute", f"This operation needs a {'custom_code' if node.op else 'type'}")
    near = None if "custom_code" in node.data else closest(node.op, OPERATORS)
    if near:
        return misspelt_operator(f"Recipes have no operator '{node.op}'", near)
    message = f"There is no rule for '{node.op}', so its outputs are as their operands declare"
    return Failure("unknown-operator", message, severity="information")


def _check_count(count: int, allowed: range, what: str) -> None:
    if count not in allowed:
        raise count_mismatch(what, count, allowed.start, None if allowed.stop == MANY else allowed.stop - 1)


def _as_declared(outputs: Sequence[Tensor], operands: Sequence[Tensor | None]) -> tuple[Tensor, ...]:
    return tuple([_typed(outputs[i] if i < len(outputs) else UNKNOWN, operand) for i, operand in enumerate(operands)])


def _typed(x: Tensor, declared: Tensor | None) -> Tensor:
    if declared is None:
        return x
    if declared.extra is Stated.SCALAR and x.shape and None in x.shape:
        # `shape { }` is how authors leave open an output that depends on data, so there is nothing to contradict.
        x = UNKNOWN
    if x.dtype != declared.dtype:
        x = x.with_dtype(declared.dtype)
    return x if x.extra is declared.extra else x._replace(extra=declared.extra)
