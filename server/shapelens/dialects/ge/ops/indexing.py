"""Joins, splits, slices and gathers."""

from __future__ import annotations

from shapelens.dialects.ge.operation import LeftOut, Operation
from shapelens.dialects.ge.ops import rule
from shapelens.dialects.ge.ops.elementwise import operands
from shapelens.graph.context import Context
from shapelens.shapes import joins, slicing
from shapelens.shapes.checks import require_rank
from shapelens.shapes.tensor import Shape, Tensor


def _axis(op: Operation, name: str) -> int:
    axis = op.axis(name)
    if axis is None:
        raise LeftOut(f"the value of {name}")
    return axis


def _dims(op: Operation, name: str) -> Shape:
    dims = op.dims(name)
    if dims is None:
        raise LeftOut(f"the value of {name}")
    return dims


@rule("ConcatV2", "Concat", "ConcatD", "ConcatV2D")
def concat(op: Operation, context: Context) -> Tensor:
    (tensors, ports), where = operands(op), op.source("concat_dim")
    axis, first = op.axis("concat_dim"), tensors[0]
    if axis is None:
        return first.with_shape(first.shape and (None,) * len(first.shape))
    return joins.concat(tensors, axis, ports, attribute=where["attribute"], input=where["source"])


@rule("Pack")
def pack(op: Operation, context: Context) -> Tensor:
    tensors, ports = operands(op)
    return joins.stack(tensors, op.number("axis"), ports)


@rule("Unpack")
def unpack(op: Operation, context: Context) -> list[Tensor]:
    return joins.unstack(op.input(), op.number("axis"), op.number("num"))


@rule("Split", "SplitD")
def split(op: Operation, context: Context) -> list[Tensor]:
    where = op.source("split_dim")
    return joins.split_even(
        op.input(),
        _axis(op, "split_dim"),
        op.number("num_split"),
        input=op.port("x"),
        attribute="num_split",
        axis_attribute=where["attribute"],
        axis_input=where["source"],
    )


@rule("SplitV", "SplitVD")
def split_v(op: Operation, context: Context) -> list[Tensor]:
    sizes, axis = op.source("size_splits"), op.source("split_dim")
    return joins.split_sizes(
        op.input(),
        _axis(op, "split_dim"),
        _dims(op, "size_splits"),
        infer=True,
        attribute=sizes["attribute"],
        sizes_input=sizes["source"],
        axis_attribute=axis["attribute"],
        axis_input=axis["source"],
    )


@rule("Slice")
def slice_block(op: Operation, context: Context) -> Tensor:
    return slicing.slice_by_size(op.input(), _dims(op, "offsets"), _dims(op, "size"))


@rule("StridedSlice")
def strided_slice(op: Operation, context: Context) -> Tensor:
    masks = {name: op.number(name) for name in slicing.MASKS}
    begin, end, strides = _dims(op, "begin"), _dims(op, "end"), _dims(op, "strides")
    return slicing.strided_slice(op.input(), begin, end, strides, indices=(0, 1, 2, 3), **masks)


@rule("GatherV2", "GatherV2D")
def gather(op: Operation, context: Context) -> Tensor:
    """GE does not look at the indices until it runs the graph."""
    x = op.input()
    axis = 0 if x.rank == 1 and op.axis("axis") is None else _axis(op, "axis")
    batch = op.number("batch_dims") if op.type == "GatherV2" else 0
    return slicing.gather(x, op.input("indices"), axis, batch, check_range=False, **op.source("axis"))


@rule("Unique")
def unique(op: Operation, context: Context) -> list[Tensor]:
    x = require_rank(op.input(), 1)
    return [Tensor(x.dtype, (context.symbol(0, 0, hidden=True),)), Tensor(op.dtype("out_idx"), x.shape)]
