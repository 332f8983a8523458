"""Operators that keep their input's memory, and so its strides."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.migraphx.agreement import require_standard, same_lens
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import (
    Range,
    between,
    cannot_meet,
    dynamic,
    high,
    is_dynamic,
    low,
    show_size,
    sizes_of,
)
from shapelens.dialects.migraphx.strides import is_scalar, scalar, standard, strides_of
from shapelens.shapes.checks import limit_rank, normalise_axes, require_dim, require_rank
from shapelens.shapes.dims import Dim, ceildiv, differ, floordiv, less, mul, sub
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import indivisible, may_fall_below
from shapelens.shapes.slicing import slice_size
from shapelens.shapes.tensor import Tensor


def _picked(x: Tensor, axes: Sequence[int]) -> Tensor:
    """A view of these axes of `x`, in this order."""
    sizes, strides = sizes_of(x), strides_of(x)
    if is_dynamic(x):
        return dynamic(x.dtype, [sizes[axis] for axis in axes])
    return Tensor(x.dtype, tuple([x.dim(axis) for axis in axes]), strides=tuple([strides[axis] for axis in axes]))


def _narrowed(x: Tensor, lens: dict[int, Dim]) -> Tensor:
    sizes = [lens.get(axis, size) for axis, size in enumerate(sizes_of(x))]
    return dynamic(x.dtype, sizes) if is_dynamic(x) else x._replace(shape=tuple(map(low, sizes)))


@rule("transpose")
def transpose(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    op.dims("permutation", "order")
    return _picked(x, op.permutation(x))


@rule("squeeze")
def squeeze(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    axes, sizes = op.axes(x), sizes_of(x)
    for axis in axes:
        if cannot_meet(sizes[axis], 1):
            message = f"{OP} needs a size of 1 on axis {axis}, but {operand(0)} has {show_size(sizes[axis])}"
            raise Failure("shape-mismatch", message, input=0, sides=[Side(0, axis)])
    if not axes and not all(size == 1 or isinstance(size, Range) or differ(size, 1) for size in sizes):
        return Tensor(x.dtype)
    kept = [axis for axis, size in enumerate(sizes) if (axis not in axes if axes else size != 1)]
    return _picked(x, kept) if kept or is_dynamic(x) else scalar(x.dtype)


@rule("unsqueeze")
def unsqueeze(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    rank = (x.rank or 0) + len(op.integers("axes"))
    limit_rank(rank, source="axes")
    axes, steps = normalise_axes(op.integers("axes"), rank, source="axes"), op.integers("steps", least=1)
    if steps:
        op.require_static(0)
    if is_dynamic(x):
        old = iter(sizes_of(x))
        return dynamic(x.dtype, [1 if axis in axes else next(old) for axis in range(rank)])
    if x.shape == (1,) and strides_of(x)[0] in (0, None):
        return standard(x.dtype, x.shape) if is_scalar(x) else Tensor(x.dtype)  # a scalar becomes a vector, no more
    if len(steps) > len(axes):
        raise op.invalid("steps", f"at most {len(axes)} values")
    return _unsqueezed(op, x, rank, dict.fromkeys(axes, 1) | dict(zip(axes, steps, strict=False)))


def _unsqueezed(op: Instruction, x: Tensor, rank: int, steps: dict[int, int]) -> Tensor:
    """Each new axis takes its step as a factor out of the old axis that follows it."""
    rest = list(zip(x.shape or (), strides_of(x), strict=True))[::-1]
    axes: list[tuple[Dim, Dim]] = []
    for axis in range(rank):
        step = steps.get(axis)
        if step is None:
            axes.append(rest.pop())
        elif is_scalar(x) or not rest:
            if step != 1:
                raise op.invalid("steps", "1, on a scalar or after the last axis,")
            axes.append((1, 1))
        else:
            length, stride = rest.pop()
            if indivisible(length, step):
                raise op.invalid("steps", f"values that divide the following dim, {show_size(length)},")
            rest.append((floordiv(length, step), stride))
            axes.append((step, mul(*rest[-1])))
    return Tensor(x.dtype, tuple([length for length, _ in axes]), strides=tuple([stride for _, stride in axes]))


@rule("slice")
def slice_(op: Instruction) -> Tensor:
    x, *bounds = op.take(1, 2, 3, 4)
    given = {name: numbers for name in ("starts", "ends", "axes") if (numbers := op.integers(name))}
    axes = op.axes(x)
    if len(bounds) < 3 and len(given) + len(bounds) != 3:
        found = f"{len(given)} are attributes and {len(bounds)} are inputs"
        raise Failure("invalid-attribute", f"{OP} needs starts, ends and axes once each, but {found}")
    if bounds:
        return _open_slice(op, axes if len(bounds) < 3 else (), given)
    for name in ("starts", "ends"):
        if len(given[name]) < len(axes):
            raise op.invalid(name, f"one value for each of the {len(axes)} axes")
    cuts = zip(axes, given["starts"], given["ends"], strict=False)
    return _narrowed(x, {axis: _length(op, axis, start, end) for axis, start, end in cuts})


def _length(op: Instruction, axis: int, start: int, end: int) -> Dim:
    size = sizes_of(op.inputs[0])[axis]
    if isinstance(size, Range):
        raise op.unsupported(f"{OP} needs a fixed size on axis {axis}, but {operand(0)} has {show_size(size)}", 0)
    if less(0, slice_size(size, end, start)):
        message = f"{OP} ends at {end}, before its start at {start}, so its length wraps around"
        op.warn(Failure("invalid-attribute", message, attribute="ends"))
        return None
    return None if may_fall_below(sub(0, slice_size(size, end, start)), 0) else slice_size(size, start, end)


def _open_slice(op: Instruction, axes: Sequence[int], given: dict[str, tuple[int, ...]]) -> Tensor:
    """With bounds that come at run time, any axis that may be sliced may come out empty."""
    x, first = op.inputs[:2]
    op.require_static(*range(1, len(op.inputs)))
    require_rank(first, 1, input=1)
    same_lens(op.inputs, 1)
    if len(op.inputs) < 4:
        require_dim(first, 0, len(axes or next(iter(given.values()))), input=1)
    sizes = enumerate(sizes_of(x))
    return dynamic(x.dtype, [between(0, high(size)) if axis in axes or not axes else size for axis, size in sizes])


@rule("step")
def step(op: Instruction) -> Tensor:
    (x,) = op.take_static(1)
    axes, steps = op.axes(x), op.integers("steps", least=1)
    if len(steps) != len(axes):
        raise op.invalid("steps", f"one value for each of the {len(axes)} axes")
    lens, strides = list(x.shape or ()), list(strides_of(x))
    for axis, amount in zip(axes, steps, strict=True):
        lens[axis], strides[axis] = ceildiv(x.dim(axis), amount), mul(strides[axis], amount)
    return Tensor(x.dtype, tuple(lens), strides=tuple(strides))


@rule("scan_slice")
def scan_slice(op: Instruction) -> Tensor:
    x, _ = op.take_static(2)
    return _narrowed(x, {op.axis(x.rank): 1})


@rule("as_shape")
def as_shape(op: Instruction) -> Tensor:
    op.take_static(1)
    require_standard(op.inputs)
    return op.shape("shape")
