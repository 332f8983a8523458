"""Slices, gathers and scatters."""

from __future__ import annotations

from shapelens.dialects.tensorflow.operation import Op, joined, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.ops.reductions import after_prefix
from shapelens.dialects.tensorflow.ops.sources import require_shape
from shapelens.shapes import slicing, values
from shapelens.shapes.checks import blank, require_rank, same_shape
from shapelens.shapes.dims import less, show, sub
from shapelens.shapes.failure import bad_operand, operand
from shapelens.shapes.requirements import below, unstated
from shapelens.shapes.tensor import Element, Shape, Tensor

UPDATES = ("Update", "Add", "Sub", "Min", "Max")


def _vectors(op: Op, indices: range) -> list[Shape] | None:
    """The elements of inputs that must be vectors of one length."""
    length = same_shape([op.ranked(index, 1) for index in indices], indices).dim(0)
    found = [op.vector(index, length) for index in indices]
    return None if None in found else [dims or () for dims in found]


@rule("Slice")
def slice_(op: Op) -> Tensor:
    x = op[0]
    vectors = _vectors(op, range(1, 3))
    if vectors is None:
        return blank(x, range(x.rank or 0))
    begins, sizes = vectors
    require_rank(x, len(sizes))
    op.shape(2)
    # The import checks only that something is left where a size is -1.
    rest = [sub(x.dim(axis), begins[axis]) if n == -1 else n for axis, n in enumerate(sizes)]
    if any(below(n, 0) for n in rest):
        return slicing.slice_by_size(x, begins, sizes)
    with op.at_run():
        return slicing.slice_by_size(x, begins, sizes)
    return shaped(*rest)


@rule("StridedSlice")
def strided_slice(op: Op) -> Tensor:
    vectors = _vectors(op, range(1, 4))
    if vectors is None:
        return Tensor()
    return slicing.strided_slice(op[0], *vectors, **{mask: op.value(mask) for mask in slicing.MASKS})


def gather(op: Op, x: Tensor, picks: Tensor, axis: int, source: int | None = None) -> Tensor:
    size = x.dim(axis)
    ends = picks.bounds if picks.bounds and less(0, picks.size) else ()
    for pick in (values.dims_of(picks) or ()) if picks.value else ends:
        if less(pick, 0) or less(pick, size) is False:
            op.warn(bad_operand(1, f"indices from 0 to below {show(size)}, but {operand(1)} holds {show(pick)}"))
            break
    return slicing.gather(x, picks, axis, op.integer("batch_dims", 0), check_range=False, source=source)


@rule("Gather")
def gather_rows(op: Op) -> Tensor:
    return gather(op, op[0], op[1], 0)


@rule("GatherV2")
def gather_on_axis(op: Op) -> Tensor:
    x, picks = op[0], op[1]
    axis = op.scalar(2, "axis")
    if isinstance(axis, int):
        return gather(op, x, picks, axis, 2)
    if require_rank(x, min=1).rank is None or picks.rank is None:
        return Tensor()
    batch = op.integer("batch_dims")
    return shaped(*[None] * ((x.rank or 1) - 1 + min(max(-batch if batch < 0 else picks.rank - batch, 0), picks.rank)))


@rule("GatherNd")
def gather_nd(op: Op) -> Tensor:
    return slicing.gather_nd(op[0], op[1])


def check_scatter(op: Op, target: Shape | None, indices: int, updates: int) -> None:
    """The updates have the shape that GatherNd would give."""
    picks = require_rank(op[indices], min=1, input=indices)
    depth = picks.dim(-1)
    unstated(depth)
    if target is None or picks.shape is None or not isinstance(depth, int) or op[updates].shape == ():
        return
    require_shape(op, updates, picks.shape[:-1] + target[depth:], f"a slice for each index in {operand(indices)}")


@rule("ScatterNd")
def scatter_into_zeros(op: Op) -> Tensor:
    target = op.shape(2)
    require_rank(op[1], min=1, input=1)
    check_scatter(op, target, 0, 1)
    return Tensor(None, target)


@rule(*(f"{family}{kind}" for family in ("TensorScatter", "ScatterNd") for kind in UPDATES))
@rule("ScatterNdNonAliasingAdd")
def scatter(op: Op) -> Tensor:
    x = op[0]
    check_scatter(op, require_rank(x, min=1).shape, 1, 2)
    return x.plain()


@rule("SparseToDense")
def sparse_to_dense(op: Op) -> Tensor:
    return Tensor(None, op.shape(1))


@rule("DynamicPartition")
def partition(op: Op) -> list[Tensor]:
    return [joined((None,), after_prefix(op, 0, 1))] * len(op.outputs)


@rule("DynamicStitch", "ParallelDynamicStitch")
def stitch(op: Op) -> Tensor:
    """Gradients of reductions build shapes with it, so values flow through."""
    count = len(op.inputs) // 2
    rows = [Tensor(None, after_prefix(op, count + i, i)) for i in range(count)]
    row = same_shape(rows, range(count, 2 * count)).shape
    places = [values.ints(indices) for indices in op.inputs[:count]]
    if None in places:
        return joined((None,), row)
    length = max((place + 1 for found in places for place in found or ()), default=0)
    result = joined((max(length, 0),), row)
    if row != () or values.small_shape(result.shape) is None:
        return result
    elements: dict[int, Element] = {}
    for found, data in zip(places, op.inputs[count:], strict=True):
        elements.update(zip(found or (), values.elements_of(data) or [None] * len(found or ()), strict=False))
    return values.with_value(result, map(elements.get, range(length)))
