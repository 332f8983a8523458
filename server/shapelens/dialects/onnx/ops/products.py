"""Matrix products, and the quantisation around them."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.shapes.axes import resized
from shapelens.shapes.broadcast import broadcast_to
from shapelens.shapes.checks import require_dim
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import ceildiv, differ, show
from shapelens.shapes.einsum import einsum, summed
from shapelens.shapes.failure import Failure, Side
from shapelens.shapes.requirements import Comparison, require, unequal, unstated
from shapelens.shapes.tensor import Tensor


@rule("MatMul", "MatMulInteger")
def mat_mul(op: Op) -> Tensor:
    return op.matmul(op[0], op[1])


@rule("QLinearMatMul")
def quantised_mat_mul(op: Op) -> Tensor:
    return op.matmul(op[0], op[3], indices=(0, 3))


@rule("Gemm")
def gemm(op: Op) -> Tensor:
    a, b = op.ranked(0, 2 if op.version < 29 else None), op.ranked(1, 2)
    y = op.matmul(a, b, transpose_a=bool(op.integer("transA")), transpose_b=bool(op.integer("transB")))
    try:
        broadcast_to(op[2], y.shape, input=2)
    except Failure as failure:
        failure.sides += (Side(1, 0 if op.integer("transB") else 1),)
        failure.likely = failure.certain = (y,)
        raise
    return y


@rule("GroupedMatMul")
def grouped_mat_mul(op: Op) -> Tensor:
    x, w, groups = (op.ranked(index, rank) for index, rank in enumerate((2, 3, 2)))
    inner, outer = (2, 1) if op.integer("transB") else (1, 2)
    op.contract(x.size, groups.dim(1), w.dim(outer))
    require_dim(w, inner, x.dim(1), input=1, other=Side(0, 1))
    return x.with_shape((require_dim(groups, 0, x.dim(0), input=2, other=Side(0, 0)), groups.dim(1), w.dim(outer)))


@rule("Einsum")
def einsum_(op: Op) -> Tensor:
    """The work of more than two inputs depends on the order in which they are taken."""
    y = einsum(op.text("equation"), op.tensors)
    if len(op.inputs) > 1:
        op.contract(y.size if len(op.inputs) == 2 else None, *summed(op.text("equation"), op.tensors))
    return y


@rule("Det")
def det(op: Op) -> Tensor:
    x = op.ranked(0, min=2)
    y = x.with_shape(x.shape and x.shape[:-2])
    if unequal(x.dim(-1), x.dim(-2)):
        raise op.misshapen(0, "square matrices", [y])
    return y


def _check_scale(op: Op, y: Tensor) -> Tensor:
    """A scale is one number, one for each slice along the axis, or one for each block."""
    scale, block = op[1], op.integer("block_size", least=0)
    if op.version < 13 or scale.size == 1:
        return y
    if not differ(scale.size, 1):
        if scale.rank == 1 and not block and y.rank and -y.rank <= (axis := op.integer("axis", 1)) < y.rank:
            require(Comparison("==", scale.size, 1), Comparison("==", scale.size, y.dim(axis)))
        if block or op.given(2) or scale.rank != 1:
            unstated(scale.size)
        return y
    axis = op.axis(y.rank)
    if block:
        blocks = resized(y, axis, ceildiv(y.dim(axis), block))
        op.require_shape(1, "scales", blocks.shape, [y])
    elif unequal_shapes(scale.shape, (y.dim(axis),)):
        raise op.misshapen(1, f"1 or {show(y.dim(axis))} scales for axis {axis}", [y], Side(0, axis))
    op.require_shape(2, "zero points", scale.shape, [y])
    return y


@rule("QuantizeLinear")
def quantize(op: Op) -> Tensor:
    return _check_scale(op, op[0].with_dtype(op[2].dtype if op.given(2) else op.dtype("output_dtype", "uint8")))


@rule("DequantizeLinear")
def dequantize(op: Op) -> Tensor:
    return _check_scale(op, op[0].with_dtype(op.dtype("output_dtype", op[1].dtype)))


@rule("DynamicQuantizeLinear")
def dynamic_quantize(op: Op) -> list[Tensor]:
    return [op[0].plain(), Tensor(None, ()), Tensor(None, ())]
