"""Quantizing, and packing 4-bit values into bytes."""

from __future__ import annotations

from shapelens.dialects.migraphx.agreement import require_type, same_lens
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import show_size
from shapelens.dialects.migraphx.strides import like, standard
from shapelens.shapes.checks import same_dtype
from shapelens.shapes.dims import floordiv, mul
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import indivisible
from shapelens.shapes.tensor import Tensor


@rule("quantizelinear")
def quantizelinear(op: Instruction) -> Tensor:
    x, scale, *zero = op.take_static(2, 3)
    same_lens(op.inputs)
    same_dtype((x, scale))
    return like(x)._replace(dtype=zero[0].dtype if zero else op.dtype("out_type") if op.has("out_type") else "uint8")


@rule("dequantizelinear")
def dequantizelinear(op: Instruction) -> Tensor:
    x, scale, *zero = op.take_static(2, 3)
    same_lens(op.inputs)
    same_dtype((x, *zero), (0, 2))
    return like(x)._replace(dtype=scale.dtype)


def _scaled(op: Instruction, dtype: str | None) -> Tensor:
    (x,) = op.inputs
    lens, axis = list(x.shape or ()), op.axis(x.rank)
    if op.name.startswith("unpack"):
        lens[axis] = mul(lens[axis], 2)
    elif indivisible(lens[axis], 2):
        message = f"{OP} needs an even size on axis {axis}, but {operand(0)} has {show_size(lens[axis])}"
        raise Failure("shape-mismatch", message, input=0, sides=[Side(0, axis)])
    else:
        lens[axis] = floordiv(lens[axis], 2)
    return op.either(standard(dtype, lens), like(x, lens)._replace(dtype=dtype))


@rule("pack_int4", "unpack_int4")
def int4(op: Instruction) -> Tensor:
    (x,) = op.take_static(1)
    require_type(x, ("int8", "uint8"), "int8 or uint8")
    return _scaled(op, x.dtype)


@rule("pack_fp4")
def pack_fp4(op: Instruction) -> Tensor:
    op.take_static(1)
    return _scaled(op, "fp4x2")


@rule("unpack_fp4")
def unpack_fp4(op: Instruction) -> Tensor:
    require_type(op.take_static(1)[0], ("fp4x2",), "fp4x2")
    return _scaled(op, "float8_e4m3fn")
