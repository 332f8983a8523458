"""Operators that fold axes away."""

from __future__ import annotations

from shapelens.dialects.ge import prototypes
from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.context import Context
from shapelens.shapes.reduce import reduce, reduce_unknown
from shapelens.shapes.tensor import Tensor

_FOLDED = {"ReduceSum": "add", "ReduceProd": "mul", "ReduceMax": "max", "ReduceMin": "min"}


@rule("ReduceMean", "ReduceMeanD", *prototypes.REDUCTIONS.split(), *prototypes.REDUCTIONS_D.split())
def reduction(op: Operation, context: Context) -> Tensor:
    x, axes, keep, where = op.input(), op.known("axes"), op.flag("keep_dims"), op.source("axes")
    if axes is None:
        return reduce_unknown(x, 1 if op.input("axes").size == 1 else None, keep)
    if not axes and op.flag("noop_with_empty_axes"):
        # Only ReduceMean has had this attribute in every release.
        return x if op.type == "ReduceMean" or op.has("noop_with_empty_axes") else Tensor(x.dtype)
    if x.rank == 0 and set(axes) <= {0, -1}:
        return x
    folded = _FOLDED.get(op.type.removesuffix("D"))
    return reduce(x, axes or None, keep, op=folded, attribute=where["attribute"], input=where["source"])


@rule("ArgMaxV2", "ArgMin")
def arg_extreme(op: Operation, context: Context) -> Tensor:
    """The default type differs between releases."""
    x, axis = op.input().with_dtype(op.dtype("dtype") if op.has("dtype") else None), op.axis("dimension")
    return reduce_unknown(x, 1, False) if axis is None else reduce(x, [axis], input=1)
