"""How many multiply-adds an operation takes."""

from __future__ import annotations

from shapelens.dialects.recipe.operation import option
from shapelens.graph.site import Site, inputs_of
from shapelens.shapes.dims import total
from shapelens.shapes.tensor import UNKNOWN, Shape

# The inputs that are matrices, each applied once for every row of the data.
_MATRICES = {
    "GRU": (1, 3),
    "SVDF": (1, 2),
    "UnidirectionalSequenceLSTM": (*range(1, 9), 16),
    "BidirectionalSequenceLSTM": (*range(1, 9), 16, *range(18, 26), 33, *range(40, 48)),
}


def multiply_adds(site: Site) -> Shape | None:
    node = site.node
    x, weights, third = inputs_of(site, 3)
    y = site.outputs[0] if site.outputs else UNKNOWN
    match node.op:
        case "Conv2D":
            return y.size, weights.dim(1), weights.dim(2), weights.dim(3)
        case "DepthwiseConv2D":
            return y.size, weights.dim(1), weights.dim(2)
        case "TransposeConv":
            return third.size, weights.dim(0), weights.dim(1), weights.dim(2)
        case "FullyConnected":
            return y.size, weights.dim(1)
        case "BCQFullyConnected":
            return y.size, x.dim(0)
        case "BatchMatMul" | "BatchMatMulV2" | "MatMul":
            transposed = any(option(node, name) for name in ("adj_x", "adjoint_lhs", "transpose_a"))
            return y.size, x.dim(-2 if transposed else -1)
    if node.op not in _MATRICES:
        return None
    matrices = [tensor for i, tensor in enumerate(site.inputs) if i in _MATRICES[node.op] and tensor is not None]
    return *(x.shape or (None, None))[:-1], total(matrix.size for matrix in matrices)
