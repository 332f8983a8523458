"""Matrix products."""

from __future__ import annotations

from shapelens.dialects.ge.operation import LeftOut, Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.context import Context
from shapelens.shapes.checks import normalise_axis, require_dim, require_rank
from shapelens.shapes.dims import Dim, differ, mul, product, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.matmul import matmul
from shapelens.shapes.tensor import Tensor, show_shape


def _widened(x: Tensor) -> Tensor:
    return x.with_dtype("int32" if x.dtype == "int8" else x.dtype)


def transposes(op: Operation) -> tuple[bool, bool]:
    prefix = "adj" if op.type.startswith("Batch") else "transpose"
    return op.flag(f"{prefix}_x1"), op.flag(f"{prefix}_x2")


@rule("MatMul", "MatMulV2", "BatchMatMul", "BatchMatMulV2")
def mat_mul(op: Operation, context: Context) -> Tensor:
    a, b = op.input("x1"), op.input("x2")
    if op.type.startswith("MatMul"):
        if op.compiled and {a.rank, b.rank} - {2, None}:
            raise LeftOut("the matrices' origin shapes")
        a, b = require_rank(a, 2), require_rank(b, 2, input=1)
    transpose_a, transpose_b = transposes(op)
    y = matmul(_widened(a), b, transpose_a=transpose_a, transpose_b=transpose_b)
    bias = op.optional("bias")
    if bias and bias.rank and b.rank and b.rank > 1 and differ(bias.dim(-1), 1) and not op.compiled:
        columns = Side(1, b.rank - (2 if transpose_b else 1))
        require_dim(bias, -1, y.dim(-1), input=2, other=columns, likely=[y], certain=[y])
    return y


@rule("FullyConnection")
def fully_connection(op: Operation, context: Context) -> Tensor:
    """Releases differ in whether they pad the result with axes of 1, so a recorded rank is followed."""
    x, width = _widened(op.input()), op.number("num_output")
    if width < 1:
        raise op.invalid("num_output", "at least 1")
    if x.shape is None:
        return Tensor(x.dtype)
    axis = normalise_axis(op.number("axis"), x.rank, source="axis")
    rank = next((len(desc.shape) for desc in op.details.outputs if desc.shape), len(x.shape))
    ones = (1,) * (rank - axis - 1)
    y = x.with_shape((*x.shape[:axis], *((*ones, width) if op.layout() == "NHWC" else (width, *ones))))
    if not op.compiled:
        _check_weights(op, product(x.shape[axis:]), width, y)
    return y


def _check_weights(op: Operation, features: Dim, width: int, y: Tensor) -> None:
    weights = op.input("w")
    if weights.shape and isinstance(features, int) and differ(weights.size, mul(features, width)):
        needed = f"{width} x {show(features)} weights for {operand(0)}, which is {show_shape(op.input().shape)}"
        message = f"{OP} needs {needed}, but {operand(1)} is {show_shape(weights.shape)}"
        raise Failure("shape-mismatch", message, input=1, sides=[Side(0), Side(1)], likely=[y], certain=[y])
