"""Joins, splits, slices and gathers."""

from __future__ import annotations

from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.dialects.ge.ops.elementwise import operands
from shapelens.graph.arguments import Undecided
from shapelens.graph.uses import DimsKind
from shapelens.shapes import joins, slicing
from shapelens.shapes.axes import rank_only
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import Shape, Tensor


def _axis(op: Operation, name: str) -> int:
    axis = op.number(name, "axis")
    if axis is None:
        raise Undecided(f"the value of {name}")
    return axis


def _dims(op: Operation, name: str, kind: DimsKind | None = None) -> Shape:
    dims = op.dims(name, kind)
    if dims is None:
        raise Undecided(f"the value of {name}")
    return dims


@rule("ConcatV2", "Concat", "ConcatD", "ConcatV2D")
def concat(op: Operation) -> Tensor:
    """One tensor passes as it is. Among several, a scalar counts as a vector (concat_infershape.cpp)."""
    (tensors, ports), where = operands(op), op.source("concat_dim")
    if len(tensors) == 1:
        return tensors[0]
    tensors = [op.at_least_vector(port) for port in ports]
    axis, first = op.number("concat_dim", "axis"), tensors[0]
    if axis is None:
        return first.with_shape(first.shape and (None,) * len(first.shape))
    return joins.concat(tensors, axis, ports, source=where)


@rule("Pack")
def pack(op: Operation) -> Tensor:
    """Scalars make a vector whatever the axis. An `N` of 1 is the default, and says nothing (pack_infershape.cpp)."""
    axis, (tensors, ports) = _axis(op, "axis"), operands(op)
    if op.has("N") and op.integer("N") not in (1, len(tensors)):
        raise op.invalid("N", f"the number of its inputs ({len(tensors)})")
    are_scalars = all(x.rank == 0 and op.at_least_vector(port).rank for x, port in zip(tensors, ports, strict=True))
    return joins.stack(tensors, 0 if are_scalars else axis, ports)


@rule("Unpack")
def unpack(op: Operation) -> list[Tensor]:
    return joins.unstack(op.input(), _axis(op, "axis"), op.integer("num"))


def _parts_of_unknown_axis(op: Operation) -> list[Tensor]:
    return [rank_only(op.input())] * min(op.integer("num_split"), joins.MAX_PARTS)


@rule("Split", "SplitD")
def split(op: Operation) -> list[Tensor]:
    where = op.source("split_dim")
    if op.number("split_dim", "axis") is None:
        return _parts_of_unknown_axis(op)
    return joins.split_even(
        op.input(),
        _axis(op, "split_dim"),
        op.integer("num_split"),
        input=op.port("x"),
        source="num_split",
        axis_source=where,
    )


@rule("SplitV", "SplitVD")
def split_v(op: Operation) -> list[Tensor]:
    sizes, axis = op.source("size_splits"), op.source("split_dim")
    if op.number("split_dim", "axis") is None:
        return _parts_of_unknown_axis(op)
    count = len(_dims(op, "size_splits"))
    if op.has("num_split") and op.integer("num_split") != count:
        raise op.invalid("num_split", f"the number of its sizes ({count})")
    return joins.split_sizes(
        op.input(),
        _axis(op, "split_dim"),
        _dims(op, "size_splits"),
        infer=True,
        source=sizes,
        axis_source=axis,
    )


@rule("Slice")
def slice_block(op: Operation) -> Tensor:
    return slicing.slice_by_size(op.input(), _dims(op, "offsets"), _dims(op, "size", "size"))


@rule("StridedSlice")
def strided_slice(op: Operation) -> Tensor:
    masks = {name: op.integer(name) for name in slicing.MASKS}
    begin, end, strides = _dims(op, "begin"), _dims(op, "end"), _dims(op, "strides")
    return slicing.strided_slice(op.input(), begin, end, strides, indices=(0, 1, 2, 3), **masks)


@rule("StridedSliceV2")
def strided_slice_v2(op: Operation) -> Tensor:
    """The bounds are spread over all axes first, so a mask's bits count the input's axes."""
    x = op.input()
    if x.shape is None:
        return Tensor(x.dtype)
    rank = len(x.shape)
    axes = whole(op.dims("axes")) if op.optional("axes") else ()
    if axes is None or not all(-rank <= axis < rank for axis in axes):
        raise Undecided("axes that the input has")

    def spread(name: str, default: int) -> Shape:
        given = _dims(op, name) if op.optional(name) else ()
        by_axis = {axis % rank: dim for axis, dim in zip(axes or range(rank), given, strict=False)}
        return tuple(by_axis.get(axis, default) for axis in range(rank))

    masks = {name: op.integer(name) for name in slicing.MASKS}
    begin, end, strides = spread("begin", 0), spread("end", slicing.END), spread("strides", 1)
    return slicing.strided_slice(x, begin, end, strides, indices=(0, 1, 2, 4), **masks)


@rule("Gather")
def gather_first(op: Operation) -> Tensor:
    x, indices, batch = op.at_least_vector(0), op.input("indices"), op.integer("batch_dims")
    if indices.rank is None:
        return Tensor(x.dtype)
    axis = batch + indices.rank if batch < 0 else batch
    return slicing.gather(x, indices, axis, batch, check_range=False, source="batch_dims")


@rule("GatherV2", "GatherV2D")
def gather(op: Operation) -> Tensor:
    """GE does not look at the indices until it runs the graph."""
    x = op.at_least_vector(0)
    axis = 0 if x.rank == 1 and op.number("axis", "axis") is None else _axis(op, "axis")
    batch = op.integer("batch_dims") if op.name == "GatherV2" else 0
    return slicing.gather(x, op.input("indices"), axis, batch, check_range=False, source=op.source("axis"))


@rule("Unique")
def unique(op: Operation) -> list[Tensor]:
    x = op.ranked(0, 1)
    return [Tensor(x.dtype, (op.context.symbol(0, 0, hidden=True),)), Tensor(op.dtype("out_idx"), x.shape)]
