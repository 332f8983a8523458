"""Matrix products."""

from __future__ import annotations

from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.graph.arguments import Undecided
from shapelens.shapes.checks import require_dim
from shapelens.shapes.dims import Dim, floordiv, mul, product, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import Comparison, breaks, unequal
from shapelens.shapes.tensor import Tensor, show_shape


def _widened(x: Tensor) -> Tensor:
    return x.with_dtype("int32" if x.dtype == "int8" else x.dtype)


@rule("MatMul", "MatMulV2", "BatchMatMul", "BatchMatMulV2")
def mat_mul(op: Operation) -> Tensor:
    a, b = op.input("x1"), op.input("x2")
    op.estimate(None)
    prefix = "adj" if op.name.startswith("Batch") else "transpose"
    transpose_a, transpose_b = op.flag(f"{prefix}_x1"), op.flag(f"{prefix}_x2")
    op.estimate(a.dim(-2 if transpose_a and a.rank != 1 else -1))
    if op.name.startswith("MatMul"):
        if op.compiled and {a.rank, b.rank} - {2, None}:
            raise Undecided("the matrices' origin shapes")
        a, b = op.ranked(0, 2), op.ranked(1, 2)
    y = op.matmul(_widened(a), b, transpose_a=transpose_a, transpose_b=transpose_b)
    bias = op.optional("bias")
    if bias and bias.rank and b.rank and b.rank > 1 and not op.compiled:
        columns = Side(1, b.rank - (2 if transpose_b else 1))
        if breaks(*(Comparison("==", bias.dim(-1), width) for width in (1, y.dim(-1)))):
            require_dim(bias, -1, y.dim(-1), input=2, other=columns, likely=[y], certain=[y])
    return y


@rule("FullyConnection")
def fully_connection(op: Operation) -> Tensor:
    """Releases differ in whether they pad the result with axes of 1, so a recorded rank is followed."""
    op.estimate(None)
    op.number("num_output", "width")
    op.number("axis", "axis")
    x, width = _widened(op.input()), op.integer("num_output", least=1)
    op.estimate(features := floordiv(op.input("w").size, width))
    if x.shape is None:
        return Tensor(x.dtype)
    axis = op.axis(x.rank)
    rank = next((len(desc.shape) for desc in op.details.outputs if desc.shape), len(x.shape))
    ones = (1,) * (rank - axis - 1)
    y = x.with_shape((*x.shape[:axis], *((*ones, width) if op.layout() == "NHWC" else (width, *ones))))
    op.contract(y.size, features)
    if not op.compiled:
        _check_weights(op, product(x.shape[axis:]), width, y)
    return y


def _check_weights(op: Operation, features: Dim, width: int, y: Tensor) -> None:
    weights = op.input("w")
    if weights.shape and unequal(weights.size, mul(features, width)):
        needed = f"{width} x {show(features)} weights for {operand(0)}, which is {show_shape(op.input().shape)}"
        message = f"{OP} needs {needed}, but {operand(1)} is {show_shape(weights.shape)}"
        raise Failure("shape-mismatch", message, input=1, sides=[Side(0), Side(1)], likely=[y], certain=[y])
