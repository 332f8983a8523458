"""Operators that give the same elements other dims, or put more around them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from shapelens.dialects.migraphx.agreement import same_kind, same_lens, same_rank
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import (
    UNBOUNDED,
    Range,
    between,
    dynamic,
    high,
    is_dynamic,
    lift,
    low,
    show_size,
    show_sizes,
    sizes_of,
)
from shapelens.dialects.migraphx.strides import arranged, common_order, fresh, is_standard, like, standard
from shapelens.dialects.migraphx.tensors import show
from shapelens.graph.uses import PadUse
from shapelens.shapes import joins
from shapelens.shapes import reshape as reshaping
from shapelens.shapes.checks import limit_rank, same_dtype
from shapelens.shapes.dims import floordiv, product, total
from shapelens.shapes.failure import OP, Failure, operand
from shapelens.shapes.requirements import unequal, unstated
from shapelens.shapes.tensor import Tensor, show_shape


def _target(op: Instruction) -> tuple[int, ...]:
    op.dims("dims", "reshape")
    dims = op.integers("dims", least=-1)
    limit_rank(len(dims), source="dims")
    if dims.count(-1) > 1:
        raise op.invalid("dims", "at most one -1")
    return dims


def _reshaped(op: Instruction, x: Tensor) -> Tensor:
    dims = _target(op)
    if not dims and x.shape:
        raise op.invalid("dims", "at least one dim")
    return standard(x.dtype, reshaping.reshape(x, dims, zero_copies=True, source="dims").shape or ())


@rule("reshape")
def reshape(op: Instruction) -> Tensor:
    x, *buffer = op.take(1, 2)
    dims = _target(op)
    if buffer:
        return buffer[0]
    if is_dynamic(x):
        return _reshaped_ranges(op, x, dims)
    result = _reshaped(op, x)
    # Release 2.16 keeps what it can of another layout.
    return result if is_standard(x) else op.either(result, arranged(x.dtype, result.shape or (), None))


def _reshaped_ranges(op: Instruction, x: Tensor, dims: Sequence[int]) -> Tensor:
    """The number of elements is checked only at run time."""
    old = sizes_of(x)
    if 0 in dims[len(old) :]:
        raise op.invalid("dims", f"no 0 beyond the {len(old)} axes of {operand(0)}")
    sizes = [old[axis] if dim == 0 else abs(dim) for axis, dim in enumerate(dims)]
    if -1 in dims:
        have, rest = lift(product, old), lift(product, sizes)
        least = 0 if low(rest) == 0 else floordiv(low(have), low(rest))
        most = UNBOUNDED if high(rest) == UNBOUNDED else floordiv(high(have), high(rest))
        sizes[dims.index(-1)] = between(least, most)
    return dynamic(x.dtype, sizes)


@rule("reshape_lazy")
def reshape_lazy(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    if is_dynamic(x):
        return _lazy_ranges(op, x, _target(op))
    result = _reshaped(op, x)
    if is_standard(x):
        return result
    old, steps, new = ([n for n in dims or () if isinstance(n, int)] for dims in (x.shape, x.strides, result.shape))
    if not (len(old) == len(steps) == x.rank and len(new) == result.rank and all(old)):
        unstated(*x.shape or (), *x.strides or (), *result.shape or ())
        return arranged(x.dtype, result.shape or (), None)
    strides = _view_strides(old, steps, new)
    if strides is None:
        message = f"{OP} needs a copy to make {show_shape(result.shape)} of {operand(0)}, {show(x)}; use reshape"
        raise Failure("invalid-input", message, input=0, likely=[result], certain=[result.with_shape(result.shape)])
    return result._replace(strides=tuple(strides))


def _run(lens: Sequence[int], goal: int) -> Sequence[int]:
    """The leading lens whose product is `goal`, if there are several."""
    size = 1
    for count, length in enumerate(lens, 1):
        size *= length
        if size >= goal:
            return lens[:count] if size == goal and count > 1 else ()
    return ()


def _is_mergeable(lens: Sequence[int], strides: Sequence[int]) -> bool:
    """Whether one stride can walk over these neighbouring axes."""
    size, inner = lens[-1], strides[-1]
    for length, stride in zip(lens[-2::-1], strides[-2::-1], strict=True):
        if inner == 0 or length > 1:
            if stride != inner * size:
                return False
        elif stride < inner or stride % inner:
            return False
        size *= length
    return True


def _view_strides(old: Sequence[int], steps: Sequence[int], new: Sequence[int]) -> list[int] | None:
    """Strides that show the old memory in the new lens, where each axis is kept, merged with others or split."""
    strides: list[int] = []
    axis = 0
    while axis < len(old) and len(strides) < len(new):
        length = new[len(strides)]
        if length > old[axis]:
            merged = _run(old[axis:], length)
            if not merged or not _is_mergeable(merged, steps[axis : axis + len(merged)]):
                return None
            axis += len(merged) - 1
        if length >= old[axis]:
            strides.append(steps[axis])
        elif parts := _run(new[axis:], old[axis]):  # MIGraphX looks for them at the old axis's position
            strides += [steps[axis] * math.prod(parts[i + 1 :]) for i in range(len(parts))]
        else:
            return None
        axis += 1
    if not 0 < len(strides) <= len(new) or any(length != 1 for length in new[len(strides) :]):
        return None
    return strides + strides[-1:] * (len(new) - len(strides))


def _lazy_ranges(op: Instruction, x: Tensor, dims: Sequence[int]) -> Tensor:
    """One axis is a range, and keeps its place."""
    old = sizes_of(x)
    ranged = [axis for axis, size in enumerate(old) if isinstance(size, Range)]
    if len(ranged) != 1:
        raise op.unsupported(f"{OP} needs exactly one range, but {operand(0)} is {show_sizes(old)}", 0)
    (axis,) = ranged
    if axis >= len(dims) or dims[axis] > 0:
        raise op.invalid("dims", f"0 or -1 at the range on axis {axis}")
    have, want = (product(low(n) for i, n in enumerate(sizes) if i != axis) for sizes in (old, dims[: len(old)]))
    if unequal(have, want):
        raise op.invalid("dims", f"{show_size(have)} elements beside the range")
    return dynamic(x.dtype, [old[i] if i == axis else dim for i, dim in enumerate(dims)])


@rule("flatten")
def flatten(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    op.number("axis", "axis")
    sizes, axis = sizes_of(x), op.integer("axis")
    if abs(axis) > len(sizes):
        raise op.invalid("axis", f"a value from {-len(sizes)} to {len(sizes)}")
    return fresh(x.dtype, [lift(product, sizes[:axis]), lift(product, sizes[axis:])], x)


@rule("concat")
def concat(op: Instruction) -> Tensor:
    inputs = op.take(at_least=1)
    axis = op.axis(inputs[0].rank)
    same_rank(inputs)
    dtype = same_dtype(inputs)
    same_kind(op)
    if not any(map(is_dynamic, inputs)):
        return arranged(dtype, joins.concat(inputs, axis).shape or (), common_order(inputs))
    same_lens(inputs, skip=axis)
    sizes = list(sizes_of(inputs[0]))
    sizes[axis] = lift(total, [sizes_of(x)[axis] for x in inputs])
    return dynamic(dtype, sizes)


@rule("pad")
def pad(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    old, pads = sizes_of(x), op.integers("pads")
    half, rank = len(pads) // 2, len(old)
    if rank:
        begins, ends = ((side + (0,) * rank)[:rank] for side in (pads[:half], pads[half:]))
        op.note(PadUse(tuple(zip(begins, ends, strict=True)), "pads"))
    if len(pads) < 2 * len(old):
        raise op.invalid("pads", f"a begin and an end for each of the {len(old)} axes of {operand(0)}")
    if len(pads) > 2 * len(old):
        message = f"{OP} reads only {2 * len(old)} of its {len(pads)} pads, as {operand(0)} has rank {len(old)}"
        op.warn(Failure("invalid-attribute", message, attribute="pads"))
    amounts = list(zip(pads[: len(old)], pads[len(old) :], strict=False))
    if not is_dynamic(x):
        return like(x, reshaping.pad(x, amounts, source="pads").shape)
    return like(x, [lift(total, (size, *pair)) if any(pair) else size for size, pair in zip(old, amounts, strict=True)])


@rule("fixed_pad")
def fixed_pad(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    return standard(x.dtype, map(high, sizes_of(x))) if is_dynamic(x) else x
