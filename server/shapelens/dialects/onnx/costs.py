"""How many multiply-adds a node does."""

from __future__ import annotations

from shapelens.dialects.onnx.resolve import arguments_at
from shapelens.dialects.onnx.windows import weights_input
from shapelens.graph.site import Site
from shapelens.shapes.dims import add
from shapelens.shapes.tensor import Shape, Tensor

_UNKNOWN: Shape = (None,)


def multiply_adds(site: Site) -> Shape | None:
    op = arguments_at(site)
    if op is None or not site.outputs:
        return None
    x, y = op[0], site.outputs[0]
    if weights := weights_input(op):
        # Each element of a transposed convolution's input meets one filter, as does each of another's output.
        return (*_dims(x if op.name == "ConvTranspose" else y), *(_dims(op[weights])[1:] or _UNKNOWN))
    if op.name in ("Gemm", "MatMul", "MatMulInteger", "QLinearMatMul"):
        return (*_dims(y), x.dim(-2 if op.integer("transA") and x.rank != 1 else -1))
    if op.name in ("GRU", "LSTM", "RNN"):
        return x.dim(0), x.dim(1), add(op[1].size, op[2].size)
    return None


def _dims(x: Tensor) -> Shape:
    return _UNKNOWN if x.shape is None else x.shape
