"""Views that repeat elements through strides of 0. No other operator broadcasts."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.migraphx.agreement import same_size
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import (
    Size,
    Sizes,
    disjoint,
    dynamic,
    intersection,
    is_dynamic,
    low,
    open_shape,
    show_size,
    show_sizes,
    sizes_of,
)
from shapelens.dialects.migraphx.strides import scalar, strides_of
from shapelens.shapes import broadcast as broadcasting
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import differ, maximum
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import below, unstated
from shapelens.shapes.tensor import Shape, Tensor, show_shape


def _stretched(x: Tensor, lens: Shape) -> Tensor:
    """`x` lined up with the end of `lens`."""
    own = x.shape or ()
    lead = len(lens) - len(own)
    strides = [
        stride if length == goal else 0 if length == 1 else None
        for length, goal, stride in zip(own, lens[lead:], strides_of(x), strict=True)
    ]
    return Tensor(x.dtype, lens, strides=(*[0] * lead, *strides))


def _placed(x: Tensor, lens: Shape, axis: int) -> Tensor:
    """`x` lined up with `lens` from `axis` on."""
    strides = (*[0] * axis, *strides_of(x))
    return Tensor(x.dtype, lens, strides=strides + (0,) * (len(lens) - len(strides)))


def _is_symbolic(op: Instruction) -> bool:
    """From release 2.16 a single input may be given symbolic sizes, which are taken on trust."""
    return len(op.inputs) == 1 and not op.lens("out_lens") and bool(op.sizes("out_dyn_dims"))


@rule("broadcast")
def broadcast(op: Instruction) -> Tensor:
    x, *others = op.take(1, 2)
    if _is_symbolic(op):
        return Tensor(x.dtype)
    op.require_static(0)
    op.number("axis", "axis")
    axis = op.integer("axis", least=0)
    sizes = sizes_of(others[0]) if others else op.lens("out_lens")
    if others:
        require_rank(x, 1)
    if axis >= len(sizes) or axis + (x.rank or 0) > len(sizes):
        found = f"{operand(0)} has rank {x.rank} and the axis is {axis}"
        raise Failure("rank-mismatch", f"{OP} needs room in {show_sizes(sizes)}, but {found}", attribute="axis")
    if others:
        same_size(op.inputs, Side(0, 0), Side(1, axis), "sizes")
        return others[0] if is_dynamic(others[0]) else _placed(x, others[0].shape or (), axis)
    lens = op.lens("out_lens")
    result, part = _placed(x, lens, axis), lens[axis : axis + (x.rank or 0)]
    if unequal_shapes(x.shape, part):
        needed = f"{show_shape(part)} to fill {show_shape(lens)} from axis {axis}"
        sides = [Side(0, i) for i, length in enumerate(part) if differ(x.dim(i), length)]
        message = f"{OP} needs {needed}, but {operand(0)} is {show_shape(x.shape)}"
        raise Failure("shape-mismatch", message, input=0, sides=sides, likely=[result])
    if below(result.size, x.size):
        raise op.invalid("out_lens", f"at least the elements of {operand(0)}")
    return result


def _common(inputs: Sequence[Tensor], keep: int = 0) -> Sizes:
    """The sizes that all broadcast to, apart from the last `keep` axes of each."""
    parts = [sizes_of(x)[: (x.rank or 0) - keep] for x in inputs]
    if not any(map(is_dynamic, inputs)):
        return broadcasting.broadcast([Tensor(None, tuple(map(low, part))) for part in parts]).shape or ()
    result: list[Size] = [1] * max(map(len, parts))
    for index, part in enumerate(parts):
        for axis, size in enumerate(part, -len(part)):
            if result[axis] == 1:
                result[axis] = size
            elif size != 1:
                unstated(low(result[axis]), low(size))  # either may turn out to be 1
                if disjoint(result[axis], size):
                    found = f"{operand(index)} has {show_size(size)} against {show_size(result[axis])}"
                    message = f"{OP} needs ranges that overlap or are 1, but {found}"
                    raise Failure("shape-mismatch", message, input=index, sides=[Side(index, axis % len(part))])
                result[axis] = result[axis] if size == result[axis] else intersection(result[axis], size)
    return tuple(result)


def _spread(op: Instruction, sizes: Sizes) -> Tensor:
    x = op.inputs[0]
    return dynamic(x.dtype, sizes) if any(map(is_dynamic, op.inputs)) else _stretched(x, tuple(map(low, sizes)))


@rule("multibroadcast")
def multibroadcast(op: Instruction) -> Tensor:
    x, *others = op.take(at_least=1)
    require_rank(x, min=1)
    if others:
        stated = op.sizes("out_dyn_dims") if any(map(is_dynamic, op.inputs)) else ()
        return _spread(op, stated or _common(op.inputs))
    if _is_symbolic(op):
        return Tensor(x.dtype)
    op.require_static(0)
    lens = op.lens("out_lens")
    broadcasting.broadcast_to(x, lens)
    return _stretched(x, lens)


@rule("broadcast_for_dot")
def broadcast_for_dot(op: Instruction) -> Tensor:
    for index, x in enumerate(op.take(2)):
        require_rank(x, min=2, input=index)
    return _spread(op, _common(op.inputs, keep=2) + sizes_of(op.inputs[0])[-2:])


@rule("broadcast_with_dims")
def broadcast_with_dims(op: Instruction) -> Tensor:
    x, lens = op.take(2)
    op.require_static(1)
    return open_shape(x.dtype, maximum(x.rank, require_rank(lens, min=1, input=1).dim(0)))


@rule("scalar")
def repeat_scalar(op: Instruction) -> Tensor:
    (x,) = op.take_static(1)
    require_dim(require_rank(x, 1), 0, 1)
    return scalar(x.dtype, op.lens("scalar_bcst_dims"))
