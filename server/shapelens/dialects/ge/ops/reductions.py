"""Operators that fold axes away."""

from __future__ import annotations

from shapelens.dialects.ge import prototypes
from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.shapes.lists import whole
from shapelens.shapes.reduce import reduce, reduce_unknown
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import cast

_FOLDED = {"ReduceSum": "add", "ReduceProd": "mul", "ReduceMax": "max", "ReduceMin": "min"}


@rule(*prototypes.REDUCTIONS.split(), *prototypes.REDUCTIONS_D.split())
def reduction(op: Operation) -> Tensor:
    x, axes, keep, where = op.input(), whole(op.dims("axes")), op.flag("keep_dims"), op.source("axes")
    if op.name.startswith(("ReduceAll", "ReduceAny")):
        x = cast(x, "bool")
    if axes is None:
        return reduce_unknown(x, 1 if op.input("axes").size == 1 else None, keep)
    if not axes and not op.has("noop_with_empty_axes") and not op.name.startswith("ReduceMean"):
        # Without the attribute, infershape_reduce_util.h and GE's own reduce.cc disagree on what no axes mean.
        return Tensor(x.dtype)
    if not axes and op.flag("noop_with_empty_axes"):
        return x
    if x.rank == 0 and set(axes) <= {0, -1}:
        return x
    folded = _FOLDED.get(op.name.removesuffix("D"))
    return reduce(x, axes or None, keep, op=folded, source=where)


@rule("ArgMaxV2", "ArgMin")
def arg_extreme(op: Operation) -> Tensor:
    """The default type differs between releases. Up to rank 1, the axis is not read (ops-math, arg_common_base)."""
    x, axis = op.input().with_dtype(op.dtype("dtype") if op.has("dtype") else None), op.number("dimension")
    if x.rank in (0, 1):
        return Tensor(x.dtype, ())
    return reduce_unknown(x, 1, False) if axis is None else reduce(x, [axis], source=1)
