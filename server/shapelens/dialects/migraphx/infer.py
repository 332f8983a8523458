"""Runs the rule for one instruction."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.migraphx.catalog import OPERATORS, strangers
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import is_dynamic, is_static
from shapelens.graph.arguments import Undecided, apply_rule
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.shapes.failure import OP, Failure, misspelt_operator
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.syntax.spelling import closest, did_you_mean

MAX_STRANGERS = 5  # unknown attributes reported on one instruction


def infer(node: Node, inputs: Sequence[Tensor], context: Context) -> Tensor:
    if node.data.broken:
        return UNKNOWN if node.records[0] else node.data.printed
    if node.op not in OPERATORS:
        return _without_rule(node, inputs, context)
    if node.attrs:
        _check_names(node, context)
    compute = rule.get(node.op)
    assert compute is not None
    try:
        (result,) = apply_rule(compute, Instruction(node, inputs, context))
    except Undecided:
        return UNKNOWN
    if any(x.shape is not None and not (is_static(x) or is_dynamic(x)) for x in inputs):
        return result._replace(strides=None, extra=None)
    return result


def _without_rule(node: Node, inputs: Sequence[Tensor], context: Context) -> Tensor:
    if node.op.startswith("unknown:"):
        context.remark("The importer had no operator for this. MIGraphX gives it the shape of its first input.")
        return inputs[0] if inputs else Tensor("float32", (), strides=())
    if "::" in node.op:
        context.remark("This operator belongs to a target, so its printed shape is taken on trust.")
        return UNKNOWN if inputs else context.recorded(0) or UNKNOWN
    if near := closest(node.op, OPERATORS):
        raise misspelt_operator(f"There is no operator '{node.op}'", near)
    raise Failure("unknown-operator", f"There is no rule for {OP}, so it is not checked", severity="information")


def _check_names(node: Node, context: Context) -> None:
    """Releases add attributes, so a strange one is no error. If it is a slip, the default would mislead."""
    for name in strangers(node)[:MAX_STRANGERS]:
        near = closest(name, (known for known in OPERATORS[node.op].defaults if known not in node.attrs))
        message = f"{OP} has no attribute '{name}'" + did_you_mean(near)
        failure = Failure("unknown-attribute", message, attribute=name, severity="warning", suggestion=near)
        if near:
            raise failure
        context.report(failure)
