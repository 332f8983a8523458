"""Reductions, and operators that pick elements by their values."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation
from shapelens.dialects.recipe.ops import rule
from shapelens.shapes import picking
from shapelens.shapes.axes import rank_only
from shapelens.shapes.checks import require_dim
from shapelens.shapes.failure import Side
from shapelens.shapes.reduce import reduce, reduce_unknown
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import ints

_FOLDS = {
    "All": "and",
    "Mean": None,
    "ReduceAny": "or",
    "ReduceMax": "max",
    "ReduceMin": "min",
    "ReduceProd": "mul",
    "Sum": "add",
}


@rule(*_FOLDS)
def reduction(op: Operation) -> Tensor:
    x, axes, keep = op[0], ints(op[1]), op.value("keep_dims")
    if x.rank == 0:
        return x  # LiteRT does not look at the axes of a scalar
    if axes is None:
        return reduce_unknown(x, 1 if op[1].size == 1 else None, keep)
    return reduce(x, axes, keep, op=_FOLDS[op.name], source=1)


@rule("ArgMax", "ArgMin")
def arg_extreme(op: Operation) -> Tensor:
    x, axis = op.ranked(0, min=1), op.number(1, "axis")
    return reduce(x, [axis], source=1) if isinstance(axis, int) else rank_only(x, -1)


@rule("TopKV2")
def top_k(op: Operation) -> list[Tensor]:
    return [picking.top_k(op.ranked(0, min=1), op.number(1), 1)] * 2


@rule("NonMaxSuppressionV4", "NonMaxSuppressionV5")
def non_max_suppression(op: Operation) -> list[Tensor]:
    """The picks are padded to the greatest count, and the last output says how many are real."""
    boxes, scores = op.ranked(0, 2), op.ranked(1, 1)
    require_dim(boxes, 1, 4)
    require_dim(scores, 0, boxes.dim(0), input=1, other=Side(0, 0))
    return [Tensor(None, (op.number(2, least=0),))] * (len(op.node.outputs) - 1) + [Tensor(None, ())]


@rule("Unique")
def unique(op: Operation) -> list[Tensor]:
    x = op.ranked(0, 1)
    return [Tensor(x.dtype, (None,)), x.plain()]


@rule("Where")
def where(op: Operation) -> Tensor:
    flags = ints(op[0])
    return Tensor(None, (None if flags is None else sum(map(bool, flags)), op[0].rank))


@rule("SegmentSum")
def segment_sum(op: Operation) -> Tensor:
    x, segments = op.ranked(0, min=1), op.ranked(1, 1)
    require_dim(segments, 0, x.dim(0), input=1, other=Side(0, 0))
    numbers = ints(segments)
    count = None if numbers is None else max(max(numbers, default=-1) + 1, 0)
    return x.with_shape(x.shape and (count, *x.shape[1:]))
