"""The com.microsoft operators that onnxruntime's optimiser and quantiser write. They have no signatures here."""

from __future__ import annotations

from collections.abc import Callable

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.ops.products import gemm
from shapelens.dialects.onnx.ops.windows import convolved, pool
from shapelens.graph.arguments import Rule
from shapelens.shapes.broadcast import broadcast, broadcast_to
from shapelens.shapes.checks import require_dim, require_rank
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dims import Dim, ceildiv, floordiv, mul, show
from shapelens.shapes.failure import Failure, Side, bad_operand
from shapelens.shapes.joins import concat
from shapelens.shapes.reduce import reduce
from shapelens.shapes.requirements import unequal
from shapelens.shapes.slicing import gather
from shapelens.shapes.tensor import Shape, Tensor

_BIASES = {"DynamicQuantizeMatMul": 4, "GemmFastGelu": 2, "MatMulIntegerToFloat": 6}


def contrib(*names: str) -> Callable[[Rule[Op]], Rule[Op]]:
    return rule(*(f"com.microsoft.{name}" for name in names))


contrib("FusedGemm")(gemm)


@contrib("FusedConv")
def fused_conv(op: Op) -> Tensor:
    y = convolved(op)
    op.require_shape(3, "a summand", y.shape, [y])
    return y


def _per_feature(op: Op, y: Tensor, *indices: int) -> None:
    for index in indices:
        if unequal_shapes(op[index].shape, (op[0].dim(-1),)):
            raise op.misshapen(index, f"a value for each of {show(op[0].dim(-1))} features", [y], Side(0))


def _widened(x: Tensor, width: Dim) -> Tensor:
    return x.with_shape(x.shape and (*x.shape[:-1], width))


@contrib("Gelu", "QuickGelu", "GroupNorm", "BiasSoftmax", "BiasAdd", "Inverse", "Trilu")
def same(op: Op) -> Tensor:
    return op[0].plain()


@contrib("MoE", "QMoE")
def experts(op: Op) -> Tensor:
    op.contract(None)
    return op[0].plain()


@contrib("BiasGelu", "FastGelu")
def bias_gelu(op: Op) -> Tensor:
    _per_feature(op, op[0].plain(), 1)
    return op[0].plain()


@contrib("BiasSplitGelu")
def bias_split_gelu(op: Op) -> Tensor:
    return _widened(op[0], floordiv(op[0].dim(-1), 2))


@contrib("SkipLayerNormalization", "SkipSimplifiedLayerNormalization")
def skip_layer_normalization(op: Op) -> list[Tensor]:
    x, skip = op.ranked(0, min=2, max=3).plain(), op[1]
    require_rank(skip, min=2, max=x.rank or 3, input=1)
    for axis in (-1, -2):
        require_dim(skip, axis, x.dim(axis), input=1, other=Side(0), likely=[x])
    _per_feature(op, x, 2, 3, 4)
    statistics = _widened(x, 1).with_dtype("float32")
    return [x, statistics, statistics, x]


@contrib("EmbedLayerNormalization")
def embed_layer_normalization(op: Op) -> list[Tensor]:
    ids, words = op.ranked(0, 2), op.ranked(2, 2)
    y = words.with_shape((ids.dim(0), ids.dim(1), words.dim(1)))
    outputs = [y, Tensor("int32", (ids.dim(0),)), y]
    for index, what in ((1, "segments"), (7, "a mask")):
        op.require_shape(index, what, ids.shape, outputs)
    for index, what in ((3, "position embeddings"), (4, "segment embeddings")):
        op.require_shape(index, what, (None, y.dim(2)), outputs)
    for index, what in ((5, "scales"), (6, "biases")):
        op.require_shape(index, what, (y.dim(2),), outputs)
    op.require_shape(8, "positions", (None, ids.dim(1)), outputs)
    return outputs


@contrib("FusedMatMul", "TransposeMatMul")
def fused_mat_mul(op: Op) -> Tensor:
    if op.integer("transBatchA") or op.integer("transBatchB"):
        require_rank(op[1], op.ranked(0, min=3).rank, min=3, input=1)
    a, b = (
        x.with_shape(_batch_last(x.shape)) if op.integer(f"transBatch{letter}") else x
        for x, letter in ((op[0], "A"), (op[1], "B"))
    )
    return op.matmul(a, b, transpose_a=bool(op.integer("transA")), transpose_b=bool(op.integer("transB")))


def _batch_last(shape: Shape | None) -> Shape | None:
    return (*shape[1:-1], shape[0], shape[-1]) if shape and len(shape) > 2 else shape


