"""Operators that keep the elements and change their arrangement.

The tensor is the node's input `input`. Its operand (a target, axes, repeats) is held by `source`.
"""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.shapes.checks import blank, limit_rank, normalise_axes
from shapelens.shapes.dims import (
    Dim,
    add,
    differ,
    floordiv,
    is_known,
    less,
    minimum,
    mul,
    product,
    show,
    sub,
    symbol,
    total,
)
from shapelens.shapes.failure import OP, Failure, Operand, Side, at, operand, refused
from shapelens.shapes.layout import sized
from shapelens.shapes.positions import regrouped, repeated
from shapelens.shapes.requirements import (
    Comparison,
    below,
    element_count,
    indivisible,
    may_fall_below,
    require,
    unequal,
)
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.values import offsets, small_shape, strides_of, take, with_value


def _viewed(x: Tensor, shape: Shape) -> Tensor:
    """The same elements in another shape. What the axes meant is lost unless they stay as they are."""
    result = regrouped(x, Tensor(x.dtype, shape, x.layout if shape == x.shape else None))
    return result if x.value is None else with_value(result, x.value)


def _named(shape: Shape, prefix: str) -> Shape:
    """Gives unknown dims names for the length of one calculation, so that they can cancel."""
    return tuple([symbol(f"\0{prefix}{i}", True) if dim is None else dim for i, dim in enumerate(shape)])


def reshape(
    x: Tensor,
    target: Shape | None,
    *,
    zero_copies: bool = False,
    input: int = 0,
    source: Operand | None = None,
) -> Tensor:
    """One dim of `target` may be -1. With `zero_copies`, a 0 stands for the input's dim at that position."""
    if target is None:
        return Tensor(x.dtype)
    limit_rank(len(target), source=source)
    if target.count(-1) > 1 or any(less(dim, -1) for dim in target):
        message = f"{OP} needs dims of at least 0 and at most one -1, but the shape is {show_shape(target)}"
        raise refused(message, source)
    copied = [i for i, dim in enumerate(target) if dim == 0] if zero_copies else []
    shape = [x.dim(i) if i in copied else None if dim == -1 else dim for i, dim in enumerate(target)]
    if x.shape is None:
        return Tensor(x.dtype, tuple(shape))
    if copied and copied[-1] >= len(x.shape):
        found = f"{operand(input)} has rank {len(x.shape)}"
        raise refused(f"{OP} needs an axis {copied[-1]} for the 0 to copy, but {found}", source)
    for i, dim in enumerate(shape if zero_copies else ()):
        if i in copied or not may_fall_below(dim, 1):
            continue
        if i >= len(x.shape):
            require(Comparison(">=", dim, 1))  # a 0 has nothing to copy
        else:
            shape[i] = add(dim, mul(x.shape[i], sub(1, minimum(dim, 1))))  # where it comes to 0, it copies
    have = _named(x.shape, "in")
    open_axes = [i for i, dim in enumerate(shape) if dim is None and i not in copied]
    count = element_count(have)
    fixed = product([have[i] if i in copied else dim for i, dim in enumerate(shape) if i not in open_axes])
    if not open_axes or fixed == 0:
        wrong = not (open_axes and zero_copies and None in target) and unequal(count, fixed)
    else:
        wrong = indivisible(count, fixed)
    if wrong:
        needed = f"a multiple of {show(fixed)}" if open_axes and fixed != 0 else show(fixed)
        found = f"{operand(input)} has {show(count)}: {show_shape(x.shape)}"
        raise Failure(
            "shape-mismatch",
            f"{OP} needs {needed} elements for {show_shape(target)}, but {found}",
            **at(input if source is None else source),
            sides=[Side(input)],
            likely=[Tensor(x.dtype, tuple(shape))],
            certain=[Tensor(x.dtype, (None,) * len(shape))],
        )
    if len(open_axes) == 1:
        rest = floordiv(count, fixed)
        shape[open_axes[0]] = rest if is_known(rest) or None not in x.shape else None
    return _viewed(x, tuple(shape))


def flatten(x: Tensor, start: int = 0, stop: int | None = None) -> Tensor:
    """Makes one axis of `shape[start:stop]`; an empty run inserts a 1."""
    if x.shape is None:
        return Tensor(x.dtype)
    start, stop, _ = slice(start, stop).indices(len(x.shape))
    return _viewed(x, (*x.shape[:start], product(x.shape[start:stop]), *x.shape[max(start, stop) :]))


def to_matrix(x: Tensor, axis: int = 1) -> Tensor:
    """Rows from the axes before `axis`, columns from the others."""
    if x.shape is None:
        return Tensor(x.dtype, (1 if axis == 0 else None, None))
    rank = len(x.shape)
    if not -rank <= axis <= rank:
        raise refused(f"{OP} needs an axis from {-rank} to {rank}, but it is {axis}", "axis")
    return _viewed(x, (product(x.shape[:axis]), product(x.shape[axis:])))


