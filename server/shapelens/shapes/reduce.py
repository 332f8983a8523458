"""Reductions along axes."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.shapes.checks import normalise_axes
from shapelens.shapes.failure import Operand
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import fold_reduction


def reduce(
    x: Tensor,
    axes: Sequence[int] | None,
    keep_dims: bool = False,
    *,
    op: str | None = None,
    unique: bool = False,
    source: Operand | None = None,
) -> Tensor:
    """Reduces `axes`, or with None all of them. `source` holds the axes.

    With `op` ("add", "mul", "min", "max", "and", "or") values are computed too.
    """
    if x.shape is None:
        return Tensor(x.dtype, () if axes is None and not keep_dims else None)
    rank = len(x.shape)
    gone = range(rank) if axes is None else normalise_axes(axes, rank, unique=unique, source=source)
    shape = [1 if axis in gone else dim for axis, dim in enumerate(x.shape) if keep_dims or axis not in gone]
    result = x.with_shape(tuple(shape))
    return result if op is None else fold_reduction(op, x, gone, result)


def reduce_unknown(x: Tensor, count: int | None, keep_dims: bool) -> Tensor:
    """Reduces axes that are not known. `count` is their number; give it only where no axis may repeat."""
    if x.shape is not None and keep_dims:
        return x.with_shape(tuple(1 if dim == 1 else None for dim in x.shape))
    if x.shape is None or count is None or count > len(x.shape):
        return Tensor(x.dtype)
    return x.with_shape((None,) * (len(x.shape) - count) if count else x.shape)
