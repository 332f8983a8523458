"""Operators that shrink axes. All keep the rank."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.migraphx.dtypes import TUPLE
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import Size, between, dynamic, high, sizes_of
from shapelens.dialects.migraphx.strides import fresh, like
from shapelens.shapes.tensor import Tensor


def _resized(x: Tensor, axes: Sequence[int], size: int) -> list[Size]:
    return [size if axis in axes else old for axis, old in enumerate(sizes_of(x))]


@rule("reduce_sum", "reduce_mean", "reduce_max", "reduce_min", "reduce_prod", "reduce_all", "reduce_any")
def reduction(op: Instruction) -> Tensor:
    """Where a second input gives the axes, any axis may come out as 1."""
    x = op.take(1 if op.integers("axes") else 2)[0]
    if axes := op.axes(x):
        sizes = _resized(x, axes, 1)
        return op.either(like(x, sizes), fresh(x.dtype, sizes, x))  # release 2.16 drops the layout
    return dynamic(x.dtype, [between(1, high(size)) for size in sizes_of(x)])


@rule("argmax", "argmin")
def arg_extreme(op: Instruction) -> Tensor:
    (x,) = op.take(1) if op.name == "argmax" else op.take_static(1)
    return fresh("int64", _resized(x, [op.axis(x.rank)], 1), x)


@rule("topk")
def topk(op: Instruction) -> Tensor:
    """Unlike other frameworks, MIGraphX takes a `k` beyond the size of the axis."""
    x = op.take_static(1, 2)[0]
    sizes = _resized(x, [op.axis(x.rank)], op.integer("k", least=0))
    return Tensor(TUPLE, inner=(fresh(x.dtype, sizes), fresh("int64", sizes)))