def squeeze(x: Tensor, axes: Sequence[int] | None = None, *, source: Operand | None = None) -> Tensor:
    """Drops `axes`, or with None every dim of 1; then a dim that may be 1 leaves the rank unknown."""
    if x.shape is None:
        return Tensor(x.dtype)
    if axes is None:
        if not all(dim == 1 or differ(dim, 1) for dim in x.shape):
            return Tensor(x.dtype)
        return _viewed(x, tuple([dim for dim in x.shape if dim != 1]))
    gone = normalise_axes(axes, len(x.shape), unique=False, source=source)
    shape = tuple([dim for axis, dim in enumerate(x.shape) if axis not in gone])
    for axis in gone:
        if unequal(x.shape[axis], 1):
            message = f"{OP} needs {sized(x, axis, '1')}, but {operand(0)} has {show(x.shape[axis])}"
            likely = [Tensor(x.dtype, shape)]
            raise Failure("shape-mismatch", message, input=0, sides=[Side(0, axis)], likely=likely)
    return _viewed(x, shape)


def unsqueeze(x: Tensor, axes: Sequence[int], *, source: Operand | None = None) -> Tensor:
    """Inserts dims of 1 at `axes`, which count in the output."""
    if x.shape is None:
        return Tensor(x.dtype)
    rank = len(x.shape) + len(axes)
    limit_rank(rank, source=source)
    new = normalise_axes(axes, rank, source=source)
    old = iter(x.shape)
    return _viewed(x, tuple([1 if axis in new else next(old) for axis in range(rank)]))


def _one_an_axis(x: Tensor, count: int, what: str, input: int, source: Operand | None) -> Shape:
    """The dims of `x`, whose rank must be the length of an operand."""
    limit_rank(count, source=source)
    if x.shape is None:
        return (None,) * count
    if len(x.shape) != count:
        message = f"{OP} needs {what} for each of the {len(x.shape)} axes of {operand(input)}, but has {count}"
        marked = input if source is None else source
        raise Failure("rank-mismatch", message, **at(marked), sides=[Side(input)])
    return x.shape


def transpose(
    x: Tensor,
    perm: Sequence[int] | None = None,
    *,
    input: int = 0,
    source: Operand | None = None,
) -> Tensor:
    """Output axis i is input axis `perm[i]`. None reverses the axes."""
    if perm is None:
        if x.shape is None:
            return Tensor(x.dtype)
        perm = range(len(x.shape))[::-1]
    dims = _one_an_axis(x, len(perm), "a position", input, source)
    order = normalise_axes(perm, len(dims), source=source)
    layout = "".join([x.layout[axis] for axis in order]) if x.layout and len(x.layout) == len(dims) else None
    ramp = x.ramp and (order.index(x.ramp[0] + len(dims)) - len(dims), x.ramp[1]) if x.shape else None
    result = Tensor(x.dtype, tuple([dims[axis] for axis in order]), layout, bounds=x.bounds, ramp=ramp)
    shape = None if x.value is None else small_shape(dims)
    if x.value is None or shape is None:
        return result
    strides = strides_of(shape)
    places = offsets((range(shape[axis]) for axis in order), (strides[axis] for axis in order))
    return with_value(result, [x.value[at] for at in places])


def tile(x: Tensor, repeats: Shape | None, *, input: int = 0, source: Operand | None = None) -> Tensor:
    if repeats is None:
        return blank(x, range(x.rank or 0))
    dims = _one_an_axis(x, len(repeats), "a count", input, source)
    if any(below(count, 0) for count in repeats):
        raise refused(f"{OP} needs counts of at least 0, but they are {show_shape(repeats)}", source)
    result = x.with_shape(tuple(map(mul, dims, repeats)))
    old, new = small_shape(dims), small_shape(result.shape)
    if old is None or new is None or x.bounds:
        return repeated(x, result)
    return take(x, ([i % size for i in range(length)] for size, length in zip(old, new, strict=True)), result)


def pad(
    x: Tensor,
    pads: Sequence[tuple[Dim, Dim]] | None,
    *,
    negative: bool = True,
    input: int = 0,
    source: Operand | None = None,
) -> Tensor:
    """Adds (begin, end) to each axis. A pad below 0 crops, if `negative` allows it."""
    if pads is None:
        return blank(x, range(x.rank or 0))
    dims = _one_an_axis(x, len(pads), "a pair of pads", input, source)
    for amount in () if negative else (amount for pair in pads for amount in pair):
        if below(amount, 0):
            raise refused(f"{OP} needs pads of at least 0, but one is {show(amount)}", source)
    shape = tuple([total((dim, *pair)) for dim, pair in zip(dims, pads, strict=True)])
    bad = [axis for axis, dim in enumerate(shape) if below(dim, 0)]
    if bad:
        found = (
            f"{operand(input)} has {sized(x, bad[0], show(dims[bad[0]]))} and its pads are {show_shape(pads[bad[0]])}"
        )
        likely = [blank(x.with_shape(shape), bad)]
        raise Failure(
            "shape-mismatch",
            f"{OP} needs to leave a size of at least 0, but {found}",
            **at(input if source is None else source),
            sides=[Side(input, axis) for axis in bad],
            likely=likely,
            certain=likely,
        )
    return x.with_shape(shape)
