"""Reductions, and the losses that end in one."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.failure import Side
from shapelens.shapes.reduce import reduce, reduce_unknown
from shapelens.shapes.tensor import Tensor, show_shape

_FOLDED = {"ReduceMax": "max", "ReduceMin": "min", "ReduceProd": "mul", "ReduceSum": "add"}


@rule(*_FOLDED, "ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMean", "ReduceSumSquare")
def reduction(op: Op) -> Tensor:
    x, axes, keep = op[0], op.listed("axes", 1), op.flag("keepdims")
    op.ranked(1, 1)
    if x.rank == 0 and op.version < 11:
        return x.plain()  # nothing looks at a scalar's axes yet
    if axes is None or axes.dims == ():
        return x.plain() if op.integer("noop_with_empty_axes") else reduce(x, None, keep, op=_FOLDED.get(op.name))
    if axes.ints is None:
        return reduce_unknown(x, 1 if op[1].size == 1 else None, keep)  # onnxruntime lets an axis repeat
    return reduce(x, axes.ints, keep, op=_FOLDED.get(op.name), source=axes.source)


@rule("ArgMax", "ArgMin")
def arg_extreme(op: Op) -> Tensor:
    return reduce(op[0], [op.axis(None)], op.flag("keepdims"), source="axis")


@rule("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")
def loss(op: Op) -> list[Tensor]:
    """Scores are [N, C, d...], and labels [N, d...]."""
    x = op.ranked(0, min=2).plain()
    each = x.shape and (x.shape[0], *x.shape[2:])
    reduced = op.choice("reduction", "mean", "sum", "none") != "none"
    outputs = [x.with_shape(() if reduced else each or op[1].shape), x]
    if unequal_shapes(each, op[1].shape):
        raise op.misshapen(1, f"labels of {show_shape(each)}", outputs, Side(0))
    return outputs
