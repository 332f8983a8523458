"""Slices, gathers and scatters, and operators that make a tensor from a shape or the reverse."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation, rank_only
from shapelens.dialects.recipe.ops import rule
from shapelens.shapes import slicing
from shapelens.shapes.checks import bad_setting, normalise_axis, require_dim
from shapelens.shapes.dims import less, show
from shapelens.shapes.failure import OP, Side
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import constant, fill, range_, scalar, shape_of

_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")


@rule("Slice")
def slice_(op: Operation) -> Tensor:
    begins, sizes = op.vector(1), op.vector(2)
    if begins is None or sizes is None:
        return rank_only(op[0])
    return slicing.slice_by_size(op[0], begins, sizes)


@rule("StridedSlice")
def strided_slice(op: Operation) -> Tensor:
    begin, end, strides = op.vector(1), op.vector(2), op.vector(3)
    if begin is None or end is None or strides is None:
        return Tensor(op[0].dtype)
    masks = {name: op.option(name) & ((1 << len(begin)) - 1) for name in _MASKS}
    # An open begin counts for a single index too, unlike in TensorFlow.
    first = masks["begin_mask"] & masks["shrink_axis_mask"]
    begin = tuple(0 if first >> i & 1 else start for i, start in enumerate(begin))
    return slicing.strided_slice(op[0], begin, end, strides, **masks)


@rule("Gather")
def gather(op: Operation) -> Tensor:
    return slicing.gather(op[0], op[1], op.option("axis"), check_range=False)


@rule("GatherNd")
def gather_nd(op: Operation) -> Tensor:
    return slicing.gather_nd(op.ranked(0, min=1), op[1])


@rule("ScatterNd")
def scatter_nd(op: Operation) -> Tensor:
    coordinates, slices = op.ranked(0, min=1), op[1]
    result = fill(slices.dtype, op.vector(2), input=2)
    for axis in range((coordinates.rank or 1) - 1):
        require_dim(slices, axis, coordinates.dim(axis), input=1, other=Side(0, axis), likely=[result])
    return result


@rule("SparseToDense")
def sparse_to_dense(op: Operation) -> Tensor:
    op.ranked(0, max=2)
    op.require_size(3, 1)
    return fill(op.ranked(2, max=1).dtype, op.vector(1), input=1)


@rule("OneHot")
def one_hot(op: Operation) -> Tensor:
    indices, depth = op[0], op.number(1)
    op.require_size(2, 1)
    op.require_size(3, 1)
    if less(depth, 0):
        raise bad_setting(f"{OP} needs a depth of at least 0, but it is {show(depth)}", None, 1)
    if indices.shape is None:
        return Tensor(op[2].dtype)
    axis = normalise_axis(op.option("axis"), len(indices.shape) + 1, attribute="axis")
    return Tensor(op[2].dtype, (*indices.shape[:axis], depth, *indices.shape[axis:]))


@rule("MatrixDiag")
def matrix_diag(op: Operation) -> Tensor:
    x = op.ranked(0, min=1)
    return x.with_shape(x.shape and (*x.shape, x.shape[-1]))


@rule("MatrixSetDiag")
def matrix_set_diag(op: Operation) -> Tensor:
    return op.ranked(0, min=2).plain()


@rule("Fill")
def fill_(op: Operation) -> Tensor:
    return fill(op[1].dtype, op.vector(0), scalar(op[1]))


@rule("Range")
def arange(op: Operation) -> Tensor:
    start, limit, step = (scalar(op.ranked(index, 0)) for index in range(3))
    return range_(op[0].dtype, start, limit, step)


@rule("Shape")
def shape(op: Operation) -> Tensor:
    return shape_of(op[0], op.option("out_type").lower())


@rule("Rank")
def rank(op: Operation) -> Tensor:
    return constant("int32", (), [op[0].rank])
