"""Slices, gathers and scatters, and operators that make a tensor from a shape or the reverse."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation
from shapelens.dialects.recipe.ops import rule
from shapelens.shapes import picking, slicing
from shapelens.shapes.axes import rank_only
from shapelens.shapes.checks import require_dim
from shapelens.shapes.dims import mul, sub
from shapelens.shapes.elements import as_dim
from shapelens.shapes.failure import OP, Failure, refused
from shapelens.shapes.requirements import advisory, below, unstated
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.values import constant, fill, range_, scalar, shape_of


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
    masks = {name: op.value(name) & ((1 << len(begin)) - 1) for name in slicing.MASKS}
    shrunk = masks["shrink_axis_mask"]
    clamped = slicing.strided_slice(op[0].plain(), _zeroed(begin, shrunk), end, strides, **masks)
    # An open begin counts for a single index too, unlike in TensorFlow.
    begin = _zeroed(begin, shrunk & masks["begin_mask"])
    if begin != _zeroed(begin, shrunk) and op.declared_shape():
        unstated(*op[0].shape or (), *begin)
    try:
        with advisory():
            return slicing.strided_slice(op[0], begin, end, strides, **masks)
    except Failure as failure:
        return op.tolerate(failure, clamped, "LiteRT clamps it")


def _zeroed(begin: Shape, mask: int) -> Shape:
    return tuple(0 if mask >> i & 1 else start for i, start in enumerate(begin))


@rule("Gather")
def gather(op: Operation) -> Tensor:
    return slicing.gather(op[0], op[1], op.axis(None), check_range=False)


@rule("GatherNd")
def gather_nd(op: Operation) -> Tensor:
    return slicing.gather_nd(op.ranked(0, min=1), op[1])


@rule("ScatterNd")
def scatter_nd(op: Operation) -> Tensor:
    coordinates, slices = op.ranked(0, min=1), op[1]
    result = fill(slices.dtype, op.vector(2), input=2)
    depth = coordinates.dim(-1)
    unstated(depth)
    if coordinates.shape and result.shape is not None and isinstance(depth, int):
        needed = coordinates.shape[:-1] + result.shape[depth:]
        for axis, dim in enumerate(needed):
            require_dim(op.ranked(1, len(needed)), axis, dim, input=1, likely=[result], certain=[result])
    return result


@rule("SparseToDense")
def sparse_to_dense(op: Operation) -> Tensor:
    op.ranked(0, max=2)
    op.require_size(3, 1)
    return fill(op.ranked(2, max=1).dtype, op.vector(1), input=1)


@rule("OneHot")
def one_hot(op: Operation) -> Tensor:
    axis, indices, depth = op.axis(None), op[0], op.number(1)
    op.require_size(2, 1)
    op.require_size(3, 1)
    if axis < -1:
        raise op.invalid("axis", "at least -1")
    return picking.one_hot(indices, depth, 1, axis, op[2].dtype)


@rule("MatrixDiag")
def matrix_diag(op: Operation) -> Tensor:
    x = op.ranked(0, min=1)
    return x.with_shape(x.shape and (*x.shape, x.shape[-1]))


@rule("MatrixSetDiag")
def matrix_set_diag(op: Operation) -> Tensor:
    return op.ranked(0, min=2).plain()


@rule("Fill")
def fill_(op: Operation) -> Tensor:
    """LiteRT wants a scalar value, but ONE's own recipes have a vector of one."""
    op.dims(0, "size")
    result = fill(op[1].dtype, op.vector(0), scalar(op[1]))
    op.require_size(1, 1, gives=result)
    return result


@rule("Range")
def arange(op: Operation) -> Tensor:
    start, limit, step = (scalar(op.ranked(index, 0)) for index in range(3))
    if below(mul(sub(as_dim(limit), as_dim(start)), as_dim(step)), 0):
        raise refused(f"{OP} needs a step that leads from the start to the limit, but it is {step}", 2)
    return range_(op[0].dtype, start, limit, step)


@rule("Shape")
def shape(op: Operation) -> Tensor:
    return shape_of(op[0], op.value("out_type").lower())


@rule("Rank")
def rank(op: Operation) -> Tensor:
    return constant("int32", (), [op[0].rank])
