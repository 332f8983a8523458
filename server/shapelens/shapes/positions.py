"""The bounds of tensors that count positions, which are too long to follow element by element."""

from __future__ import annotations

from shapelens.shapes.dims import Dim, Expr, add, mul, product, sub
from shapelens.shapes.dtypes import is_integer
from shapelens.shapes.elements import as_dim
from shapelens.shapes.requirements import is_proving
from shapelens.shapes.tensor import Tensor


def counting(result: Tensor, axis: int, first: Dim, step: int) -> Tensor:
    """`result` with elements that go from `first` by `step` along one axis, which counts from the end."""
    last = add(first, mul(step, sub(result.dim(axis), 1)))
    return result if last is None else result._replace(bounds=(first, last), ramp=(axis, step))


def repeated(x: Tensor, result: Tensor) -> Tensor:
    """`result`, which is `x` broadcast or tiled."""
    x = as_ramp(x)
    if x.bounds is None:
        return result
    kept = x.ramp and result.dim(x.ramp[0]) == x.dim(x.ramp[0])
    return result._replace(bounds=x.bounds, ramp=x.ramp if kept else None)


def as_ramp(x: Tensor) -> Tensor:
    """A short row of positions with bounds, which outlast its elements when it is repeated for a batch."""
    row = [as_dim(element) for element in x.value or ()] if is_integer(x.dtype) else []
    if len(row) < 2 or x.shape is None or len(row) not in x.shape:
        return x
    step, *others = set(map(sub, row[1:], row))
    return (
        x if others or not isinstance(step, int) else counting(x, x.shape.index(len(row)) - len(x.shape), row[0], step)
    )


def regrouped(x: Tensor, result: Tensor) -> Tensor:
    """`result`, which has the elements of `x` in the same order."""
    if x.bounds is None:
        return result
    if x.ramp and x.shape and result.shape and (span := product(x.shape[x.ramp[0] :])) is not None:
        for axis in range(-len(result.shape), 0):
            if result.shape[axis] == x.shape[x.ramp[0]] and product(result.shape[axis:]) == span:
                return result._replace(bounds=x.bounds, ramp=(axis, x.ramp[1]))
    return result._replace(bounds=x.bounds)


def unfollowed(x: Tensor, length: Dim) -> Tensor:
    """`x` with elements that count along an axis of this length, by steps that give no bounds."""
    return x.plain()._replace(positional=is_proving() and not isinstance(length, int))


def is_positional(x: Tensor) -> bool:
    """Whether the elements grow with a free dim, be they followed or not."""
    return x.positional or any(isinstance(end, Expr) for end in x.bounds or ())


def element_at(x: Tensor, index: Dim) -> Dim:
    """The element at an index, of at least 0, on the axis that counts."""
    return add(x.bounds[0], mul(x.ramp[1], index)) if x.bounds and x.ramp else None
