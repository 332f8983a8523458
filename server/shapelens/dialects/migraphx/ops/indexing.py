"""Gathers, scatters and other operators on indices."""

from __future__ import annotations

from shapelens.dialects.migraphx.agreement import require_standard
from shapelens.dialects.migraphx.dtypes import TUPLE
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import (
    ANY_SIZE,
    Range,
    between,
    dynamic,
    is_dynamic,
    is_static,
    show_size,
    show_sizes,
    sizes_of,
    unequal_sizes,
)
from shapelens.dialects.migraphx.strides import fresh, is_scalar, like, repacked, scalar, standard
from shapelens.graph.arguments import Undecided
from shapelens.shapes.checks import require_rank
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.tensor import Tensor

_REDUCTIONS = ("none", "add", "mul", "min", "max")


@rule("gather")
def gather(op: Instruction) -> Tensor:
    """Indices whose strides are all 0 count as a scalar: whatever their lens, or from release 2.16 only with one."""
    x, picks = op.take(2)
    axis, old = op.axis(x.rank), sizes_of(x)
    if not (is_dynamic(picks) or is_static(picks)):
        return Tensor(x.dtype)
    picked = fresh(x.dtype, old[:axis] + sizes_of(picks) + old[axis + 1 :], x, picks)
    if not is_scalar(picks):
        return picked
    sizes = old[:axis] + old[axis + 1 :]
    dropped = fresh(x.dtype, sizes, x) if sizes or is_dynamic(x) else scalar(x.dtype)
    return dropped if picks.shape == (1,) else op.either(dropped, picked)


def _depth(op: Instruction, room: int) -> int:
    """The number of coordinates in each index, which must fit in `room` axes."""
    picks = require_rank(op.inputs[1], min=1, input=1)
    depth, sides = sizes_of(picks)[-1], [Side(1, (picks.rank or 0) - 1)]
    if isinstance(depth, Range):
        message = f"{OP} needs a fixed last dim in its indices, but {operand(1)} has {show_size(depth)}"
        raise Failure("invalid-input", message, input=1, sides=sides)
    if not isinstance(depth, int):
        raise Undecided
    if depth > room:
        message = f"{OP} needs indices of at most {room} coordinates into {operand(0)}, but {operand(1)} has {depth}"
        raise Failure("rank-mismatch", message, input=1, sides=[Side(0), *sides])
    return depth


@rule("gathernd")
def gathernd(op: Instruction) -> Tensor:
    x, picks = map(sizes_of, op.take(2))
    batch = op.integer("batch_dims", least=0)
    if batch >= min(len(x), len(picks)):
        raise op.invalid("batch_dims", f"a value below the ranks of both inputs, {len(x)} and {len(picks)},")
    sizes = picks[:-1] + x[batch + _depth(op, len(x) - batch) :]
    return fresh(op.inputs[0].dtype, sizes or (1,), *op.inputs)


@rule(*(f"scatter_{name}" for name in _REDUCTIONS))
def scatter(op: Instruction) -> Tensor:
    x = op.take_static(3)[0]
    op.axis(x.rank)
    return like(x)


@rule(*(f"scatternd_{name}" for name in _REDUCTIONS))
def scatternd(op: Instruction) -> Tensor:
    x, picks, updates = map(sizes_of, op.take(3))
    needed, result = picks[:-1] + x[_depth(op, len(x)) :], repacked(op.inputs[0])
    if len(needed) != len(updates) or any(map(unequal_sizes, needed, updates)):
        message = f"{OP} needs updates of {show_sizes(needed)}, but {operand(2)} is {show_sizes(updates)}"
        raise Failure("shape-mismatch", message, input=2, sides=[Side(2)], likely=[result], certain=[result])
    return result


@rule("onehot")
def onehot(op: Instruction) -> Tensor:
    """Without the attribute, the depth is a second input. The last input holds the values for off and on."""
    picks, *_, values = op.take(2 if op.has("depth") else 3)
    op.require_static(*range(1, len(op.inputs)))
    old = sizes_of(picks)
    axis = op.axis(len(old) + 1)
    if not op.has("depth"):
        return dynamic(values.dtype, (*old[:axis], ANY_SIZE, *old[axis:]))
    return fresh(values.dtype, (*old[:axis], op.integer("depth", least=0), *old[axis:]), picks)


@rule("nonzero")
def nonzero(op: Instruction) -> Tensor:
    (x,) = op.take_static(1)
    require_standard(op.inputs)
    return standard("int64", (x.rank, x.size))


@rule("unique")
def unique(op: Instruction) -> Tensor:
    (x,) = op.take_static(1)
    if op.has("axis") and op.axis(x.rank) != 0:
        raise op.invalid("axis", "the first axis")
    lens = x.shape or () if op.has("axis") else (x.size,)
    count = between(1, lens[0])
    return Tensor(TUPLE, inner=(dynamic(x.dtype, (count, *lens[1:])), *[dynamic("int64", [count])] * 3))
