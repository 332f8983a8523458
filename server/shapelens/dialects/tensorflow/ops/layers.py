"""Products, biases, normalisation, losses and recurrent cells."""

from __future__ import annotations

import re

from shapelens.dialects.tensorflow.operation import Op, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.ops.patterns import apply, match
from shapelens.shapes.axes import resized
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.dims import Dim, floordiv
from shapelens.shapes.einsum import einsum, summed
from shapelens.shapes.failure import Side, bad_operand
from shapelens.shapes.tensor import Tensor


@rule("MatMul", "SparseMatMul", "_FusedMatMul")
def product(op: Op) -> Tensor:
    return op.matmul(
        op.ranked(0, 2), op.ranked(1, 2), transpose_a=op.flag("transpose_a"), transpose_b=op.flag("transpose_b")
    )


@rule("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
def batch_product(op: Op) -> Tensor:
    a, b = op[0], op[1]
    require_rank(a, min=2)
    require_rank(b, min=2, input=1)
    stretches = op.name != "BatchMatMul"
    if not stretches and (rank := a.rank or b.rank):
        a, b = (x if x.rank else x.with_shape((None,) * rank) for x in (a, b))
    return op.matmul(a, b, transpose_a=op.flag("adj_x"), transpose_b=op.flag("adj_y"), broadcast=stretches)


@rule("Einsum")
def einstein_sum(op: Op) -> Tensor:
    if "->" not in op.text("equation"):
        raise bad_operand("equation", "an equation with '->'")
    if len(op.inputs) > 2:
        raise bad_operand("N", f"1 or 2 inputs, but has {len(op.inputs)}")
    terms, _, output = op.text("equation").replace(" ", "").partition("->")
    labels = re.findall(r"\.\.\.|.", output)
    # A repeated output label writes a diagonal, as the gradient of a trace does.
    distinct = list(dict.fromkeys(labels)) if labels.count("...") < 2 else labels
    equation = f"{terms}->{''.join(distinct)}"
    result = einsum(equation, op.inputs, broadcast=False)
    if distinct != labels:
        dims = dict(zip(distinct, result.shape or (), strict=False))
        result = Tensor() if "..." in labels else shaped(*map(dims.get, labels))
    for index, term in enumerate(terms.split(",") if "..." not in output else ()):
        # Unlike NumPy, TensorFlow does not sum the axes of an ellipsis.
        require_rank(op[index], len(term.replace("...", "")), input=index)
    if len(op.inputs) == 2:
        op.contract(result.size, *summed(equation, op.inputs))
    return result


def _with_channels(op: Op, data: int, axis: int, vectors: range) -> tuple[Tensor, Dim]:
    """An input whose `axis` must be as long as each of the vectors, and that length."""
    x = op[data]
    channels = x.dim(axis)
    axis %= x.rank or 1
    for index in vectors:
        channels = require_dim(
            op.ranked(index, 1), 0, channels, input=index, other=Side(data, axis), likely=[x.with_shape(x.shape)]
        )
    return resized(x, axis, channels), channels


def _channel_axis(op: Op) -> int:
    return 1 if op.text("data_format", "NHWC").startswith("NC") else -1


@rule("BiasAdd", "BiasAddV1")
def bias_add(op: Op) -> Tensor:
    axis = _channel_axis(op)
    require_rank(op[0], min=3 if axis == 1 else 2)
    return _with_channels(op, 0, axis, range(1, 2))[0]


@rule("BiasAddGrad")
def bias_gradient(op: Op) -> Tensor:
    axis = _channel_axis(op)
    return shaped(require_rank(op[0], min=3 if axis == 1 else 2).dim(axis))


def _normalised(op: Op, vectors: range) -> tuple[Tensor, Tensor]:
    layout = op.text("data_format")
    x = op.ranked(0, len(layout))._replace(layout=layout)
    op.inputs = (x, *op.inputs[1:])
    result, channels = _with_channels(op, 0, _channel_axis(op), vectors)
    return result, shaped(channels)


@rule("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
def batch_norm(op: Op) -> list[Tensor]:
    # Training with no running average reads neither mean nor variance, so they may be empty.
    unread = op.flag("is_training") and op.value("exponential_avg_factor") == 1
    y, statistic = _normalised(op, range(1, 3 if unread else 5))
    return [y, *[statistic] * 4]


@rule("FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3")
def batch_norm_gradient(op: Op) -> list[Tensor]:
    y, statistic = _normalised(op, range(2, 5))
    axis = _channel_axis(op) % len(y.shape or ())
    require_dim(op.ranked(1, len(y.shape or ())), axis, statistic.dim(0), input=1, other=Side(0, axis), likely=[y])
    return [y, statistic, statistic, shaped(0), shaped(0)]


@rule("Softmax", "LogSoftmax")
def softmax(op: Op) -> Tensor:
    return require_rank(op[0], min=1).plain()


@rule("SoftmaxCrossEntropyWithLogits")
def cross_entropy(op: Op) -> list[Tensor]:
    logits, labels = op[0], op[1]
    if logits.shape is None or labels.shape is None:
        known = labels if logits.shape is None else logits
        both = known if known.rank == 2 and 1 not in (known.shape or ()) else shaped(None, None)
    else:
        both = require_rank(broadcast([logits, labels]), 2)
    return [shaped(both.dim(0)), both.plain()]


@rule("LSTMBlockCell", "BlockLSTM", "BlockLSTMV2")
def lstm(op: Op) -> list[Tensor]:
    if op.name == "LSTMBlockCell":
        steps, width, weights = [op.ranked(0, 2).dim(0)], op.ranked(1, 2).dim(1), op[3]
    else:
        x = op.ranked(1, 3)
        steps, width, weights = [x.dim(0), x.dim(1)], floordiv(op.ranked(8, 1).dim(0), 4), op[4]
    op.contract(*steps, weights.size)
    return [shaped(*steps, width)] * 7


@rule("GRUBlockCell")
def gru(op: Op) -> list[Tensor]:
    """The two gates together have twice the weights of the candidate, which are input 3."""
    results = apply(op, "[b,?] [?,c] _ -> [b,c]")
    op.contract(3, results[0].dim(0), op[3].size)
    return results


@rule("QuantizeV2", "Dequantize")
def quantise(op: Op) -> list[Tensor]:
    x = op[0]
    if op.integer("axis") == -1:
        op.ranked(1, 0)
        op.ranked(2, 0)
        return [x.with_dtype(None), shaped(), shaped()]
    if op.integer("axis") < -1:
        raise bad_operand("axis", f"an axis of at least -1, but it is {op.value('axis')}")
    require_rank(x, min=op.integer("axis") + 1)
    channels = _with_channels(op, 0, op.integer("axis"), range(1, 3))[1]
    return [x.with_dtype(None), shaped(channels), shaped(channels)]


@rule("CTCBeamSearchDecoder")
def beam_search(op: Op) -> list[Tensor]:
    """A sparse tensor for each path, then the paths' scores."""
    batch, paths = match(op, "[?,b,?] [b]")["b"], op.integer("top_paths")
    parts = (shaped(None, 2), shaped(None), shaped(2))
    return [*(y for y in parts for _ in range(paths)), shaped(batch, paths)]
