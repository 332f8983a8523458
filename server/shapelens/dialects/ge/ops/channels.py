"""Normalisation, and other operators with one parameter a channel."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.ops import rule
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.dims import Dim, merge
from shapelens.shapes.failure import Side
from shapelens.shapes.tensor import Tensor

_STATISTICS = ("scale", "offset", "mean", "variance")


def _channel_axis(x: Tensor, layout: str | None) -> int | None:
    if not x.rank or x.rank < 2:
        return None
    return 1 if layout in ("NCHW", "NCDHW") else x.rank - 1 if layout in ("NHWC", "NDHWC") else None


def _channels(op: Operation, layout: str | None, names: Sequence[str]) -> Dim:
    """The number of channels, which each vector among `names` must have too."""
    y = op.input().plain()
    axis = _channel_axis(y, layout)
    if axis is None:
        return None
    count = y.dim(axis)
    for name in names:
        vector = op.optional(name)
        if vector and vector.rank == 1 and vector.size != 0:
            found = require_dim(vector, 0, count, input=op.port(name), other=Side(0, axis), likely=[y], certain=[y])
            count = merge(count, found)
    return count


@rule("BiasAdd")
def bias_add(op: Operation) -> Tensor:
    if not op.compiled:
        op.ranked(1, 1)
        _channels(op, op.data_format(), ["bias"])
    return op.input().plain()


@rule("BatchNorm")
def batch_norm(op: Operation) -> list[Tensor]:
    """In training, `mean` and `variance` may be empty. The last output is the kernel's own, so a record decides it."""
    scale = op.input("scale")
    count = merge(_channels(op, op.data_format(), _STATISTICS), scale.dim(0) if scale.rank == 1 else None)
    statistic = Tensor("float32", (count,))
    reserve = Tensor() if op.is_recorded() else Tensor("float32", (1,))
    return [op.input().plain(), statistic, statistic, statistic, statistic, reserve]


@rule("BatchNormV3")
def batch_norm_v3(op: Operation) -> list[Tensor]:
    _channels(op, op.layout() if op.input().rank == 4 else None, op.prototype.inputs[1:])
    dtypes = (op.input("running_mean").dtype, op.input("running_var").dtype, "float32", "float32")
    return [op.input().plain(), *(Tensor(dtype, op.input("weight").shape) for dtype in dtypes)]


@rule("LayerNormV4")
def layer_norm(op: Operation) -> list[Tensor]:
    """Only the length of `normalized_shape` counts."""
    x, count = op.input().plain(), op.ranked(1, max=1).size
    if x.shape is None or not isinstance(count, int):
        statistic = Tensor("float32", x.shape and (None,) * len(x.shape))
    else:
        require_rank(x, min=count)
        statistic = Tensor("float32", x.shape[: len(x.shape) - count] + (1,) * count)
    return [x, statistic, statistic]


@rule("BNInfer", "BNInference")
def bn_infer(op: Operation) -> Tensor:
    layout = op.layout() if op.input().rank == 4 else None
    _channels(op, layout, _STATISTICS if op.name == "BNInfer" else _STATISTICS[2:])
    return op.input().plain()
