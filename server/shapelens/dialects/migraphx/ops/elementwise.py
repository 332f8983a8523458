"""Operators that keep their input's lens. What differs is the layout of the result."""

from __future__ import annotations

from shapelens.dialects.migraphx.agreement import require_type, same_kind, same_lens
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import is_dynamic, sizes_of
from shapelens.dialects.migraphx.strides import (
    arranged,
    common_order,
    fresh,
    is_broadcast,
    is_packed,
    is_scalar,
    like,
    repacked,
    standard,
)
from shapelens.shapes.checks import same_dtype
from shapelens.shapes.dims import differ, merge
from shapelens.shapes.dtypes import INTEGER_BITS, item_bits
from shapelens.shapes.failure import OP, Failure, operand
from shapelens.shapes.requirements import Comparison, require
from shapelens.shapes.tensor import Tensor

_UNARY = (
    "abs acos acosh asin asinh atan atanh ceil cos cosh elu erf exp floor leaky_relu log log2 nearbyint neg not recip "
    "relu round rsqrt sigmoid sign sin sinh sqrt tan tanh"
)
_BINARY = "add sub mul div pow mod fmod min max prelu sqdiff logical_and logical_or logical_xor equal greater less"


def _mapped(x: Tensor) -> Tensor:
    return x if is_scalar(x) else repacked(x)


@rule(*_UNARY.split())
def unary(op: Instruction) -> Tensor:
    return _mapped(*op.take(1))


@rule("isinf", "isnan")
def predicate(op: Instruction) -> Tensor:
    return _mapped(*op.take(1))._replace(dtype="bool")


def _prevailing(a: Tensor, b: Tensor, otherwise: Tensor) -> Tensor:
    """The layout of the result of two inputs: that of the only one that is packed, or else not broadcast."""
    if is_dynamic(a):
        return a
    lens = tuple(map(merge, a.shape or (), b.shape or ()))
    packed = is_packed(a), is_packed(b)
    if None in packed:
        return arranged(a.dtype, lens, None)
    if packed[0] != packed[1] or (packed[0] and a.strides == b.strides):
        return (a if packed[0] else b)._replace(shape=lens)
    if is_broadcast(a) != is_broadcast(b):
        return like(b if is_broadcast(a) else a, lens)
    return otherwise


def _combined(op: Instruction) -> Tensor:
    a, b = op.take(2)
    same_dtype(op.inputs, likely=[a.with_shape(a.shape)])
    same_lens(op.inputs)
    same_kind(op)
    return _prevailing(a, b, arranged(a.dtype, a.shape or (), common_order(op.inputs)))


@rule(*_BINARY.split())
def binary(op: Instruction) -> Tensor:
    return _combined(op)


@rule("bitwise_and")
def bitwise_and(op: Instruction) -> Tensor:
    result = _combined(op)
    require_type(result, ("bool", *INTEGER_BITS), "an integer type")
    return result


@rule("where")
def where(op: Instruction) -> Tensor:
    condition, a, b = op.take(3)
    is_full = is_dynamic(condition) or differ(condition.size, 1)
    same_lens(op.inputs, 0 if is_full else 1)
    if not is_full:
        single = Comparison("==", condition.size, 1)
        if condition.rank != a.rank:
            require(single)
        for dims in zip(condition.shape or (), a.shape or (), strict=False):
            require(single, Comparison("==", *dims))
    same_kind(op, 1)
    if is_dynamic(a):
        same_dtype((a, b), (1, 2))
    # MIGraphX does not compare the types of static inputs, and takes that of whichever gives the layout.
    return _prevailing(a, b, standard(a.dtype, a.shape or ()))


@rule("clip")
def clip(op: Instruction) -> Tensor:
    x = op.take(1 if op.node.attrs else 3)[0]  # early releases hold the bounds in attributes
    same_dtype(op.inputs, likely=[x])
    same_lens(op.inputs)
    return x


@rule("convert")
def convert(op: Instruction) -> Tensor:
    op.count(1)
    return op.inputs[0]._replace(dtype=op.dtype("target_type"))


@rule("bit_cast")
def bit_cast(op: Instruction) -> Tensor:
    op.count(1)
    result = op[0]._replace(dtype=op.dtype("target_type"))
    have, want = item_bits(op.inputs[0].dtype), item_bits(result.dtype)
    if have and want and have != want:
        found = f"{operand(0)} is {op.inputs[0].dtype} and the target is {result.dtype}"
        message = f"{OP} needs types of one size, but {found}"
        raise Failure("type-mismatch", message, attribute="target_type", likely=[result])
    return result


@rule("contiguous")
def contiguous(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    return fresh(x.dtype, sizes_of(x), x)


@rule("layout")
def layout(op: Instruction) -> Tensor:
    (x,) = op.take_static(1)
    return arranged(x.dtype, x.shape or (), op.permutation(x))


@rule("softmax", "logsoftmax")
def softmax(op: Instruction) -> Tensor:
    (x,) = op.take(1) if op.name == "softmax" else op.take_static(1)
    op.axis(x.rank)
    return op.either(fresh(x.dtype, sizes_of(x), x), like(x)) if is_packed(x) is False else x


@rule("lrn")
def lrn(op: Instruction) -> Tensor:
    return op.take_static(1)[0]


@rule("prefix_scan_sum")
def prefix_scan(op: Instruction) -> Tensor:
    (x,) = op.take(1)
    op.axis(x.rank)
    return repacked(x)


@rule("reverse")
def reverse(op: Instruction) -> Tensor:
    (x,) = op.take_static(1)
    op.axes(x)
    return like(x)
