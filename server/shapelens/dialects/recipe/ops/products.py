"""Matrix products."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import Operation
from shapelens.dialects.recipe.ops import rule
from shapelens.graph.uses import NumberUse
from shapelens.shapes.checks import require_dim
from shapelens.shapes.dims import Dim, differ, floordiv, mod, mul, show, total
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import Comparison
from shapelens.shapes.slicing import gather
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.shapes.values import dims_of


@rule("FullyConnected")
def fully_connected(op: Operation) -> Tensor:
    """The weights are [out, in]. The data is cut into rows of `in`, unless `keep_num_dims` keeps its leading axes."""
    x, weights = op[0], op.ranked(1, 2)
    outputs, width = weights.dim(0), weights.dim(1)
    if isinstance(outputs, int):
        op.note(NumberUse("width", outputs, 1))
    if op.value("keep_num_dims"):
        op.ranked(0, min=1)
        result = Tensor(x.dtype, x.shape and (*x.shape[:-1], outputs))
        require_dim(x, -1, width, other=Side(1, 1), likely=[result], certain=[result])
    else:
        result = Tensor(x.dtype, (floordiv(x.size, width), outputs))
        op.require_or_tolerate(Comparison("%", x.size, width), result)
        if width == 0 or differ(mod(x.size, width), 0):
            found = f"{operand(0)} has {show(x.size)}: {show_shape(x.shape)}"
            message = f"{OP} needs a multiple of {show(width)} elements for {operand(1)}, but {found}"
            likely = [Tensor(x.dtype, (x.dim(0), outputs))]
            failure = Failure("shape-mismatch", message, input=0, sides=[Side(0), Side(1, 1)], likely=likely)
            if width == 0:
                raise failure
            op.tolerate(failure, result, "what is left over is not read")
    op.require_size(2, outputs, other=Side(1, 0), gives=result)
    op.contract(result.size, width)
    return result


@rule("BatchMatMul", "BatchMatMulV2")
def batch_matmul(op: Operation) -> Tensor:
    left, right = op.value("adj_x") or op.value("adjoint_lhs"), op.value("adj_y") or op.value("adjoint_rhs")
    return op.matmul(op.ranked(0, min=2), op.ranked(1, min=2), transpose_a=left, transpose_b=right)


@rule("MatMul")
def plain_matmul(op: Operation) -> Tensor:
    left, right = op.value("transpose_a"), op.value("transpose_b")
    return op.matmul(op.ranked(0, 2), op.ranked(1, 2), transpose_a=left, transpose_b=right)


def _coded_rows(op: Operation, index: int) -> Dim:
    """The rows of a binary-coded matrix, from its clusters, each of which is [bits, rows]."""
    clusters = dims_of(op[index])
    return None if clusters is None else total(clusters[1::2])


@rule("BCQFullyConnected")
def coded_fully_connected(op: Operation) -> Tensor:
    x = op.ranked(0, 2)
    rows = _coded_rows(op, 4)
    op.contract(rows, x.size)
    return Tensor(x.dtype, (rows, x.dim(1)))


@rule("BCQGather")
def coded_gather(op: Operation) -> Tensor:
    """Each integer of the second input packs 32 columns."""
    matrix = Tensor(op[0].dtype, (_coded_rows(op, 3), mul(op[1].dim(1), 32)))
    return gather(matrix, op[2].plain(), op.axis(None), indices=(1, 2))
