"""Requirements that many operators share."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from shapelens.shapes.dims import Dim, merge, show
from shapelens.shapes.failure import OP, Failure, Operand, Side, at, operand, refused
from shapelens.shapes.layout import axis_plural, sized
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import MAX_RANK, Tensor, show_shape


def position(indices: Sequence[int] | None, i: int) -> int:
    """Where the i-th of a function's tensors stands among the node's inputs."""
    return i if indices is None else indices[i]


def blank(x: Tensor, axes: Collection[int]) -> Tensor:
    """`x` with these dims unknown."""
    return x.with_shape(x.shape and tuple(None if axis in axes else dim for axis, dim in enumerate(x.shape)))


def limit_rank(rank: int, *, source: Operand | None = None) -> None:
    if rank > MAX_RANK:
        message = f"{OP} would give a tensor of rank {rank}, but the limit is {MAX_RANK}"
        raise Failure("limit-exceeded", message, **at(source))


def normalise_axis(axis: int, rank: int | None, *, source: Operand | None = None) -> int:
    """Counts a negative axis from the end. With an unknown rank it stays as it is."""
    if rank is None:
        return axis
    if -rank <= axis < rank:
        return axis % rank
    if rank == 0:
        raise refused(f"{OP} needs a tensor with an axis {axis}, but it has a scalar", source)
    raise refused(f"{OP} needs an axis from {-rank} to {rank - 1}, but it is {axis}", source)


def normalise_axes(
    axes: Iterable[int], rank: int, *, unique: bool = True, source: Operand | None = None
) -> tuple[int, ...]:
    result = tuple([normalise_axis(axis, rank, source=source) for axis in axes])
    if unique and len(set(result)) < len(result):
        repeated = next(axis for i, axis in enumerate(result) if axis in result[:i])
        raise refused(f"{OP} needs distinct axes, but axis {repeated} is given twice", source)
    return result


def require_rank(
    x: Tensor, exact: int | None = None, *, min: int | None = None, max: int | None = None, input: int = 0
) -> Tensor:
    """Gives `x` back; with `exact` unknown dims, if its rank was unknown."""
    if x.shape is None:
        return x if exact is None or exact > MAX_RANK else x._replace(shape=(None,) * exact)
    rank = len(x.shape)
    low, high = (min, max) if exact is None else (exact, exact)
    if (low is None or rank >= low) and (high is None or rank <= high):
        return x
    needed = f"{low} or more" if high is None else f"{high} or less" if low is None else f"{low} to {high}"
    found = f"{operand(input)} has rank {rank}: {show_shape(x.shape)}"
    message = f"{OP} needs rank {low if low == high else needed}, but {found}"
    raise Failure("rank-mismatch", message, input=input, sides=[Side(input)])


def require_dim(
    x: Tensor,
    axis: int,
    expected: Dim,
    *,
    input: int = 0,
    other: Side | None = None,
    likely: Sequence[Tensor] = (),
    certain: Sequence[Tensor] = (),
) -> Dim:
    """The better known of `x`'s dim and `expected`, which comes from `other`, if from any input."""
    found = x.dim(axis)
    if not unequal(found, expected):
        return merge(found, expected)
    axis %= len(x.shape or ())
    reason = "" if other is None else f" to match {operand(other.input)}"
    message = f"{OP} needs {sized(x, axis, show(expected))}{reason}, but {operand(input)} has {show(found)}"
    sides = [Side(input, axis)] if other is None else [other, Side(input, axis)]
    raise Failure("shape-mismatch", message, input=input, sides=sides, likely=likely, certain=certain)


def same_shape(tensors: Sequence[Tensor], indices: Sequence[int] | None = None, *, skip: int | None = None) -> Tensor:
    """The first tensor's type with the dims that all must have. The axis `skip` may differ, and is the first's."""
    ranked = [i for i, x in enumerate(tensors) if x.shape is not None]
    if not ranked:
        return Tensor(tensors[0].dtype if tensors else None)
    first = tensors[ranked[0]]
    dims = list(first.shape or ())
    owners = [ranked[0]] * len(dims)
    disputes: list[tuple[int, int]] = []
    for i in ranked[1:]:
        shape = tensors[i].shape or ()
        if shape == first.shape:
            continue
        if len(shape) != len(dims):
            raise _unequal_ranks(first, tensors[i], position(indices, ranked[0]), position(indices, i))
        for axis, dim in enumerate(shape):
            if axis == skip or dim == dims[axis]:
                continue
            if unequal(dims[axis], dim):
                disputes.append((i, axis))
            elif merge(dims[axis], dim) != dims[axis]:
                dims[axis], owners[axis] = dim, i
    layout = first.layout or next((tensors[i].layout for i in ranked if tensors[i].layout), None)
    result = Tensor(tensors[0].dtype, tuple(dims), layout)
    if not disputes:
        return result
    i, axis = disputes[0]
    a, b = position(indices, owners[axis]), position(indices, i)
    found = (
        f"{operand(a)} has {show(tensors[owners[axis]].dim(axis))} and {operand(b)} has {show(tensors[i].dim(axis))}"
    )
    sides = [Side(position(indices, k), at) for j, at in disputes if j == i for k in (owners[at], j)]
    raise Failure(
        "shape-mismatch",
        f"{OP} needs equal {axis_plural(result, axis)}, but {found}",
        input=b,
        sides=sides,
        likely=[result],
        certain=[blank(result, {at for _, at in disputes})],
    )


def _unequal_ranks(x: Tensor, y: Tensor, a: int, b: int) -> Failure:
    found = f"{operand(a)} is {show_shape(x.shape)} and {operand(b)} is {show_shape(y.shape)}"
    return Failure(
        "rank-mismatch",
        f"{OP} needs equal ranks, but {found}",
        input=b,
        sides=[Side(a), Side(b)],
        likely=[x.with_shape(x.shape)],
        certain=[Tensor(x.dtype)],
    )


def same_dtype(
    tensors: Sequence[Tensor], indices: Sequence[int] | None = None, *, likely: Sequence[Tensor] = ()
) -> str | None:
    """The element type that all must have."""
    dtype, owner = None, 0
    for i, x in enumerate(tensors):
        if dtype is None:
            dtype, owner = x.dtype, i
        elif x.dtype is not None and x.dtype != dtype:
            a, b = position(indices, owner), position(indices, i)
            message = f"{OP} needs equal types, but {operand(a)} is {dtype} and {operand(b)} is {x.dtype}"
            certain = [y.with_dtype(None) for y in likely]
            raise Failure("type-mismatch", message, input=b, likely=likely, certain=certain)
    return dtype
