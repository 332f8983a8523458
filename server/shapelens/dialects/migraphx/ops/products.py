"""Matrix products."""

from __future__ import annotations

from shapelens.dialects.migraphx.agreement import mismatch, require_type, same_rank, size_at
from shapelens.dialects.migraphx.dtypes import FLOAT8
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import cannot_meet, dynamic, intersection, is_dynamic, sizes_of
from shapelens.dialects.migraphx.strides import standard
from shapelens.shapes.checks import require_rank, same_dtype
from shapelens.shapes.failure import Side
from shapelens.shapes.tensor import Tensor


def _product(op: Instruction) -> Tensor:
    a, b = op.inputs[:2]
    same_dtype((a, b))
    same_rank((a, b))
    require_rank(a, min=2)
    if not (is_dynamic(a) or is_dynamic(b)):
        return standard(a.dtype, op.matmul(a, b, broadcast=False).shape or ())
    left, right = sizes_of(a), sizes_of(b)
    batch = len(left) - 2
    for sides in [*((Side(0, axis), Side(1, axis)) for axis in range(batch)), (Side(0, batch + 1), Side(1, batch))]:
        if cannot_meet(*(size_at(op.inputs, side) for side in sides)):
            raise mismatch(op.inputs, *sides, "batch and inner ranges that overlap")
    y = dynamic(a.dtype, (*map(intersection, left[:batch], right), left[-2], right[-1]))
    op.contract(y.size, a.dim(-1))
    return y


def _addend(op: Instruction) -> tuple[int, ...]:
    """Releases that print alpha and beta also take a third input, which is added."""
    return (3,) if "beta" in op.node.attrs else ()


@rule("dot")
def dot(op: Instruction) -> Tensor:
    op.take(2, *_addend(op))
    return _product(op)


@rule("quant_dot")
def quant_dot(op: Instruction) -> Tensor:
    a, _, *scales = op.take_static(2, *_addend(op), 4)
    same_dtype(scales, (2, 3))
    require_type(a, ("int8", "uint8", "float32", *FLOAT8), "int8, uint8, float or an 8-bit float")
    return _product(op)._replace(dtype=a.dtype and ("float32" if len(scales) == 2 or a.dtype in FLOAT8 else "int32"))
