"""Broadcasting, both ways as in NumPy, and one way."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.shapes.checks import blank, position
from shapelens.shapes.dims import Dim, differ, maximum, merge, minimum, mul, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.layout import axis_plural
from shapelens.shapes.requirements import Comparison, breaks, may_fall_below
from shapelens.shapes.tensor import Shape, Tensor, show_shape


def clash(a: Dim, b: Dim) -> bool:
    """Whether two dims provably do not broadcast. Otherwise they are required to."""
    return breaks(Comparison("==", a, b), Comparison("==", a, 1), Comparison("==", b, 1))


def overstretched(dim: Dim, target: Dim) -> bool:
    """The same, where only the first may stretch."""
    return dim not in (1, target) and breaks(Comparison("==", dim, target), Comparison("==", dim, 1))


def broadcast_dim(a: Dim, b: Dim) -> Dim:
    """The size that two dims broadcast to, if they do."""
    if b == 1 or a == b:
        return a
    if a == 1:
        return b
    if differ(a, 1):
        return merge(a, b) if differ(b, 1) else a
    if differ(b, 1):
        return b
    if may_fall_below(a, 1) or may_fall_below(b, 1):
        return mul(maximum(a, b), minimum(minimum(a, b), 1))  # 0 against 1 gives 0
    return maximum(a, b)


def broadcast_shapes(shapes: Sequence[Shape]) -> tuple[Shape, list[tuple[int, int, int]]]:
    """The common shape, and each clash as (earlier shape, later shape, axis from the end). The earlier dim stands."""
    rank = max(map(len, shapes), default=0)
    dims: list[Dim] = [1] * rank
    owners = [0] * rank
    clashes = []
    for i, shape in enumerate(shapes):
        for axis, dim in enumerate(shape, -len(shape)):
            current = dims[axis]
            if dim == 1 or dim == current:
                continue
            if current == 1:
                dims[axis], owners[axis] = dim, i
            elif clash(current, dim):
                clashes.append((owners[axis], i, axis))
            elif (wider := broadcast_dim(current, dim)) != current:
                dims[axis], owners[axis] = wider, i
    return tuple(dims), clashes


def broadcast(tensors: Sequence[Tensor], indices: Sequence[int] | None = None) -> Tensor:
    """A tensor of the first one's type, and of the shape that all broadcast to."""
    if not tensors:
        return Tensor()
    first = tensors[0]
    if len(tensors) == 2 and first.shape == tensors[1].shape:
        return Tensor(first.dtype, first.shape, first.layout or tensors[1].layout)
    shape, clashes = broadcast_shapes([x.shape or () for x in tensors])
    layout = next((x.layout for x in tensors if x.layout and x.rank == len(shape)), None)
    result = Tensor(first.dtype, shape, layout)
    ranked = all(x.shape is not None for x in tensors)
    if not clashes:
        return result if ranked else Tensor(first.dtype)
    i, j, axis = clashes[0]
    a, b = position(indices, i), position(indices, j)
    found = f"{operand(a)} has {show(tensors[i].dim(axis))} and {operand(b)} has {show(tensors[j].dim(axis))}"
    if tensors[i].rank != tensors[j].rank:
        found += f" ({show_shape(tensors[i].shape)} against {show_shape(tensors[j].shape)})"
    sides = [
        Side(position(indices, k), len(tensors[k].shape or ()) + at)
        for earlier, later, at in clashes
        if later == j
        for k in (earlier, later)
    ]
    raise Failure(
        "shape-mismatch",
        f"{OP} needs {axis_plural(result, axis)} that are equal or 1, but {found}",
        input=b,
        sides=sides,
        likely=[result],
        certain=[blank(result, {len(shape) + at for _, _, at in clashes}) if ranked else Tensor(first.dtype)],
    )


def broadcast_to(x: Tensor, target: Shape | None, *, input: int = 0) -> Tensor:
    """Stretches `x` to `target`, which does not stretch."""
    if x.shape is None or target is None:
        return x.with_shape(target)
    lead = len(target) - len(x.shape)
    bad = [i for i, dim in enumerate(x.shape) if lead >= 0 and overstretched(dim, target[lead + i])]
    if lead >= 0 and not bad:
        tail = (merge(goal, dim) if differ(dim, 1) else goal for dim, goal in zip(x.shape, target[lead:], strict=True))
        return x.with_shape((*target[:lead], *tail))
    found = f"{operand(input)} is {show_shape(x.shape)}"
    sides = [Side(input, axis) for axis in bad] or [Side(input)]
    result = x.with_shape(target)
    raise Failure(
        "shape-mismatch" if bad else "rank-mismatch",
        f"{OP} needs a shape that broadcasts to the {show_shape(target)}, but {found}",
        input=input,
        sides=sides,
        likely=[result],
        certain=[blank(result, [lead + axis for axis in bad]) if bad else Tensor(x.dtype)],
    )