@contrib(*_BIASES)
def quantised_mat_mul(op: Op) -> Tensor:
    y = op.matmul(op[0].with_dtype(op[2].dtype) if op.name.endswith("ToFloat") else op[0], op[1])
    bias = _BIASES[op.name.rpartition(".")[2]]
    if op[1].rank != 1 and unequal(op[bias].size, y.dim(-1)):
        raise op.misshapen(bias, f"a bias for each of {show(y.dim(-1))} columns", [y], Side(1))
    return y


@contrib("MatMulNBits")
def mat_mul_n_bits(op: Op) -> Tensor:
    """The weights hold, for each column, blocks of packed bytes."""
    y, block, columns = packed_mat_mul(op), op.integer("block_size", least=1), op.integer("N", least=1)
    if block < 16 or block.bit_count() > 1:
        raise bad_operand("block_size", f"a block_size that is a power of 2 from 16 up, but it is {block}")
    blocks = ceildiv(op.integer("K", least=1), block)
    if not op.integer("weight_prepacked"):
        op.require_shape(1, "weights", (columns, blocks, ceildiv(block * op.integer("bits", 4, least=1), 8)), [y])
    op.require_shape(2, "scales", (mul(columns, blocks),) if op[2].rank == 1 else (columns, blocks), [y])
    op.require_shape(5, "a bias", (columns,), [y])
    return y


@contrib("GatherBlockQuantized")
def gather_block_quantised(op: Op) -> Tensor:
    x = op[0].plain()
    if x.dtype == "uint8":  # each byte of the last axis holds several elements
        x = _widened(x, floordiv(mul(x.dim(-1), 8), op.integer("bits", 4, least=1)))
    y = gather(x, op[1], op.integer("gather_axis"), source="gather_axis")
    return y.with_dtype(op[2].dtype) if x.dtype else Tensor(op[2].dtype)


def packed_mat_mul(op: Op) -> Tensor:
    y = _widened(op.ranked(0, min=1), op.integer("N", least=1))
    op.contract(y.size, op.integer("K", least=1))
    if op.integer("transB", 1):
        require_dim(op[0], -1, op.integer("K", least=1), likely=[y], certain=[y])
        return y
    return _widened(op[0], op.integer("K", least=1))


contrib("MatMulBnb4")(packed_mat_mul)


@contrib("QGemm")
def quantised_gemm(op: Op) -> Tensor:
    a, b = op.ranked(0, 2), op.ranked(3, 2)
    y = op.matmul(a, b, transpose_a=bool(op.integer("transA")), transpose_b=bool(op.integer("transB")), indices=(0, 3))
    broadcast_to(op[6], y.shape, input=6)
    return y.with_dtype(op[8].dtype if op.given(8) else "float32")


@contrib("QLinearAdd", "QLinearMul")
def quantised_binary(op: Op) -> Tensor:
    return broadcast([op[0], op[3]], (0, 3))


@contrib("QLinearWhere")
def quantised_where(op: Op) -> Tensor:
    return broadcast([op[1], op[4], op[0]], (1, 4, 0))


@contrib("QLinearLeakyRelu", "QLinearSigmoid", "QLinearSoftmax")
def quantised_unary(op: Op) -> Tensor:
    return op[0].plain()


@contrib("QLinearConcat")
def quantised_concat(op: Op) -> Tensor:
    indices = range(2, len(op.inputs), 3)
    return concat([op[index] for index in indices], op.axis(None), indices)


@contrib("QLinearAveragePool")
def quantised_pool(op: Op) -> Tensor:
    x, shape = op[0], op[0].shape
    if not (op.integer("channels_last") and shape and len(shape) > 2):
        return pool(op)[0]
    op.inputs = [x.with_shape((shape[0], shape[-1], *shape[1:-1]))]
    try:
        y = pool(op, first=1)[0].shape
    except Failure as failure:
        failure.likely, failure.certain, failure.sides = (), (), ()  # they have the channels first
        raise
    return x.with_shape(y and (y[0], *y[2:], y[1]))


@contrib("QLinearGlobalAveragePool")
def quantised_global_pool(op: Op) -> Tensor:
    last = bool(op.integer("channels_last"))
    return reduce(op.ranked(0, min=3), range(2 - last, (op[0].rank or 0) - last), True)


@contrib("QuantizeLinear")
def quantize(op: Op) -> Tensor:
    return op[0].with_dtype(op[2].dtype if op.given(2) else "uint8")


@contrib("DequantizeLinear")
def dequantize(op: Op) -> Tensor:
    return op[0].with_dtype(op[1].dtype)
